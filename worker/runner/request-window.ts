/** An alarm must end well before Cloudflare's 15 minutes; trials go on in memory under the next one. */
const LONGEST_WINDOW_MS = 60_000;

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
    this.#left = 0;
    this.#close?.();
    this.#close = undefined;
  }

  async admit(): Promise<void> {
    while (this.#left <= 0) await this.#opened.promise;
  }

  /** Called for every outside request, each hop of a redirect included. */
  count(): void {
    if (--this.#left <= 0) this.close();
  }
}
