// Fills the generated regions of the reference pages. Usage: node scripts/docs/main.ts [DIR] [--check]
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { fillRegions } from "./regions.ts";

const { values, positionals } = parseArgs({ options: { check: { type: "boolean" } }, allowPositionals: true });
const directory = positionals[0] ?? join(import.meta.dirname, "../../docs/reference");

for (const name of globSync("*.md", { cwd: directory }).sort()) {
  const path = join(directory, name);
  try {
    const page = readFileSync(path, "utf8");
    const filled = fillRegions(page);
    if (filled === page) continue;
    if (values.check) throw new Error("does not match the source. Run `npm run bundle` and commit it.");
    writeFileSync(path, filled);
  } catch (error) {
    console.error(`${path}: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  }
}
