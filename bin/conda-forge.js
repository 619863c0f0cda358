import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/**
 * The path of `program` from the conda-forge package `spec`, which is installed once per user, after `notice` is
 * shown. Undefined where there is no `micromamba`, or it fails.
 */
export function fromCondaForge(spec, program, notice) {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tableread");
  const link = join(cache, spec.replace("=", "-"));
  const path = join(link, "bin", program);
  if (existsSync(path)) return path;
  if (spawnSync("micromamba", ["--version"]).status !== 0) return undefined;

  console.error(notice);
  mkdirSync(cache, { recursive: true });
  // The link appears only when the install is whole, so one that is interrupted or runs beside another does no harm.
  const folder = mkdtempSync(`${link}-`);
  const prefix = join(folder, "env");
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge", spec];
  if (spawnSync("micromamba", args, { stdio: ["ignore", "ignore", "inherit"] }).status !== 0) {
    rmSync(folder, { recursive: true, force: true });
    console.error(`micromamba could not install ${spec}.`);
    return undefined;
  }
  symlinkSync(prefix, join(folder, "link"));
  renameSync(join(folder, "link"), link);
  return path;
}
