import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

/** Runs git and returns its output, or undefined if git is missing, `root` is not a repository, or the command fails. */
export async function git(root: string, ...args: string[]): Promise<string | undefined> {
  const options = { cwd: root, maxBuffer: 64 * 1024 * 1024, windowsHide: true };
  const done = await promisify(execFile)("git", args, options).catch(() => undefined);
  return done?.stdout;
}

export interface GitHead {
  commit?: string;
  branch?: string;
  defaultBranch?: string;
  dirty: boolean;
}

/**
 * Reads the checkout's commit and branches, and whether it has uncommitted changes.
 * An untracked file counts only if the run reads it, so that a leftover report does not.
 */
export async function headOfCheckout(root: string, filesRead: string[]): Promise<GitHead> {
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

/** When a commit was made, in Unix seconds, and its parents. Even a shallow clone knows those of its own commit. */
export async function commitOrder(root: string, commit: string): Promise<{ time?: number; parents?: string[] }> {
  if (!existsSync(join(root, ".git"))) return {};
  const [header] = (await git(root, "cat-file", "commit", "--end-of-options", commit))?.split("\n\n", 1) ?? [];
  if (!header) return {};
  const seconds = Number(/^committer .* (\d+) \S+$/m.exec(header)?.[1]);
  return {
    // A time in the future would keep every later commit from writing the baseline.
    time: seconds > 0 && seconds <= Date.now() / 1000 + 60 ? seconds : undefined,
    parents: [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent = ""]) => parent),
  };
}
