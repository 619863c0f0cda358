import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

/** Undefined when git is missing, this is no repository, or the command fails. */
export async function git(root: string, ...args: string[]): Promise<string | undefined> {
  const done = await promisify(execFile)("git", args, { cwd: root, maxBuffer: 64 * 1024 * 1024 }).catch(
    () => undefined,
  );
  return done?.stdout;
}

export interface Head {
  commit?: string;
  branch?: string;
  defaultBranch?: string;
  dirty: boolean;
}

/** An untracked file makes a checkout dirty only if the run reads it, so that a report left lying about does not. */
export async function headOfCheckout(root: string, filesRead: string[]): Promise<Head> {
  if (!existsSync(join(root, ".git"))) return { dirty: false };
  const [status, remoteHead] = await Promise.all([
    git(root, "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=all", "-z"),
    git(root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD"),
  ]);
  const lines = status?.split("\0").filter(Boolean) ?? [];
  // Git writes "(initial)" and "(detached)" where there is no commit or no branch.
  const header = (name: string) =>
    lines.find((line) => line.startsWith(`# branch.${name} `))?.match(/^# \S+ ([^(].*)/)?.[1];
  const read = new Set(filesRead);
  return {
    commit: header("oid"),
    branch: header("head"),
    defaultBranch: remoteHead?.trim().replace(/^origin\//, ""),
    dirty: lines.some((line) => (line.startsWith("? ") ? read.has(line.slice(2)) : !line.startsWith("# "))),
  };
}
