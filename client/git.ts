import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Undefined when git is missing, this is no repository, or the command fails. */
export async function git(root: string, ...args: string[]): Promise<string | undefined> {
  const done = await promisify(execFile)("git", args, { cwd: root, maxBuffer: 64 * 1024 * 1024 }).catch(
    () => undefined,
  );
  return done?.stdout;
}

export async function headOfCheckout(root: string): Promise<{ commit?: string; branch?: string }> {
  const [commit, branch] = (await git(root, "rev-parse", "HEAD", "--abbrev-ref", "HEAD"))?.trim().split("\n") ?? [];
  return { commit, branch: branch === "HEAD" ? undefined : branch };
}
