import { readFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../core/util/digest.ts";
import type { FileChange } from "./files.ts";

/** An agent that runs by itself may write a file a moment after the run has ended. */
const AFTER_RUN_MS = 2000;
/** Code, prompts and settings. Any other untracked file that changes during a run is more likely a program's output. */
const SOURCE_CODE =
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|cs|swift|php|exs?|c|cc|cpp|h|sh|md|prompt|j2|jinja2?|hbs|toml|ya?ml)$/i;
/** A file that changes with this many runs in a row may be generated. */
const RUNS_TO_SUSPECT_CODE = 3;
const RUNS_TO_SUSPECT_DATA = 2;

/**
 * Who changed a file, as far as can be told. `either` starts no run, but no earlier result stands after it. `nobody` is
 * for a file that was written again with the text that it had.
 */
export type Author = "person" | "run" | "either" | "nobody";

interface History {
  /** The last run with which the file changed, and how many such runs there have been in a row. */
  run: number;
  streak: number;
  /** Whether it changed during that run, and not only just after it. */
  wasDuring?: boolean;
  /** Whether that run made it. */
  isNew?: boolean;
  /** For code: a digest of what it held then. */
  content?: string;
}

/**
 * Tells a person's saves from the files that a run writes, such as the agent's data. Playing again for one of those
 * would never end. Nothing says who wrote a file, so this goes by when it changed, how often, and its kind.
 */
export class OutputDetector {
  readonly #root: string;
  readonly #history = new Map<string, History>();
  #run = 0;
  #startedAt = Infinity;
  #endedAt = Infinity;

  constructor(root: string) {
    this.#root = root;
  }

  /** Call this before anything is printed or played, since the watch's own output may be going to a file. */
  roundStarted(): void {
    this.#startedAt = performance.now();
    this.#endedAt = Infinity;
  }

  runStarted(): void {
    this.#run++;
  }

  /** Call this whenever the files are quiet. The first time after a run is when that run counts as over. */
  settle(): void {
    this.#endedAt = Math.min(this.#endedAt, performance.now());
  }

  /** Call this once for each change, in order. A test file is one that the suite reads. */
  authorOf(change: FileChange, isTestFile: boolean): Author {
    const { path, kind, at, isTracked } = change;
    if (isTestFile && /\.ya?ml$/i.test(path)) return "person";
    const isKept = isTestFile || isTracked;
    const isCode = isKept || SOURCE_CODE.test(path);
    // A file that comes or goes with a run may have a new name each time, so its history would never give it away.
    const comesOrGoes = kind === "created" ? !isKept : kind === "deleted" && !isCode;
    if (comesOrGoes && this.#isWithRun(at, AFTER_RUN_MS)) {
      this.#record(path).isNew = true;
      return "run";
    }
    return isCode ? this.#authorOfCode(change) : this.#authorOfData(change);
  }

  /** People do save code while a run plays, so it is suspected only if that keeps happening. */
  #authorOfCode({ path, at }: FileChange): Author {
    if (!this.#isWithRun(at)) return "person";
    const earlier = this.#history.get(path)?.content;
    const history = this.#record(path);
    history.content = this.#contentOf(path);
    if (history.streak > 1 && history.content === earlier) return "nobody";
    return history.streak < RUNS_TO_SUSPECT_CODE ? "person" : "either";
  }

  /** Playing again shows whether it changes with every run. One that then changes only between runs stays in doubt. */
  #authorOfData({ path, at }: FileChange): Author {
    const isWithRun = this.#isWithRun(at, AFTER_RUN_MS);
    const history = isWithRun ? this.#record(path) : this.#history.get(path);
    if (isWithRun && history?.isNew) return "run";
    if (history?.run !== this.#run || history.streak < RUNS_TO_SUSPECT_DATA) return "person";
    history.wasDuring ||= this.#isWithRun(at);
    return history.wasDuring && isWithRun ? "run" : "either";
  }

  #isWithRun(at: number, marginMs = 0): boolean {
    return at >= this.#startedAt && at <= this.#endedAt + marginMs;
  }

  /** Notes that a file changed with the latest run, and returns its history. */
  #record(path: string): History {
    const before = this.#history.get(path);
    if (before?.run === this.#run) return before;
    const history = { run: this.#run, streak: before?.run === this.#run - 1 ? before.streak + 1 : 1 };
    this.#history.set(path, history);
    return history;
  }

  #contentOf(path: string): string | undefined {
    try {
      return digest(readFileSync(join(this.#root, path), "utf8"));
    } catch {
      return undefined;
    }
  }
}
