import { globSync } from "node:fs";
import spawn from "cross-spawn";
import { fromCondaForge } from "../bin/conda-forge.js";

function actionlint() {
  if (spawn.sync("actionlint", ["-version"]).status === 0) return "actionlint";
  return fromCondaForge("actionlint", "actionlint", "Fetching actionlint from conda-forge, this once.") ?? "actionlint";
}

/** Runs every check but the tests, and goes on after a failure so that all of them are seen at once. */
export function check() {
  const checks: Record<string, [string, ...string[]]> = {
    "format and lint": ["biome", "ci", "--error-on-warnings"],
    types: ["tsc"],
    "types in the browser": ["tsc", "--project", "tsconfig.browser.json"],
    imports: [process.execPath, "scripts/check-imports.ts"],
    "dist/": [process.execPath, "scripts/build.ts", "--check"],
    "schemas/": [process.execPath, "scripts/schemas.ts", "--check"],
    "generated docs": [process.execPath, "scripts/docs/main.ts", "--check"],
    workflows: [actionlint(), ...globSync("{.github,examples}/workflows/*.{yml,yaml}")],
    deployment: [process.execPath, "scripts/deploy.ts", "--dry-run"],
  };
  const failed = [];
  for (const [name, [command, ...args]] of Object.entries(checks)) {
    console.log(`Checking ${name}`);
    const { status, error } = spawn.sync(command, args, { stdio: "inherit" });
    if (error) console.error(`Could not run ${command} (${error.message}). Is it installed?`);
    if (status !== 0) failed.push(name);
  }
  console.log(failed.length === 0 ? "All checks passed." : `Failed: ${failed.join(", ")}.`);
  process.exitCode = failed.length === 0 ? 0 : 1;
}
