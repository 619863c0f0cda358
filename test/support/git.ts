import { execFileSync } from "node:child_process";
import { writeFiles } from "./project.ts";

export function git(folder: string, ...args: string[]): string {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim();
}

/** Commits `files` and all else in the folder, which becomes a repository on `main` if it is none yet. */
export function commit(folder: string, files = {}): string {
  writeFiles(folder, files);
  git(folder, "init", "--initial-branch=main");
  git(folder, "add", "--all");
  git(folder, "commit", "--allow-empty", "--message=Change");
  return git(folder, "rev-parse", "HEAD");
}
