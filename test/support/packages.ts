import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import spawn from "cross-spawn";
import { REPOSITORY } from "./project.ts";

/** How long a hook that calls `installPackages` may take. */
export const INSTALL_TIMEOUT_MS = 600_000;

/**
 * Runs `npm ci` in a folder that has a lock file of its own, unless that lock is installed already. Returns the
 * folder's path. Each folder belongs to one test file, since files run in parallel.
 */
export async function installPackages(folder: string): Promise<string> {
  const cwd = join(REPOSITORY, folder);
  const lock = createHash("sha256")
    .update(readFileSync(join(cwd, "package-lock.json")))
    .digest("hex");
  const stamp = join(cwd, "node_modules/.installed-lock");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return cwd;
  const npm = spawn("npm", ["ci", "--no-audit", "--no-fund"], { cwd, stdio: ["ignore", "ignore", "pipe"] });
  const [[code], errors] = await Promise.all([once(npm, "close"), text(npm.stderr)]);
  if (code !== 0) throw new Error(`npm ci failed in ${folder}:\n${errors}`);
  writeFileSync(stamp, lock);
  return cwd;
}
