import type { Settings } from "../host.ts";

/** An alarm must end well before Cloudflare's 15 minutes. Trials go on in memory under the next one. */
const MAX_WINDOW_MS = 60_000;
/** Requests kept for the steps under way, since redirects or polling can make one step several requests long. */
const RESERVE = 12;
/** The Free plan allows twenty times as many calls to other objects as outside requests. */
const COSTS = { outside: 1, object: 1 / 16 };

/** Runs a limited number of tasks at once, first come first served. */
class Semaphore {
  #free: number;
  readonly #waiting: (() => void)[] = [];

  constructor(count: number) {
    this.#free = count;
  }

  async run<T>(task: () => Promise<T>): Promise<T> {
    if (this.#free-- <= 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await task();
    } finally {
      this.#free++;
      this.#waiting.shift()?.();
    }
  }
}

/**
 * Keeps a Runner's requests within its host's limits. Cloudflare limits how many connections may wait at once, and
 * how many requests one alarm may make. So each alarm opens a window of requests, and ends when they are spent.
 */
export class RequestLimiter {
  readonly #requestsPerWindow: number;
  readonly #trialConnections: Semaphore;
  readonly #controlConnection = new Semaphore(1);
  readonly #connections: number;
  #left = 0;
  /** How many requests that were counted in one window may leave in the next. */
  #carriedOver = 0;
  #nextWindow = Promise.withResolvers<void>();
  #close: (() => void) | undefined;

  constructor({ trialsPerRunner, requestsPerAlarm }: Pick<Settings, "trialsPerRunner" | "requestsPerAlarm">) {
    this.#requestsPerWindow = requestsPerAlarm;
    this.#connections = trialsPerRunner;
    this.#trialConnections = new Semaphore(trialsPerRunner);
  }

  /** Opens an alarm's window. Resolves when its requests are spent, its time is up, or `closeWindow` is called. */
  openWindow(): Promise<void> {
    const closed = Promise.withResolvers<void>();
    const timer = setTimeout(() => this.closeWindow(), MAX_WINDOW_MS);
    this.#left = this.#requestsPerWindow - this.#carriedOver;
    this.#carriedOver = 0;
    this.#close = () => {
      clearTimeout(timer);
      closed.resolve();
    };
    this.#nextWindow.resolve();
    this.#nextWindow = Promise.withResolvers();
    return closed.promise;
  }

  closeWindow(): void {
    this.#close?.();
    this.#close = undefined;
  }

  /** Closes the window because the host holds requests until the next one. There may be one on each connection. */
  closeWindowForHeld(): void {
    this.#carriedOver = this.#connections;
    this.closeWindow();
  }

  /** Resolves once a window is open, which is when a new step may begin. */
  async whenOpen(): Promise<void> {
    while (!this.#close) await this.#nextWindow.promise;
  }

  /** Makes one request for a trial, or one hop of a redirect. If even the reserve is spent, it waits for a window. */
  send<T>(target: keyof typeof COSTS, request: () => Promise<T>): Promise<T> {
    return this.#trialConnections.run(async () => {
      while (this.#left < COSTS[target]) await this.#nextWindow.promise;
      this.#spend(COSTS[target]);
      return request();
    });
  }

  /** Makes a short call to the Run, on a connection of its own, so that it never waits behind a trial's request. */
  sendControl<T>(call: () => Promise<T>): Promise<T> {
    this.#spend(COSTS.object);
    return this.#controlConnection.run(call);
  }

  #spend(cost: number): void {
    this.#left -= cost;
    if (this.#left <= RESERVE) this.closeWindow();
  }
}
