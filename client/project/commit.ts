import { spawnSync } from "node:child_process";
import { GIT_PREFIX } from "../../core/config/agents/live-baseline.ts";
import { checkFileSize, type FileContent, type Repository, UnreadableFile } from "../../core/config/files.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { LIMITS } from "../../core/util/limits.ts";
import type { Environment, GitCredentials } from "../types.ts";
import { assertNotSecretFile, contentOf } from "./checkout.ts";

const FETCH_TIMEOUT_MS = 120_000;
const SHOWN_ERROR_CHARACTERS = 1000;

/** What git printed if it succeeded, or else why it failed. */
interface GitResult {
  output?: Buffer;
  error?: string;
}

/** Reads the repository's files as they were at a commit. It records each one, because only those are uploaded. */
export class Commit implements Repository {
  readonly filesRead: Record<string, FileContent> = {};
  readonly #root: string;
  readonly #credentials: GitCredentials | undefined;
  readonly #id: string;

  constructor(root: string, ref: string, credentials?: GitCredentials) {
    this.#root = root;
    this.#credentials = credentials;
    this.#id = this.#resolve(ref) ?? this.#resolve(`origin/${ref}`) ?? this.#fetch(ref);
  }

  get isCheckedOut(): boolean {
    return this.#id === this.#resolve("HEAD");
  }

  /** In a partial clone, such as a sparse checkout, git fetches the file when it is read. */
  read(path: string): FileContent | undefined {
    assertNotSecretFile(path);
    const ask = (...args: string[]) => {
      const { output, error } = this.#gitWithRemote(args);
      if (!output) throw new UnreadableFile(`cannot be read from git: ${error}`);
      return output;
    };
    const entry = ask("--literal-pathspecs", "ls-tree", "--long", this.#id, "--", path).toString();
    const [, blob, size] = /^\d+ blob (\w+) +(\d*)/.exec(entry) ?? [];
    if (!blob) return undefined;
    checkFileSize(Number(size));
    this.filesRead[path] = contentOf(ask("cat-file", "blob", blob));
    return this.filesRead[path];
  }

  /** Only named files are read from a commit. */
  find(): string[] {
    return [];
  }

  #resolve(ref: string): string | undefined {
    const { output } = this.#git(["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
    return output?.toString().trim();
  }

  /**
   * Fetches a ref and returns its commit. CI checks out one commit, so the one to compare with is usually missing.
   * A full clone is never made shallow.
   */
  #fetch(ref: string): string {
    const [, name = "", steps = ""] = /^(?:origin\/)?([^~^:+\s][^~^:\s]*)((?:[~^]\d*)*)$/.exec(ref) ?? [];
    const shallow = this.#git(["rev-parse", "--is-shallow-repository"]).output?.toString().trim() === "true";
    const back = [...steps.matchAll(/~(\d+)|[~^]/g)].reduce((sum, [, count]) => sum + Number(count ?? 1), 0);
    const wanted = name === "HEAD" ? this.#resolve(name) : name;
    const flags = ["--no-tags", "--no-recurse-submodules", ...(shallow ? [`--depth=${back + 1}`] : [])];
    const { output, error }: GitResult = wanted
      ? this.#gitWithRemote(["fetch", ...flags, "--end-of-options", "origin", wanted])
      : {};
    const id = output && this.#resolve(`FETCH_HEAD${steps}`);
    if (id) return id;
    const message = `git knows no commit "${ref}"${error ? `, and could not fetch it: ${error}` : ""}`;
    const access = error && this.#credentials ? ". In a private repository the token needs `contents: read`" : "";
    const hint = `name a branch, tag or commit that this clone has, or that \`git fetch origin\` can get${access}`;
    throw new InvalidInput([{ message, hint }]);
  }

  /** The clone's own credentials go first, since they may reach a repository that the job's token does not. */
  #gitWithRemote(args: string[]): GitResult {
    const result = this.#git(args);
    return result.output || !this.#credentials ? result : this.#git(args, signedIn(this.#credentials));
  }

  #git(args: string[], moreEnv: Environment = {}): GitResult {
    const { status, stdout, stderr, error } = spawnSync("git", args, {
      cwd: this.#root,
      // Nobody is there to answer a prompt, from git or from Git Credential Manager.
      env: { ...process.env, GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", ...moreEnv },
      maxBuffer: 2 * LIMITS.fileBytes,
      timeout: FETCH_TIMEOUT_MS,
      windowsHide: true,
    });
    if (status === 0) return { output: stdout };
    return { error: (error?.message ?? stderr.toString()).trim().replace(/\s+/g, " ").slice(-SHOWN_ERROR_CHARACTERS) };
  }
}

/** Variables that make one git command send the token to its server alone. Unlike arguments, other users cannot list them. */
function signedIn({ server, token }: GitCredentials): Environment {
  const scope = `http.${new URL(server).origin}/`;
  const settings = [
    // An empty value drops the header that a checkout may have persisted. GitHub refuses a request with two.
    [`${scope}.extraHeader`, ""],
    [`${scope}.extraHeader`, `Authorization: basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`],
    // After a redirect, git would send the header to the new address.
    [`${scope}.followRedirects`, "false"],
  ];
  const first = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + settings.length) };
}

/** Whether a `--baseline` names the commit that is checked out. */
export function isOwnCommit(root: string, baseline: string, credentials?: GitCredentials): boolean {
  return (
    baseline.startsWith(GIT_PREFIX) && new Commit(root, baseline.slice(GIT_PREFIX.length), credentials).isCheckedOut
  );
}
