import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { CallManager } from "../../core/agents/call-manager.ts";
import { CLIENT_HEADER, HEARTBEAT_MS, toClient } from "../../core/net/relay-protocol.ts";
import { tryParseJson } from "../../core/util/json.ts";
import { NodeTransport } from "../../embedded/network/transport.ts";
import { nodeConnect } from "../../embedded/network/websocket.ts";
import type { Endpoint } from "../api.ts";
import { Exchanges } from "./exchanges.ts";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 3000;
const MOST_MISSED_PONGS = 3;

export interface RelayOptions {
  runId: string;
  /** The secret that the start request named, so that no one else can take this run's traffic. */
  client: string;
  origins: Set<string>;
}

/** The client's end of a run's relay. It reconnects until it is closed; the Run decides when to give up on it. */
export class RelayClient {
  readonly #transport = new NodeTransport();
  readonly #switchboard = new CallManager(this.#transport, nodeConnect);
  readonly #exchanges: Exchanges;
  readonly #closed = new AbortController();
  #socket: WebSocket | undefined;

  constructor(endpoint: Endpoint, options: RelayOptions) {
    this.#exchanges = new Exchanges(options.origins, this.#switchboard);
    void this.#keepConnected(endpoint, options);
  }

  close(): void {
    this.#closed.abort();
    this.#socket?.terminate();
    this.#exchanges.close();
    this.#switchboard.hangUpAll();
    this.#transport.close();
  }

  async #keepConnected(endpoint: Endpoint, { runId, client }: RelayOptions): Promise<void> {
    const { signal } = this.#closed;
    const url = `${endpoint.url.replace(/^http/i, "ws")}/v1/test-runs/${runId}/relay`;
    for (let wait = FIRST_WAIT_MS; !signal.aborted; ) {
      try {
        const headers = { Authorization: `Bearer ${await endpoint.token()}`, [CLIENT_HEADER]: client };
        if (!signal.aborted)
          await this.#serve(new WebSocket(url, { headers, handshakeTimeout: 10_000, perMessageDeflate: false }));
        wait = FIRST_WAIT_MS;
      } catch {
        wait = Math.min(LONGEST_WAIT_MS, wait * 2);
      }
      await sleep(wait, undefined, { signal }).catch(() => {});
    }
  }

  /** Resolves when a socket that had opened ends, and rejects if it never opens. */
  #serve(socket: WebSocket): Promise<void> {
    this.#socket = socket;
    const ended = Promise.withResolvers<void>();
    socket.on("error", ended.reject);
    socket.on("message", async (data) => {
      const message = toClient.safeParse(tryParseJson(String(data))).data;
      if (message)
        socket.send(JSON.stringify({ ticket: message.ticket, parts: await this.#exchanges.answer(message.call) }));
    });
    socket.once("open", () => {
      let missedPongs = 0;
      socket.on("pong", () => (missedPongs = 0));
      // A socket that a proxy has dropped in silence never closes by itself.
      const heartbeat = setInterval(() => {
        if (++missedPongs > MOST_MISSED_PONGS) return socket.terminate();
        socket.ping();
        socket.send("{}");
      }, HEARTBEAT_MS);
      socket.once("close", () => {
        clearInterval(heartbeat);
        ended.resolve();
      });
    });
    return ended.promise;
  }
}
