// The difference between two versions of plain data whose lists mostly grow at the end, as a trial's state does.
// JSON Patch libraries refuse or mishandle keys such as `__proto__`, which an agent's data may have.
import { isObject, own } from "../../core/util/json.ts";

/** How to make the next version from the last. Null means that it is the same. */
export type Change = null | { value: unknown } | { keep: number; add: unknown[] } | { fields: Record<string, Change> };

/** What changed from `before` to `after`. It shares data with `after`. */
export function changeBetween(before: unknown, after: unknown): Change {
  if (before === after) return null;
  if (Array.isArray(before) && Array.isArray(after)) {
    let keep = 0;
    while (keep < Math.min(before.length, after.length) && !changeBetween(before[keep], after[keep])) keep++;
    return keep === before.length && keep === after.length ? null : { keep, add: after.slice(keep) };
  }
  if (!isObject(before) || !isObject(after)) return { value: after };
  const [oldKeys, keys] = [keysOf(before), keysOf(after)];
  const fields = keys.map((key) => [key, changeBetween(own(before, key), after[key])] as const);
  const isSame = keys.length === oldKeys.length && fields.every(([key, change], at) => !change && key === oldKeys[at]);
  return isSame ? null : { fields: Object.fromEntries(fields) };
}

/** Undoes `changeBetween`: gives `after` from `before` and the change. */
export function withChange(before: unknown, change: Change): unknown {
  if (!change) return before;
  if ("keep" in change) return [...(before as unknown[]).slice(0, change.keep), ...change.add];
  if (!("fields" in change)) return change.value;
  const fields = Object.entries(change.fields);
  return Object.fromEntries(
    fields.map(([key, inner]) => [key, withChange(own(before as Record<string, unknown>, key), inner)]),
  );
}

/** The keys that JSON keeps. */
function keysOf(object: Record<string, unknown>): string[] {
  return Object.keys(object).filter((key) => object[key] !== undefined);
}
