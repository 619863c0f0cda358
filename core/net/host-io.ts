import type { Io, Transport } from "./io.ts";
import { followingRedirects } from "./redirects.ts";

/** Waits, and rejects as soon as `signal` aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

/** Builds an `Io` from the real clock and a host's transport, with redirects followed. Every host uses it. */
export function createIo(transport: Transport, signal: AbortSignal): Io {
  return {
    transport: followingRedirects(transport),
    signal,
    now: Date.now,
    uniqueId: () => crypto.randomUUID(),
    sleep: (ms) => sleep(ms, signal),
  };
}
