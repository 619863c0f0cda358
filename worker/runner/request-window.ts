/** An alarm must end well before Cloudflare's 15 minutes; trials go on in memory under the next one. */
const LONGEST_WINDOW_MS = 60_000;
/** Kept back from new steps for those under way, which redirects or polls can make several requests long. */
const RESERVE = 12;

export const OUTSIDE_REQUEST = 1;
/** The Free plan allows twenty times as many of these. */
export const OBJECT_CALL = 1 / 16;

/** Lets steps through only while an alarm is running, and only as many as one alarm may make. */
export class RequestWindow {
  #left = 0;
  #opened = Promise.withResolvers<void>();
  #close: (() => void) | undefined;

  /** Resolves when the requests are spent, time is up, or `close` is called. */
  open(requests: number): Promise<void> {
    const closed = Promise.withResolvers<void>();
    const timer = setTimeout(() => this.close(), LONGEST_WINDOW_MS);
    this.#left = requests;
    this.#close = () => {
      clearTimeout(timer);
      closed.resolve();
    };
    this.#opened.resolve();
    this.#opened = Promise.withResolvers();
    return closed.promise;
  }

  close(): void {
    this.#close?.();
    this.#close = undefined;
  }

  async admit(): Promise<void> {
    while (!this.#close) await this.#opened.promise;
  }

  /** Makes one request or one hop of a redirect: under the next alarm, if even the reserve is spent. */
  async spend<T>(cost: number, request: () => Promise<T>): Promise<T> {
    while (this.#left < cost) await this.#opened.promise;
    this.count(cost);
    return request();
  }

  count(cost: number): void {
    this.#left -= cost;
    if (this.#left <= RESERVE) this.close();
  }
}
