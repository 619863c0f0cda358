import type { Io, Transport } from "../../core/io.ts";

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

export function realIo(transport: Transport, signal: AbortSignal): Io {
  return { transport, signal, now: Date.now, uniqueId: () => crypto.randomUUID(), sleep: (ms) => sleep(ms, signal) };
}
