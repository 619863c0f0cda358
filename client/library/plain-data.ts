// Finds the values that YAML could not hold. Copying them as JSON would drop or change them, and so weaken a check.
import type { Diagnostic } from "../../core/types/diagnostic.ts";
import { LIMITS } from "../../core/util/limits.ts";
import { type Path, problemAt } from "./places.ts";

/** By the name of a value's type. */
const HINTS: Record<string, string> = {
  undefined: "give it a value, or leave it out",
  RegExp: 'write { $matches: "pattern" }',
  Date: "call toISOString() on it",
  URL: "use its href",
  Promise: "await it",
};

/** Lists every part of `value` that is not plain data. */
export function problemsInData(value: unknown, path: Path, holders: unknown[] = []): Diagnostic[] {
  if (value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return [];
  if (typeof value === "function") return [problemAt(path, "this is a function, and not plain data", codeHint(path))];
  if (holders.includes(value)) return [problemAt(path, "this holds itself")];
  if (holders.length > LIMITS.yamlDepth)
    return [problemAt(path, `values are nested more than ${LIMITS.yamlDepth} deep`)];
  // Unlike a map over it, `entries` also visits a list's holes.
  const parts = Array.isArray(value) ? [...value.entries()] : isPlainObject(value) ? Object.entries(value) : undefined;
  if (parts) return parts.flatMap(([key, part]) => problemsInData(part, [...path, key], [...holders, value]));
  const isInstance = typeof value === "object";
  const type = isInstance ? value.constructor?.name : typeof value;
  const kind = isInstance ? `an instance of ${type}` : value === undefined || type === "number" ? value : `a ${type}`;
  const hint = HINTS[type] ?? "use text, a finite number, a boolean, null, an array or a plain object";
  return [problemAt(path, `this is ${kind}, and not plain data`, hint)];
}

/** A test runner may make objects in another context, whose `Object.prototype` is not this one's. */
export function isPlainObject(value: unknown): value is object {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function codeHint(path: Path): string {
  const isUnder = (...keys: string[]) => keys.some((key) => path.includes(key));
  const keys = isUnder("assertions", "expect")
    ? '{ check: "./checks.ts#name" }'
    : isUnder("mocks", "tools")
      ? '{ run: "./mocks.ts#name" }'
      : isUnder("agent") && '{ type: "module", module: "./agent.ts" }';
  return keys ? `your code runs in another process, so export it from a file and write ${keys}` : "pass its result";
}
