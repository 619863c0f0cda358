import { sleep } from "../../core/net/host-io.ts";
import type { Call } from "../scheduler/pace.ts";
import type { Orders } from "./protocol.ts";

/** A call that takes this much of its timeout is worth a message of its own. */
const SLOW_SHARE = 0.15;
const SLOW_NEWS_MS = 50;

/** A trial's place among those that may send requests. `connections` is how many it may need at once. */
export interface Seat {
  connections: number;
  signal: AbortSignal;
}

/** A Runner's side of the run's pace: it holds trials back between steps, and gathers news of their calls. */
export class Pacer {
  readonly #connections: number;
  readonly #report: (withinMs: number) => void;
  readonly #seated = new Set<Seat>();
  readonly #waiting = new Map<Seat, () => void>();
  #inUse = 0;
  #orders: Orders = { allowance: 0, burst: 0, answered: 0, pauseMs: 0 };
  #pausedUntil = 0;
  #answeredHere = 0;
  #calls: Call[] = [];

  constructor(connections: number, report: (withinMs: number) => void) {
    this.#connections = connections;
    this.#report = report;
  }

  get burst(): number {
    return this.#orders.burst;
  }

  /** Changes whenever a call of this run is known to have been answered. */
  get progress(): number {
    return Math.max(this.#orders.answered, this.#answeredHere);
  }

  obey(orders: Orders): void {
    this.#orders = orders;
    this.#pause(orders.pauseMs);
    this.#seatWaiting();
  }

  /** Resolves when the trial may take a step. It keeps its seat, through back-offs too, until there are too few. */
  async turn(seat: Seat): Promise<void> {
    // A stopped trial must not wait to clear up.
    while (!seat.signal.aborted) {
      if (this.#seated.size > this.#orders.allowance) this.leave(seat);
      if (!this.#seated.has(seat)) await this.#queue(seat);
      const pause = this.#pausedUntil - Date.now();
      if (pause <= 0) return;
      await sleep(pause, seat.signal).catch(() => {});
    }
  }

  leave(seat: Seat): void {
    if (this.#seated.delete(seat)) this.#inUse -= seat.connections;
    this.#seatWaiting();
  }

  record(call: Call): void {
    this.#calls.push(call);
    if (call.type === "pause") this.#pause(call.ms);
    if (call.type === "timed" && call.share < 1) this.#answeredHere = this.progress + 1;
    const withinMs = this.#urgencyOf(call);
    if (withinMs !== undefined) this.#report(withinMs);
  }

  takeCalls(): Call[] {
    return this.#calls.splice(0);
  }

  #urgencyOf(call: Call): number | undefined {
    if (call.type !== "timed") return 0;
    if (call.share > SLOW_SHARE) return SLOW_NEWS_MS;
    return call.leads ? this.#orders.reportWithinMs : undefined;
  }

  #pause(ms: number): void {
    if (ms > 0) this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + ms);
  }

  #queue(seat: Seat): Promise<void> {
    return new Promise((resolve) => {
      const release = () => {
        this.#waiting.delete(seat);
        seat.signal.removeEventListener("abort", release);
        resolve();
      };
      this.#waiting.set(seat, release);
      this.#seatWaiting();
      if (this.#waiting.has(seat)) seat.signal.addEventListener("abort", release);
    });
  }

  #seatWaiting(): void {
    for (const [seat, release] of this.#waiting) {
      if (this.#seated.size >= this.#orders.allowance || this.#inUse + seat.connections > this.#connections) return;
      this.#seated.add(seat);
      this.#inUse += seat.connections;
      release();
    }
  }
}
