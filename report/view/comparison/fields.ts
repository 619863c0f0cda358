// Compares two JSON values as data.
import { canonicalJson, isObject, type Json, own, tryParseJson } from "../../../core/util/json.ts";
import { commonPositions } from "./align.ts";
import { withoutRandom } from "./generated.ts";

/** A field that differs. One side is undefined if only the other has the field. */
export interface FieldChange {
  /** Keys and positions in lists. A position is the later value's, unless only the earlier one has the item. */
  path: (string | number)[];
  before?: Json;
  after?: Json;
}

/** JSON that was sent as a string, as many tools' results are, is data too. */
export function asData(value: Json | undefined): Json | undefined {
  return typeof value === "string" && /^\s*[[{]/.test(value) ? (tryParseJson(value) ?? value) : value;
}

/** The fields in which two values differ. The order of keys is no difference. */
export function fieldChanges(earlier?: Json, later?: Json, path: FieldChange["path"] = []): FieldChange[] {
  if (earlier === later) return [];
  const [before, after] = [asData(earlier), asData(later)];
  // A value that has become a string of the same JSON has changed its type.
  if (typeof earlier === typeof later) {
    if (Array.isArray(before) && Array.isArray(after)) return itemChanges(before, after, path);
    if (isObject(before) && isObject(after))
      return Object.keys({ ...after, ...before }).flatMap((key) =>
        fieldChanges(own(before, key), own(after, key), [...path, key]),
      );
  }
  return [{ path, before: earlier, after: later }];
}

/** Equal items are matched first, so that one more item at the start does not change all that follow it. */
function itemChanges(before: Json[], after: Json[], path: FieldChange["path"]): FieldChange[] {
  const keyOf = (item: Json) => withoutRandom(canonicalJson(item));
  const common = commonPositions(before.map(keyOf), after.map(keyOf));
  let [from, to] = [0, 0];
  return [...common, [before.length, after.length] as const].flatMap(([left, right]) => {
    const between = Array.from({ length: Math.max(left - from, right - to) }, (_, offset) => {
      const [old, now] = [from + offset, to + offset];
      const position = now < right ? now : old;
      return fieldChanges(old < left ? before[old] : undefined, now < right ? after[now] : undefined, [
        ...path,
        position,
      ]);
    });
    [from, to] = [left + 1, right + 1];
    return [...between.flat(), ...fieldChanges(before[left], after[right], [...path, right])];
  });
}

/** Such as `result.items[3].price`. */
export function pathText(path: FieldChange["path"]): string {
  const step = (key: string | number) =>
    typeof key === "string" && /^[\p{L}\p{N}_$-]+$/u.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return path.map(step).join("").replace(/^\./, "");
}
