import { LIMITS } from "../../core/util/limits.ts";
import { CodeProcess, type ProcessOptions } from "./process.ts";

/** When every process has been busy for this long, the calls are slow or stuck, and another process is worth starting. */
const BUSY_MS = 250;
const POLL_MS = 50;

/** Lends out processes, each to one user at a time, so that code which hangs or crashes takes nothing else with it. */
export class ProcessPool {
  readonly #options: ProcessOptions;
  readonly #startedAtOnce: number;
  /** These are not lent yet, so that a call takes whichever process is free first. */
  readonly #starting = new Set<CodeProcess>();
  #idle: CodeProcess[] = [];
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

  /** Starts one more process, and resolves when it can be lent. */
  async grow(): Promise<void> {
    const process = new CodeProcess(this.#options);
    this.#starting.add(process);
    await process.started;
    if (!this.#starting.delete(process)) return;
    // One that could not start is lent all the same, so that its user gets the cause and no other is started in vain.
    if (this.#waiting.length > 0) this.#lend(process);
    else this.#idle.push(process);
    this.#serveWaiting();
  }

  acquire(): Promise<CodeProcess> {
    if (this.#isClosed) throw new Error("the run is over");
    const { promise, resolve } = Promise.withResolvers<CodeProcess>();
    this.#waiting.push(resolve);
    this.#serveWaiting();
    return promise;
  }

  release(process: CodeProcess): void {
    if (!this.#lent.delete(process)) return;
    this.#idle.push(process);
    this.#serveWaiting();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#waiting.length = 0;
    for (const process of [...this.#starting, ...this.#idle.splice(0), ...this.#lent.keys()]) this.#discard(process);
    this.#starting.clear();
    this.#lent.clear();
    await Promise.all(this.#stopping);
  }

  #serveWaiting(): void {
    clearTimeout(this.#timer);
    for (const process of this.#idle) if (!process.isReusable) this.#discard(process);
    this.#idle = this.#idle.filter(({ isReusable }) => isReusable);
    while (this.#waiting.length > 0 && this.#idle.length > 0) this.#lend(this.#idle.pop() as CodeProcess);
    while (this.#waiting.length > this.#starting.size && this.#mayGrow()) void this.grow();
    if (this.#waiting.length > 0) this.#timer = setTimeout(() => this.#serveWaiting(), POLL_MS);
  }

  #lend(process: CodeProcess): void {
    this.#lent.set(process, performance.now());
    this.#waiting.shift()?.(process);
  }

  #mayGrow(): boolean {
    const size = this.#lent.size + this.#starting.size;
    if (size < this.#startedAtOnce) return true;
    const areAllSlow = [...this.#lent.values()].every((since) => performance.now() - since > BUSY_MS);
    return size < LIMITS.codeProcesses && this.#starting.size === 0 && areAllSlow;
  }

  #discard(process: CodeProcess): void {
    const stopping = process.stop().finally(() => this.#stopping.delete(stopping));
    this.#stopping.add(stopping);
  }
}
