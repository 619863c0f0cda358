import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type FSWatcher, watch } from "chokidar";
import { git } from "../project/git.ts";
import { ignoredFiles, withFolders } from "../project/ignored-files.ts";
import { pathFrom } from "../project/locate.ts";

/** A save is several events, and "save all" several files. They are taken together once none has come for this long. */
const QUIET_MS = 150;
/** A file that never stops changing must not hold up the others. */
const MAX_QUIET_WAITS = 7;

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
  #isIgnoredByRule: (path: string) => boolean = () => false;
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
    this.#isIgnoredByRule = await ignoredFiles(this.#root, this.#config);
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
    this.#isIgnoredByRule = await ignoredFiles(this.#root, this.#config);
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
    return this.#excluded.has(path) || this.#isIgnoredByRule(path);
  }
}
