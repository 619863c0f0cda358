import { readFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../core/util/digest.ts";
import type { FileChange } from "./files.ts";

/** An agent that runs by itself may write a file a moment after the run has ended. */
const AFTER_RUN_MS = 2000;
/** Code, prompts and settings. Any other file that changes during a run is more likely a program's output. */
const SOURCE_CODE =
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|cs|swift|php|exs?|c|cc|cpp|h|sh|md|prompt|j2|jinja2?|hbs|toml|ya?ml)$/i;
/** A file that changes with this many runs in a row may be generated. */
const RUNS_TO_SUSPECT_CODE = 3;
const RUNS_TO_SUSPECT_DATA = 2;

/** Who changed a file, as far as can be told. */
export type Author = "person" | "run" | "either";

interface History {
  /** The last run with which the file changed, and how many such runs there have been in a row. */
  run: number;
  streak: number;
  /** Whether it changed during that run, and not only just after it. */
  wasDuring?: boolean;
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

  runStarted(): void {
    this.#run++;
    this.#startedAt = performance.now();
    this.#endedAt = Infinity;
  }

  /** Call this whenever the files are quiet. The first time after a run is when that run counts as over. */
  settle(): void {
    this.#endedAt = Math.min(this.#endedAt, performance.now());
  }

  /** Call this once for each change, in order. A test file is one that the suite reads. */
  authorOf(change: FileChange, isTestFile: boolean): Author {
    const { path, kind, at } = change;
    if (isTestFile && /\.ya?ml$/i.test(path)) return "person";
    // A file that comes or goes with a run may have a new name each time, so its history would never give it away.
    if (kind !== "edited" && !isTestFile && this.#isWithRun(at, AFTER_RUN_MS)) return "run";
    return isTestFile || SOURCE_CODE.test(path) ? this.#authorOfCode(change) : this.#authorOfData(change);
  }

  /** People do save code while a run plays, so it is suspected only if that keeps happening. */
  #authorOfCode({ path, at }: FileChange): Author {
    if (!this.#isWithRun(at)) return "person";
    const earlier = this.#history.get(path)?.content;
    const history = this.#record(path);
    history.content = this.#contentOf(path);
    if (history.streak > 1 && history.content === earlier) return "run";
    return history.streak < RUNS_TO_SUSPECT_CODE ? "person" : "either";
  }

  #authorOfData({ path, at }: FileChange): Author {
    if (this.#isWithRun(at, AFTER_RUN_MS)) {
      const history = this.#record(path);
      history.wasDuring ||= this.#isWithRun(at);
      if (history.wasDuring) return "run";
    }
    const history = this.#history.get(path);
    return history?.run === this.#run && history.streak >= RUNS_TO_SUSPECT_DATA ? "run" : "person";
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
