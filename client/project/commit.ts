import { spawnSync } from "node:child_process";
import { GIT_PREFIX } from "../../core/config/agents/live-baseline.ts";
import type { FileContent, Repository } from "../../core/config/files.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { LIMITS } from "../../core/util/limits.ts";
import { assertNotSecretFile, contentOf } from "./checkout.ts";

const FETCH_TIMEOUT_MS = 120_000;

/** Reads the repository's files as they were at a commit. It records each one, because only those are uploaded. */
export class Commit implements Repository {
  readonly filesRead: Record<string, FileContent> = {};
  readonly #root: string;
  readonly #id: string;

  constructor(root: string, ref: string) {
    this.#root = root;
    const id = this.#resolve(ref) ?? this.#resolve(`origin/${ref}`) ?? this.#fetch(ref);
    if (!id) {
      const hint = "name a branch, tag or commit that this clone has, or that `git fetch origin` can get";
      throw new InvalidInput([{ message: `git knows no commit "${ref}"`, hint }]);
    }
    this.#id = id;
  }

  get isCheckedOut(): boolean {
    return this.#id === this.#resolve("HEAD");
  }

  read(path: string): FileContent | undefined {
    assertNotSecretFile(path);
    const bytes = this.#git("cat-file", "blob", `${this.#id}:${path}`);
    if (bytes) this.filesRead[path] = contentOf(bytes);
    return bytes && this.filesRead[path];
  }

  /** Only named files are read from a commit. */
  find(): string[] {
    return [];
  }

  #resolve(ref: string): string | undefined {
    return this.#git("rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`)?.toString().trim();
  }

  /**
   * Fetches a ref and returns its commit. CI checks out one commit, so the one to compare with is usually missing.
   * A full clone is never made shallow.
   */
  #fetch(ref: string): string | undefined {
    const [, name = "", steps = ""] = /^(?:origin\/)?([^~^:+\s][^~^:\s]*)((?:[~^]\d*)*)$/.exec(ref) ?? [];
    const shallow = this.#git("rev-parse", "--is-shallow-repository")?.toString().trim() === "true";
    const back = [...steps.matchAll(/~(\d+)|[~^]/g)].reduce((sum, [, count]) => sum + Number(count ?? 1), 0);
    const wanted = name === "HEAD" ? this.#resolve(name) : name;
    const fetched =
      wanted &&
      this.#git(
        "fetch",
        "--no-tags",
        ...(shallow ? [`--depth=${back + 1}`] : []),
        "--end-of-options",
        "origin",
        wanted,
      );
    return fetched ? this.#resolve(`FETCH_HEAD${steps}`) : undefined;
  }

  #git(...args: string[]): Buffer | undefined {
    const env = { ...process.env, GIT_TERMINAL_PROMPT: "0" };
    const done = spawnSync("git", args, {
      cwd: this.#root,
      env,
      maxBuffer: LIMITS.fileBytes,
      timeout: FETCH_TIMEOUT_MS,
    });
    return done.status === 0 ? done.stdout : undefined;
  }
}

/** Whether a `--baseline` names the commit that is checked out. */
export function isOwnCommit(root: string, baseline: string): boolean {
  return baseline.startsWith(GIT_PREFIX) && new Commit(root, baseline.slice(GIT_PREFIX.length)).isCheckedOut;
}
