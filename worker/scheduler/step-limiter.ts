import { sleep } from "../../core/net/host-io.ts";

/** One trial's claim to a permit. `connections` is how many it may need at once. */
export interface Permit {
  connections: number;
  signal: AbortSignal;
}

/** Holds a Runner's trials back between steps, so that only as many send requests as its quota and its host allow. */
export class StepLimiter {
  readonly #maxConnections: number;
  readonly #granted = new Set<Permit>();
  readonly #waiting = new Map<Permit, () => void>();
  #maxPermits = 0;
  #connections = 0;
  #pausedUntil = 0;

  constructor(maxConnections: number) {
    this.#maxConnections = maxConnections;
  }

  setPermits(count: number): void {
    this.#maxPermits = count;
    this.#grantWaiting();
  }

  /** Holds every trial back for at least this long. */
  pause(ms: number): void {
    if (ms > 0) this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + ms);
  }

  /** Resolves when the trial may take a step. It keeps its permit, through retries too, unless the quota shrinks. */
  async acquire(permit: Permit): Promise<void> {
    // An aborted trial does not wait, so that it can tear down at once.
    while (!permit.signal.aborted) {
      if (this.#granted.size > this.#maxPermits) this.release(permit);
      if (!this.#granted.has(permit)) await this.#waitFor(permit);
      const pause = this.#pausedUntil - Date.now();
      if (pause <= 0) return;
      await sleep(pause, permit.signal).catch(() => {});
    }
  }

  release(permit: Permit): void {
    if (this.#granted.delete(permit)) this.#connections -= permit.connections;
    this.#grantWaiting();
  }

  #waitFor(permit: Permit): Promise<void> {
    return new Promise((resolve) => {
      const stopWaiting = () => {
        this.#waiting.delete(permit);
        permit.signal.removeEventListener("abort", stopWaiting);
        resolve();
      };
      this.#waiting.set(permit, stopWaiting);
      this.#grantWaiting();
      if (this.#waiting.has(permit)) permit.signal.addEventListener("abort", stopWaiting);
    });
  }

  #grantWaiting(): void {
    for (const [permit, stopWaiting] of this.#waiting) {
      if (this.#granted.size >= this.#maxPermits) return;
      if (this.#connections + permit.connections > this.#maxConnections) return;
      this.#granted.add(permit);
      this.#connections += permit.connections;
      stopWaiting();
    }
  }
}
