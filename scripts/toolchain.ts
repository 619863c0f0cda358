import { type ChildProcess, spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { exitCodeOf } from "../bin/foreground.js";

const ROOT = resolve(import.meta.dirname, "..");

function readJson(path: string) {
  return JSON.parse(readFileSync(path, "utf8"));
}

/** Makes the tools run from the repository's root, on this Node, and without reporting to anyone. */
export function prepareEnvironment() {
  process.chdir(ROOT);
  process.env.PATH = [join(ROOT, "node_modules/.bin"), dirname(process.execPath), process.env.PATH].join(delimiter);
  process.env.WRANGLER_SEND_METRICS = "false";
  process.env.WRANGLER_SEND_ERROR_REPORTS = "false";
  // The banner is what asks the registry for a newer wrangler.
  process.env.WRANGLER_HIDE_BANNER = "true";
  process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";
}

/** Runs a program, and ends this process if it fails. The dependencies must be installed. */
export async function run(command: string, args: string[]) {
  const { default: crossSpawn } = await import("cross-spawn");
  await exitIfItFails(crossSpawn(command, args, { stdio: "inherit" }));
}

async function exitIfItFails(child: ChildProcess) {
  const code = await exitCodeOf(child);
  if (code !== 0) process.exit(code);
}

export async function installDependencies() {
  const { packages } = readJson("package-lock.json");
  const isInstalled = (name: string) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(manifest) && readJson(manifest).version === packages[`node_modules/${name}`].version;
  };
  // npm writes its own copy of the lock last, so an interrupted install has none.
  const isWhole = existsSync("node_modules/.package-lock.json");
  if (isWhole && Object.keys(packages[""].devDependencies).every(isInstalled)) return;
  console.error("Installing dependencies with `npm ci`.");
  // On Windows npm is a `.cmd` file, which only a shell can run.
  await exitIfItFails(spawn("npm ci --include=dev", { shell: true, stdio: "inherit" }));
}
