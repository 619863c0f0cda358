import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type FSWatcher, watch } from "chokidar";
import { git } from "../project/git.ts";
import { pathFrom } from "../project/locate.ts";

/** A save is several events, and "save all" several files. They are taken together once none has come for this long. */
const QUIET_MS = 150;
/** A file that never stops changing must not hold up the others. */
const MAX_QUIET_WAITS = 7;
const IGNORED_FOLDER = /(^|\/)(\.git|\.tableread|node_modules|__pycache__|\.venv|\.idea|\.vscode)(\/|$)/;
/** Editors' backups and locks, and logs and databases, which nobody edits. */
const IGNORED_FILE =
  /(~|\.(sw[a-p]|tmp|bak|log|pid|db|sqlite3?)|-(journal|wal|shm)|___jb_\w+|\.DS_Store)$|(^|\/)\.?#[^/]*$/;

export interface FileChange {
  /** From the root. */
  path: string;
  /** An editor that saves by replacing the file has `edited` it. */
  kind: "created" | "edited" | "deleted";
  /** Whether git has it, as it has the source and seldom what a program writes. */
  isTracked: boolean;
  /** When it first changed, by `performance.now()`. */
  at: number;
}

/** Collects the changes to a repository's files, apart from those that git ignores. */
export class FileWatcher {
  readonly #root: string;
  readonly #config: string;
  readonly #excluded: Set<string>;
  /** Files that count whatever ignores them, and the folders that lead to them. */
  readonly #included = new Set<string>();
  readonly #changes = new Map<string, { existed: boolean; at: number }>();
  #ignoredByGit = new Set<string>();
  #events = 0;
  #watcher: FSWatcher | undefined;

  /** `config` and `excluded` are paths from the root. */
  constructor(root: string, config: string, excluded: string[]) {
    this.#root = root;
    this.#config = config;
    this.#excluded = new Set(excluded);
  }

  /** Resolves once every later change will be seen. */
  async start(onChange: () => void, onError: (error: unknown) => void): Promise<void> {
    this.#ignoredByGit = await ignoredByGit(this.#root);
    this.#watcher = watch(this.#root, {
      ignored: (file) => this.#isIgnored(pathFrom(this.#root, file)),
      ignoreInitial: true,
      ignorePermissionErrors: true,
      followSymlinks: false,
    });
    this.#watcher.on("error", onError).on("all", (event, file) => {
      if (event === "addDir" || event === "unlinkDir") return;
      const path = pathFrom(this.#root, file);
      if (!this.#changes.has(path)) this.#changes.set(path, { existed: event !== "add", at: performance.now() });
      this.#events++;
      onChange();
    });
    await once(this.#watcher, "ready");
  }

  /** Watches these files even if git ignores them, as it does `.env`. */
  include(paths: string[]): void {
    for (const path of paths) {
      const wasIgnored = this.#isIgnored(path);
      for (const part of withFolders(path)) this.#included.add(part);
      if (wasIgnored) this.#watcher?.add(join(this.#root, path));
    }
  }

  /** Waits for the files to be quiet, and returns what has changed since the last call. */
  async take(): Promise<FileChange[]> {
    for (let seen = -1, waits = 0; seen !== this.#events && waits < MAX_QUIET_WAITS; waits++) {
      seen = this.#events;
      await sleep(QUIET_MS);
    }
    const changes = [...this.#changes];
    this.#changes.clear();
    if (changes.length === 0) return [];
    // Git lists only the ignored files that exist, so a new one is known only now.
    this.#ignoredByGit = await ignoredByGit(this.#root);
    const tracked = new Set((await git(this.#root, "ls-files", "-z"))?.split("\0"));
    return changes.flatMap(([path, { existed, at }]): FileChange[] => {
      const exists = existsSync(join(this.#root, path));
      if (this.#isIgnored(path) || (!existed && !exists)) return [];
      return [{ path, at, isTracked: tracked.has(path), kind: !exists ? "deleted" : existed ? "edited" : "created" }];
    });
  }

  async close(): Promise<void> {
    await this.#watcher?.close();
  }

  #isIgnored(path: string): boolean {
    if (path === "" || this.#included.has(path)) return false;
    if (this.#excluded.has(path) || IGNORED_FOLDER.test(path) || IGNORED_FILE.test(path)) return true;
    // The whole project may be in a folder that git ignores.
    return withFolders(path).some((part) => this.#ignoredByGit.has(part) && !this.#config.startsWith(`${part}/`));
  }
}

/** For `a/b/c`: `a`, `a/b` and `a/b/c`. */
function withFolders(path: string): string[] {
  return path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));
}

/** The files and folders that match one of git's ignore rules. Outside a repository there are none. */
async function ignoredByGit(root: string): Promise<Set<string>> {
  const flags = ["--porcelain", "-z", "--ignored=matching", "--untracked-files=all", "--no-renames"];
  const lines = (await git(root, "--no-optional-locks", "status", ...flags))?.split("\0") ?? [];
  return new Set(lines.filter((line) => line.startsWith("!! ")).map((line) => line.slice(3).replace(/\/$/, "")));
}
