import { join } from "node:path";

/** The files that are bundled by themselves, by their names in dist/. Both are large, and few runs need them. */
export const CODE_ENTRIES = { "code-process": "child/main.ts", "code-reader": "describe.ts" };

/** Where one of them is: beside this code in dist/, or in the source when that is what runs. */
export function entryPath(name: keyof typeof CODE_ENTRIES): string {
  return join(import.meta.dirname, import.meta.filename.endsWith(".ts") ? CODE_ENTRIES[name] : `${name}.js`);
}
