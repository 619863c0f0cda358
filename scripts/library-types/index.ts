// Writes dist/index.d.ts: one file that needs no other package, with what client/index.ts exports and all that it uses.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { declarationsInSource } from "./from-source.ts";
import { runTool } from "./run-tool.ts";
import { declarationsOfSchemas } from "./schemas.ts";

const HEADER = `// The types of the tableread package. They are generated from its source and its schemas.

// A project with neither Node's types nor the DOM's does not know this name.
declare global { interface AbortSignal {} }`;

const withoutComments = (code: string) => code.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, "");

export function libraryTypes(root: string): string {
  const entry = readFileSync(join(root, "client/index.ts"), "utf8");
  const exported = [...entry.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(
    ([, names]) => names?.match(/\w+/g) ?? [],
  );
  const declarations = new Map([...declarationsInSource(root), ...declarationsOfSchemas()]);
  const missing = exported.filter((name) => !declarations.has(name));
  if (missing.length > 0) throw new Error(`scripts/library-types/ has no declaration of ${missing.join(", ")}.`);

  // A set's iterator also visits what is added on the way.
  const used = new Set(exported);
  for (const name of used)
    for (const word of withoutComments(declarations.get(name) ?? "").match(/\w+/g) ?? [])
      if (/^[A-Z]/.test(word) && declarations.has(word)) used.add(word);

  const kept = [...declarations].filter(([name]) => used.has(name)).map(([, code]) => code);
  const text = [HEADER, ...kept, `export { ${exported.sort().join(", ")} };`].join("\n\n");
  return runTool(root, "@biomejs/biome/bin/biome", ["format", "--stdin-file-path=index.d.ts"], text);
}
