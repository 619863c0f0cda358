import { createIo } from "../core/net/host-io.ts";
import type { Io } from "../core/net/io.ts";
import { NodeTransport } from "../embedded/network/transport.ts";

/** Lends `work` this process's network and clock, for requests that belong to no run. */
export async function withLocalIo<T>(work: (io: Io) => Promise<T>, signal = new AbortController().signal): Promise<T> {
  const transport = new NodeTransport();
  try {
    return await work(createIo(transport, signal));
  } finally {
    transport.close();
  }
}
