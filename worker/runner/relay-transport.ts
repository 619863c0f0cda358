import { sleep } from "../../core/net/host-io.ts";
import { hasBody } from "../../core/net/http.ts";
import { type HttpRequest, NetworkError, type Transport } from "../../core/net/io.ts";
import type { RelayCall, RelayedRequest, ResponsePart } from "../../core/net/relay-protocol.ts";
import { WholeResponse } from "../../core/net/whole-response.ts";
import { fromBase64, toBase64 } from "../../core/util/base64.ts";

const RETRY_MS = 250;

type CallRelay = (call: RelayCall) => Promise<ResponsePart[]>;
type Batches = AsyncGenerator<ResponsePart[], ResponsePart[]>;

/** A transport whose requests the client makes on the Worker's behalf. */
export function relayTransport(callRelay: CallRelay): Transport {
  return {
    async fetch(url, { method, headers, body, signal }: HttpRequest) {
      const content = typeof body === "string" ? { text: body } : { base64: body && toBase64(body) };
      const batches = pull(callRelay, { url, method, headers, ...content }, signal);
      const [head, ...first] = (await batches.next()).value ?? [];
      if (head?.type === "error") throw new NetworkError(head.message, head.delivered);
      if (head?.type !== "head") throw new NetworkError("the relay sent no response", true);
      const init = { status: head.status, headers: head.headers };
      if (first.length === 2 && first[0]?.type === "data" && first[1]?.type === "end" && hasBody(head.status))
        return new WholeResponse(fromBase64(first[0].base64), init);
      const stream = streamOf(first, batches);
      return new Response(hasBody(head.status) ? stream : null, init);
    },
  };
}

/** A body that begins with `parts`. An error comes only after the data before it has been read. */
function streamOf(parts: ResponsePart[], batches: Batches): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      if (parts.length === 0) parts = (await batches.next()).value ?? [];
      const part = parts.shift();
      if (part?.type === "error") throw new NetworkError(part.message, part.delivered);
      if (part?.type === "data") controller.enqueue(fromBase64(part.base64));
      else controller.close();
    },
    cancel: () => void batches.return([]),
  });
}

/** Yields a response's parts in batches, and returns the last. Leaving early makes the client drop the request. */
async function* pull(callRelay: CallRelay, request: RelayedRequest, signal: AbortSignal): Batches {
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
      if (over) return parts;
      if (parts.length > 0) yield parts;
    }
  } finally {
    signal.removeEventListener("abort", wake);
    if (!over) callRelay({ type: "abort", id }).catch(() => {});
  }
}
