// Usage: node scripts/schemas.ts [OUT_DIR] [--check]
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { editorSchemas } from "../core/config/schema/editor.ts";

const { values, positionals } = parseArgs({ options: { check: { type: "boolean" } }, allowPositionals: true });
const directory = resolve(positionals[0] ?? join(import.meta.dirname, "../schemas"));

for (const [name, schema] of Object.entries(editorSchemas())) {
  const path = join(directory, name);
  const text = `${JSON.stringify(schema, null, 2)}\n`;
  if (!values.check) {
    mkdirSync(directory, { recursive: true });
    writeFileSync(path, text);
  } else if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    console.error(`${path} does not match the source. Run \`npm run bundle\` and commit it.`);
    process.exitCode = 1;
  }
}
