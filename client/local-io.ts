import { setTimeout } from "node:timers/promises";
import type { Io } from "../core/io.ts";
import { NodeTransport } from "../embedded/node-transport.ts";

/** Lends `work` this process's network and clock, for requests that belong to no run. */
export async function withLocalIo<T>(work: (io: Io) => Promise<T>, signal = new AbortController().signal): Promise<T> {
  const transport = new NodeTransport();
  const sleep = (ms: number) => setTimeout(ms, undefined, { signal });
  try {
    return await work({ transport, now: Date.now, uniqueId: () => crypto.randomUUID(), sleep, signal });
  } finally {
    transport.close();
  }
}
