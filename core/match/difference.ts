import type { Json } from "../util/json.ts";

export type Path = (string | number)[];

/** One place where a value departs from a pattern. */
export interface Difference {
  path: Path;
  expected: string;
  actual: string;
}

export function showValue(value: Json | undefined): string {
  return value === undefined ? "nothing" : JSON.stringify(value);
}

export function showPath(path: Path): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step)).join("");
}

export function showDifferences(differences: Difference[]): string {
  return differences
    .map(
      ({ path, expected, actual }) => `${path.length ? `${showPath(path)}: ` : ""}expected ${expected}, got ${actual}`,
    )
    .join("; ");
}

/** Places findings about a part inside the whole. */
export function under<T extends { path: Path }>(step: string | number, found: T[]): T[] {
  return found.map((item) => ({ ...item, path: [step, ...item.path] }));
}
