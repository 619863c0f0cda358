import { execFileSync } from "node:child_process";
import { join } from "node:path";

/** Runs a script of an installed package, and returns what it prints. */
export function runTool(root: string, script: string, args: string[], input?: string): string {
  const file = join(root, "node_modules", script);
  return execFileSync(process.execPath, [file, ...args], { cwd: root, input, encoding: "utf8" });
}
