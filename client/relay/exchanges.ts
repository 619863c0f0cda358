import { setTimeout as sleep } from "node:timers/promises";
import { NetworkError, type Transport } from "../../core/net/io.ts";
import { LONGEST_PULL_MS, type Part, type RelayCall, type RelayedRequest } from "../../core/net/relay-protocol.ts";
import { originKey } from "../../core/run/addresses.ts";
import { LIMITS } from "../../core/util/limits.ts";

/** Most responses are whole by then, and travel as one message. */
const GATHER_MS = 5;
/** A stream travels in batches, since each pull is a request at Cloudflare. */
const BATCH_MS = 50;
/** Longer than a run waits for its client, so that an answer outlasts any reconnection. */
const KEEP_MS = 120_000;
/** The Worker applies the real limits. This only bounds what waits here for it. */
const MOST_UNREAD_BYTES = 4 * LIMITS.answerBytes;

class Exchange {
  readonly controller = new AbortController();
  #parts: Part[] = [];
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

  add(part: Part): void {
    this.#parts.push(part);
    if (part.type === "end" || part.type === "error") this.#ended.resolve();
    this.#announce();
  }

  async partsFrom(from: number): Promise<Part[]> {
    if (from < this.#dropped) return [];
    this.#parts = this.#parts.slice(from - this.#dropped);
    this.#dropped = from;
    this.#announce();
    if (this.#parts.length === 0) await within(LONGEST_PULL_MS, this.changed);
    await within(from <= 1 ? GATHER_MS : BATCH_MS, this.#ended.promise);
    return from === this.#dropped ? [...this.#parts] : [];
  }

  #announce(): void {
    this.#changed.resolve();
    this.#changed = Promise.withResolvers();
  }
}

async function within(ms: number, event: Promise<void>): Promise<void> {
  const timer = new AbortController();
  await Promise.race([event, sleep(ms, undefined, { signal: timer.signal, ref: false }).catch(() => {})]);
  timer.abort();
}

const failure = (message: string, delivered: boolean): Part => ({ type: "error", message, delivered });

/** Makes the Worker's requests, each once, and only to the origins of this client's own files. */
export class Exchanges {
  readonly #origins: Set<string>;
  readonly #transport: Transport;
  /** An id stays after its exchange is let go, so that it can never be requested again. */
  readonly #all = new Map<string, Exchange | undefined>();

  constructor(origins: Set<string>, transport: Transport) {
    this.#origins = origins;
    this.#transport = transport;
  }

  async answer(call: RelayCall): Promise<Part[]> {
    if (call.type === "abort") {
      this.#forget(call.id);
      return [];
    }
    if (call.request && !this.#all.has(call.id)) {
      const exchange = new Exchange();
      this.#all.set(call.id, exchange);
      void this.#perform(call.request, exchange).then(() => setTimeout(() => this.#forget(call.id), KEEP_MS).unref());
    }
    return this.#all.get(call.id)?.partsFrom(call.from) ?? [failure("the relay no longer has this answer", true)];
  }

  close(): void {
    for (const id of this.#all.keys()) this.#forget(id);
  }

  #forget(id: string): void {
    const exchange = this.#all.get(id);
    exchange?.controller.abort();
    exchange?.add(failure("the request was dropped", true));
    this.#all.set(id, undefined);
  }

  async #perform({ url, method, headers, base64 }: RelayedRequest, exchange: Exchange): Promise<void> {
    const target = URL.parse(url);
    if (!target || !this.#origins.has(originKey(target))) {
      return exchange.add(failure("the client relays only to the origins in its own config", false));
    }
    try {
      const { signal } = exchange.controller;
      const body = base64 === undefined ? undefined : Buffer.from(base64, "base64");
      const response = await this.#transport.fetch(target.href, { method, headers, body, signal });
      exchange.add({ type: "head", status: response.status, headers: [...response.headers] });
      for await (const chunk of response.body ?? []) {
        exchange.add({ type: "data", base64: Buffer.from(chunk).toString("base64") });
        while (exchange.unreadBytes > MOST_UNREAD_BYTES && !signal.aborted) await exchange.changed;
      }
      exchange.add({ type: "end" });
    } catch (error) {
      exchange.add(failure((error as Error).message, !(error instanceof NetworkError) || error.delivered));
    }
  }
}
