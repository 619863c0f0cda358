import { NetworkError, type Transport } from "../../core/net/io.ts";

/** The statuses with which Cloudflare's network answers when it cannot reach the origin. Node would throw. */
const UNREACHABLE: Record<number, string> = {
  521: "the connection was refused",
  522: "the connection timed out",
  523: "the host is unreachable",
  525: "the TLS handshake failed",
  526: "the TLS certificate is invalid",
  530: "the host name does not resolve",
};

/** Sends HTTP requests with workerd's `fetch`. */
export const cloudflareTransport: Transport = {
  async fetch(url, request) {
    const response = await fetch(url, { ...request, redirect: "manual" }).catch((error: unknown) => {
      // workerd does not say whether the request got out.
      if (request.signal.aborted) throw error;
      // Its message is a sentence, and the cause goes inside another.
      throw new NetworkError((error instanceof Error ? error.message : String(error)).replace(/\.$/, ""), true);
    });
    const cause = UNREACHABLE[response.status];
    if (!cause) return decompressed(response);
    await response.body?.cancel();
    throw new NetworkError(cause, false);
  },
};

/** workerd decompresses gzip and br by itself, but not deflate. */
function decompressed(response: Response): Response {
  if (!response.body || response.headers.get("content-encoding")?.toLowerCase() !== "deflate") return response;
  const headers = new Headers(response.headers);
  headers.delete("content-encoding");
  headers.delete("content-length");
  return new Response(response.body.pipeThrough(new DecompressionStream("deflate")), {
    status: response.status,
    headers,
  });
}
