import type { Json } from "../util/json.ts";

/** The keys and indexes that lead to a part of a value. */
export type Path = (string | number)[];

/** One place where a value differs from a pattern. */
export interface Difference {
  path: Path;
  expected: string;
  actual: string;
}

/** Formats a value for a message. */
export function showValue(value: Json | undefined): string {
  return value === undefined ? "nothing" : JSON.stringify(value);
}

/** Formats a path for a message, as in `items[0].name`. */
export function showPath(path: Path): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step)).join("");
}

/** Formats differences for a message, as in `guests: expected 2, got 20`. */
export function showDifferences(differences: Difference[]): string {
  return differences
    .map(
      ({ path, expected, actual }) => `${path.length ? `${showPath(path)}: ` : ""}expected ${expected}, got ${actual}`,
    )
    .join("; ");
}

/** Puts `step` before each item's path, so that paths within a child become paths within its parent. */
export function prefixPaths<T extends { path: Path }>(step: string | number, found: T[]): T[] {
  return found.map((item) => ({ ...item, path: [step, ...item.path] }));
}
