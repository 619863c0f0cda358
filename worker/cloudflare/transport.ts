import { NetworkError, type Transport } from "../../core/net/io.ts";

/** Where Node would throw, Cloudflare's network answers in the origin's place. */
const UNREACHABLE: Record<number, string> = {
  521: "the connection was refused",
  522: "the connection timed out",
  523: "the host is unreachable",
  525: "the TLS handshake failed",
  526: "the TLS certificate is invalid",
  530: "the host name does not resolve",
};

export const cloudflareTransport: Transport = {
  async fetch(url, request) {
    const response = await fetch(url, { ...request, redirect: "manual" }).catch((error: unknown) => {
      // workerd does not say whether the request got out.
      throw request.signal.aborted
        ? error
        : new NetworkError(error instanceof Error ? error.message : String(error), true);
    });
    const cause = UNREACHABLE[response.status];
    if (!cause) return response;
    await response.body?.cancel();
    throw new NetworkError(cause, false);
  },
};
