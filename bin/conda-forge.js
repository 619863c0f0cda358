import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Where a package may put its programs. On Windows, Node is at the top and most others are in `Library`. */
const PROGRAM_FOLDERS = ["bin", ".", "Library/bin", "Scripts"];

function programIn(prefix, program) {
  const file = process.platform === "win32" ? `${program}.exe` : program;
  return PROGRAM_FOLDERS.map((folder) => join(prefix, folder, file)).find(existsSync);
}

/**
 * The path of `program` from the conda-forge package `spec`, which is installed once per user, after `notice` is
 * shown. Undefined where there is no `micromamba`, or it fails.
 */
export function fromCondaForge(spec, program, notice) {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tableread");
  const link = join(cache, spec.replace("=", "-"));
  const installed = programIn(link, program);
  if (installed) return installed;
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
  // Windows lets any user make a junction, but not a symbolic link.
  symlinkSync(prefix, join(folder, "link"), "junction");
  try {
    renameSync(join(folder, "link"), link);
  } catch (error) {
    // Windows cannot rename it over the link of an install that finished first.
    if (!programIn(link, program)) throw error;
  }
  return programIn(link, program);
}
