import { closeSync, openSync, writeFileSync } from "node:fs";

/** Writes each piece of a text as soon as it is made. An asynchronous write would cost more than most pieces do. */
export function writeText(path: string, text: string | Iterable<string>): void {
  const file = openSync(path, "w");
  try {
    for (const piece of typeof text === "string" ? [text] : text) writeFileSync(file, piece);
  } finally {
    closeSync(file);
  }
}
