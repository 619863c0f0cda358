import { chunksOf } from "../../core/net/http.ts";
import { NetworkError, type Transport } from "../../core/net/io.ts";
import {
  LONGEST_PULL_MS,
  type RelayCall,
  type RelayedRequest,
  type ResponsePart,
} from "../../core/net/relay-protocol.ts";
import { originKey } from "../../core/run/addresses.ts";
import { LIMITS } from "../../core/util/limits.ts";

/** How long a first pull waits for more. Most responses are complete by then, and travel as one message. */
const FIRST_BATCH_MS = 5;
/** How long later pulls wait. A stream travels in batches, since each pull counts as a request at Cloudflare. */
const BATCH_MS = 50;
/** How long a response is kept: longer than a run waits for its client, so that it survives any reconnection. */
const KEEP_MS = 120_000;
/** The Worker applies the real limits. This only bounds what waits here for it. */
const MAX_UNREAD_BYTES = 4 * LIMITS.answerBytes;

/** Holds the parts of one response until the Worker has pulled them. */
class ResponseBuffer {
  readonly controller = new AbortController();
  isOver = false;
  #parts: ResponsePart[] = [];
  /** How many parts the Worker is known to have, which are no longer kept. */
  #dropped = 0;
  #changed = Promise.withResolvers<void>();
  readonly #ended = Promise.withResolvers<void>();

  get unreadBytes(): number {
    return this.#parts.reduce((sum, part) => sum + (part.type === "data" ? part.base64.length * 0.75 : 0), 0);
  }

  /** Resolves when a part is added or taken. */
  get changed(): Promise<void> {
    return this.#changed.promise;
  }

  add(part: ResponsePart): void {
    this.#parts.push(part);
    this.isOver ||= part.type === "end" || part.type === "error";
    if (this.isOver) this.#ended.resolve();
    this.#notify();
  }

  async partsFrom(from: number): Promise<ResponsePart[]> {
    if (from < this.#dropped) return [];
    this.#parts = this.#parts.slice(from - this.#dropped);
    this.#dropped = from;
    this.#notify();
    if (this.#parts.length === 0) await waitAtMost(LONGEST_PULL_MS, this.changed);
    await waitAtMost(from <= 1 ? FIRST_BATCH_MS : BATCH_MS, this.#ended.promise);
    return from === this.#dropped ? [...this.#parts] : [];
  }

  #notify(): void {
    this.#changed.resolve();
    this.#changed = Promise.withResolvers();
  }
}

/** Waits for `event`, but no longer than `ms`. */
function waitAtMost(ms: number, event: Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms).unref();
    void event.then(resolve).then(() => clearTimeout(timer));
  });
}

const failure = (message: string, delivered: boolean): ResponsePart => ({ type: "error", message, delivered });

/** Makes the Worker's requests, each once, and only to the origins that this client's own config names. */
export class RelayedRequests {
  readonly #origins: Set<string>;
  readonly #transport: Transport;
  /** An id stays after its response is dropped, so that its request can never be made again. */
  readonly #buffers = new Map<string, ResponseBuffer | undefined>();

  constructor(origins: Set<string>, transport: Transport) {
    this.#origins = origins;
    this.#transport = transport;
  }

  async answer(call: RelayCall): Promise<ResponsePart[]> {
    if (call.type === "abort") {
      this.#forget(call.id);
      return [];
    }
    // The timer must not hold `call`, whose request can be large.
    const { id, from, request } = call;
    if (request && !this.#buffers.has(id)) {
      const buffer = new ResponseBuffer();
      this.#buffers.set(id, buffer);
      void this.#perform(request, buffer).then(() => setTimeout(() => this.#forget(id), KEEP_MS).unref());
    }
    return this.#buffers.get(id)?.partsFrom(from) ?? [failure("the relay no longer has this answer", true)];
  }

  close(): void {
    for (const id of this.#buffers.keys()) this.#forget(id);
  }

  #forget(id: string): void {
    const buffer = this.#buffers.get(id);
    if (!buffer?.isOver) buffer?.controller.abort();
    buffer?.add(failure("the request was dropped", true));
    this.#buffers.set(id, undefined);
  }

  async #perform({ url, method, headers, text, base64 }: RelayedRequest, buffer: ResponseBuffer): Promise<void> {
    const target = URL.parse(url);
    if (!target || !this.#origins.has(originKey(target))) {
      return buffer.add(failure("the client relays only to the origins in its own config", false));
    }
    try {
      const { signal } = buffer.controller;
      const body = base64 === undefined ? text : Buffer.from(base64, "base64");
      const response = await this.#transport.fetch(target.href, { method, headers, body, signal });
      buffer.add({ type: "head", status: response.status, headers: [...response.headers] });
      for await (const chunk of chunksOf(response)) {
        buffer.add({ type: "data", base64: Buffer.from(chunk).toString("base64") });
        while (buffer.unreadBytes > MAX_UNREAD_BYTES && !signal.aborted) await buffer.changed;
      }
      buffer.add({ type: "end" });
    } catch (error) {
      buffer.add(failure((error as Error).message, !(error instanceof NetworkError) || error.delivered));
    }
  }
}
