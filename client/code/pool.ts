import { LIMITS } from "../../core/util/limits.ts";
import { CodeProcess, type ProcessOptions } from "./process.ts";

/** When every process has been busy for this long, the calls are slow or stuck, and another process is worth starting. */
const BUSY_MS = 250;
const POLL_MS = 50;

/** Lends out processes, each to one user at a time, so that code which hangs or crashes takes nothing else with it. */
export class ProcessPool {
  readonly #options: ProcessOptions;
  readonly #startedAtOnce: number;
  readonly #idle: CodeProcess[] = [];
  /** Since when each lent process has been busy. */
  readonly #lent = new Map<CodeProcess, number>();
  readonly #waiting: ((process: CodeProcess) => void)[] = [];
  readonly #stopping = new Set<Promise<void>>();
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  /** Up to `startedAtOnce` processes are started as soon as they are asked for. */
  constructor(options: ProcessOptions, startedAtOnce: number) {
    this.#options = options;
    this.#startedAtOnce = startedAtOnce;
  }

  acquire(): Promise<CodeProcess> {
    if (this.#isClosed) throw new Error("the run is over");
    const { promise, resolve } = Promise.withResolvers<CodeProcess>();
    this.#waiting.push(resolve);
    this.#lend();
    return promise;
  }

  release(process: CodeProcess): void {
    if (!this.#lent.delete(process)) return;
    this.#idle.push(process);
    this.#lend();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#waiting.length = 0;
    for (const process of [...this.#idle.splice(0), ...this.#lent.keys()]) this.#discard(process);
    this.#lent.clear();
    await Promise.all(this.#stopping);
  }

  #lend(): void {
    clearTimeout(this.#timer);
    for (const process of this.#idle.splice(0)) {
      if (process.isReusable) this.#idle.push(process);
      else this.#discard(process);
    }
    while (this.#waiting.length > 0) {
      const process = this.#idle.pop() ?? (this.#mayGrow() ? new CodeProcess(this.#options) : undefined);
      if (!process) {
        this.#timer = setTimeout(() => this.#lend(), POLL_MS);
        return;
      }
      this.#lent.set(process, performance.now());
      this.#waiting.shift()?.(process);
    }
  }

  #mayGrow(): boolean {
    const { size } = this.#lent;
    if (size < this.#startedAtOnce) return true;
    const isStuck = ([process, since]: [CodeProcess, number]) =>
      performance.now() - since > (process.isStarting ? 8 * BUSY_MS : BUSY_MS);
    return size < LIMITS.codeProcesses && [...this.#lent].every(isStuck);
  }

  #discard(process: CodeProcess): void {
    const stopping = process.stop().finally(() => this.#stopping.delete(stopping));
    this.#stopping.add(stopping);
  }
}
