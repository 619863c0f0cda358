import { createIo } from "../core/net/host-io.ts";
import type { Io } from "../core/net/io.ts";
import { followingRedirects } from "../core/net/redirects.ts";
import { NodeTransport } from "../embedded/network/transport.ts";

/** Runs `work` with this process's network and clock, for requests that belong to no run. */
export async function withLocalIo<T>(work: (io: Io) => Promise<T>, signal = new AbortController().signal): Promise<T> {
  const transport = new NodeTransport();
  try {
    return await work(createIo(transport, signal));
  } finally {
    transport.close();
  }
}

/**
 * Sends requests to the services that Tableread itself uses: a deployed Worker, and GitHub.
 * It is never closed, since an idle connection does not keep the process alive.
 */
export const serviceTransport = followingRedirects(new NodeTransport({ connectTimeoutMs: 10_000 }));
