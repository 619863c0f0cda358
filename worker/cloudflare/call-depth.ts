/** The depth of an event that no Worker caused: a client's request at the front Worker, or an alarm. */
export const FRESH = 1;
/**
 * An object makes no call from this depth, which also stands for a depth that is not known. It is half of what
 * Cloudflare allows. The rest is for an agent that is itself a chain of Workers, and calls back to its mocks.
 */
export const TOO_DEEP = 8;

/** The object may set its alarm to a later time, or delete it, before the one that was asked for has come. */
const ASK_AGAIN_MS = 1000;

interface IncomingCall {
  depth: number;
  isOver: boolean;
}

/**
 * Keeps one object's calls under Cloudflare's limit of 16 Workers in a chain. Cloudflare counts an outgoing call from
 * the object's newest incoming one, whatever caused it. So two objects that call each other get deeper each time,
 * though neither waits for the other. Every call therefore carries its depth, and an object that is too deep holds
 * its calls until a shallow event comes. It asks for an alarm, so that one does.
 */
export class CallDepth {
  readonly #askForAlarm: () => void;
  /** The calls under way, and the newest even if it is over, oldest first. */
  #incoming: IncomingCall[] = [];
  #held: { released: PromiseWithResolvers<number>; timer: ReturnType<typeof setInterval> } | undefined;

  constructor(askForAlarm: () => void) {
    this.#askForAlarm = askForAlarm;
  }

  /** Handles an event that arrived at `depth`. */
  async receive<T>(depth: number, handle: () => T): Promise<Awaited<T>> {
    const call = { depth, isOver: false };
    this.#incoming = [...this.#incoming.filter(({ isOver }) => !isOver), call];
    if (this.#held && depth < TOO_DEEP) {
      clearInterval(this.#held.timer);
      this.#held.released.resolve(depth);
      this.#held = undefined;
    }
    try {
      return await handle();
    } finally {
      call.isOver = true;
    }
  }

  /** Makes a call, which is told the depth at which it will arrive. It must leave without waiting for anything. */
  async send<T>(call: (depth: number) => Promise<T>): Promise<T> {
    const depth = this.#depth;
    return call((depth < TOO_DEEP ? depth : await this.#nextShallowEvent()) + 1);
  }

  /** An incoming call that is over may still count or may not, so this is the deeper of the two cases. */
  get #depth(): number {
    const underWay = this.#incoming.findLast(({ isOver }) => !isOver);
    return Math.max(this.#incoming.at(-1)?.depth ?? TOO_DEEP, underWay?.depth ?? FRESH);
  }

  #nextShallowEvent(): Promise<number> {
    if (!this.#held) {
      this.#held = { released: Promise.withResolvers(), timer: setInterval(this.#askForAlarm, ASK_AGAIN_MS) };
      this.#askForAlarm();
    }
    return this.#held.released.promise;
  }
}

/** The depth at which a request that came to the front Worker reaches an object. Another Worker's is not known. */
export function depthBehindFront(headers: { has(name: string): boolean }): number {
  return headers.has("CF-Worker") ? TOO_DEEP : FRESH + 1;
}
