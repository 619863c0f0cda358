import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { type Digests, digestsOf, withStartVariables } from "../../core/config/digests.ts";
import { git } from "./git.ts";
import type { PreparedSuite } from "./prepare.ts";

/** Reports and logs that a run leaves behind, and files of secrets. They are part of the revision only if git tracks them. */
const IGNORED_IF_UNTRACKED = [
  "*.json",
  "*.xml",
  "*.md",
  "*.html",
  "*.log",
  ".env",
  ".env.*",
  ".dev.vars",
  ".tableread/**",
];

/** The id of the tree that committing everything would give. Undefined if git cannot tell. */
export async function workingTree(root: string): Promise<string | undefined> {
  if (!existsSync(join(root, ".git"))) return undefined;
  const paths = await git(root, "rev-parse", "--git-path", "index", "--git-path", "objects");
  const [index, objects] = paths?.split(/\r?\n/, 2).map((path) => resolve(root, path)) ?? [];
  if (!index || !objects) return undefined;
  // Git stages into a scratch index and object store, so that the repository is only read.
  const scratch = mkdtempSync(join(tmpdir(), "tableread-"));
  const env = {
    ...process.env,
    GIT_INDEX_FILE: join(scratch, "index"),
    GIT_OBJECT_DIRECTORY: join(scratch, "objects"),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
  };
  // On Windows git would warn of every file whose line ends it converts, or refuse to stage it.
  const staged = (...args: string[]) =>
    promisify(execFile)("git", ["-c", "core.safecrlf=false", ...args], { cwd: root, env, windowsHide: true });
  try {
    mkdirSync(env.GIT_OBJECT_DIRECTORY);
    // Git uses the index's timestamp to spot files that changed just as it was written, so the copy keeps it.
    if (existsSync(index)) cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    await staged("add", "--update");
    await staged("add", "--all", "--", ".", ...IGNORED_IF_UNTRACKED.map((glob) => `:(exclude,glob)**/${glob}`));
    // A sparse checkout lacks the other files' contents, which git would otherwise try to fetch.
    return (await staged("write-tree", "--missing-ok")).stdout.trim();
  } catch {
    return undefined;
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The digests that a run of this checkout would carry, and the revision that went into them. */
export async function currentDigests(
  prepared: PreparedSuite,
  options: { revision?: string },
): Promise<Digests & { revision?: string }> {
  const revision = options.revision ?? (await workingTree(prepared.project.root));
  return { ...digestsAt(revision, prepared), revision };
}

export function digestsAt(revision: string | undefined, { project, compiled, environment }: PreparedSuite): Digests {
  const origin = { config: project.configPath, revision: withStartVariables(revision, compiled, environment) };
  return digestsOf(compiled, origin);
}
