// How the library names a place in an object, which has no file and no line.
import type { Diagnostic } from "../../core/types/diagnostic.ts";

export type Path = readonly PropertyKey[];

/** Writes a path as JavaScript would: `scenarios[0].script[1]`. */
export function placeOf(path: Path): string {
  const parts = path.map((key) =>
    typeof key === "string" && /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`,
  );
  return parts.join("").replace(/^\./, "") || "options";
}

export function problemAt(path: Path, message: string, hint?: string): Diagnostic {
  return { file: placeOf(path), line: 0, column: 0, message, ...(hint && { hint }) };
}
