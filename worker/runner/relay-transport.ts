import * as z from "zod";
import { sleep } from "../../core/net/host-io.ts";
import { hasBody } from "../../core/net/http.ts";
import { type HttpRequest, NetworkError, type Transport } from "../../core/net/io.ts";
import type { RelayCall, RelayedRequest, ResponsePart } from "../../core/net/relay-protocol.ts";
import { toBase64 } from "../../core/util/base64.ts";

const RETRY_MS = 250;

type CallRelay = (call: RelayCall) => Promise<ResponsePart[]>;

/** A transport whose requests the client makes on the Worker's behalf. */
export function relayTransport(callRelay: CallRelay): Transport {
  return {
    async fetch(url, { method, headers, body, signal }: HttpRequest) {
      const parts = pull(callRelay, { url, method, headers, base64: base64Of(body) }, signal);
      const { value: head } = await parts.next();
      if (head?.type !== "head") throw new NetworkError("the relay sent no response", true);
      const stream = new ReadableStream<Uint8Array>({
        async pull(controller) {
          const { value: part } = await parts.next();
          if (part?.type === "data") controller.enqueue(z.util.base64ToUint8Array(part.base64));
          else controller.close();
        },
        cancel: () => void parts.return(),
      });
      return new Response(hasBody(head.status) ? stream : null, { status: head.status, headers: head.headers });
    },
  };
}

function base64Of(body: HttpRequest["body"]): string | undefined {
  return body === undefined ? undefined : toBase64(typeof body === "string" ? new TextEncoder().encode(body) : body);
}

/** Yields a response's parts up to its end. Leaving early makes the client drop the request. */
async function* pull(
  callRelay: CallRelay,
  request: RelayedRequest,
  signal: AbortSignal,
): AsyncGenerator<ResponsePart, void> {
  signal.throwIfAborted();
  const id = crypto.randomUUID();
  const aborted = Promise.withResolvers<ResponsePart[]>();
  const wake = () => aborted.resolve([]);
  signal.addEventListener("abort", wake);
  let over = false;
  try {
    for (let from = 0; ; ) {
      // The Run may be restarting. The same pull is safe to send again.
      const answer = callRelay({ type: "pull", id, from, request: from === 0 ? request : undefined }).catch(() =>
        sleep(RETRY_MS).then(() => []),
      );
      const parts = await Promise.race([answer, aborted.promise]);
      signal.throwIfAborted();
      from += parts.length;
      over = parts.some((part) => part.type === "end" || part.type === "error");
      for (const part of parts) {
        if (part.type === "error") throw new NetworkError(part.message, part.delivered);
        if (part.type === "end") return;
        yield part;
      }
    }
  } finally {
    signal.removeEventListener("abort", wake);
    if (!over) callRelay({ type: "abort", id }).catch(() => {});
  }
}
