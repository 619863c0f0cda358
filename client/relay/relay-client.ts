import { setTimeout as sleep } from "node:timers/promises";
import { CallManager } from "../../core/agents/calls/call-manager.ts";
import { withClientOrigin } from "../../core/net/client-origin.ts";
import type { Transport } from "../../core/net/io.ts";
import { CLIENT_HEADER, HEARTBEAT_MS, toClient } from "../../core/net/relay-protocol.ts";
import { tryParseJson } from "../../core/util/json.ts";
import { NodeTransport } from "../../embedded/network/transport.ts";
import { type NodeWebSocket, nodeConnect, openWebSocket } from "../../embedded/network/websocket.ts";
import type { Endpoint } from "../api.ts";
import { RelayedRequests } from "./relayed-requests.ts";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 3000;
const HANDSHAKE_TIMEOUT_MS = 10_000;
const MAX_MESSAGE_BYTES = 100 * 2 ** 20;
const MAX_MISSED_PONGS = 3;

export interface RelayOptions {
  runId: string;
  /** The secret that the start request named, so that no one else can take this run's traffic. */
  client: string;
  origins: Set<string>;
  /** Answers for what runs inside this client, such as the model gateway. */
  services?: Transport;
}

/**
 * The client's end of a run's relay: it makes the requests and calls that the Worker cannot make itself.
 * It reconnects until it is closed. The Run decides when to give up on it.
 */
export class RelayClient {
  readonly #transport = new NodeTransport();
  readonly #calls = new CallManager(this.#transport, nodeConnect);
  readonly #requests: RelayedRequests;
  readonly #closed = new AbortController();
  #connection: NodeWebSocket | undefined;

  constructor(endpoint: Endpoint, options: RelayOptions) {
    this.#requests = new RelayedRequests(options.origins, withClientOrigin(this.#calls, options.services));
    void this.#keepConnected(endpoint, options);
  }

  close(): void {
    this.#closed.abort();
    this.#connection?.terminate();
    this.#requests.close();
    this.#calls.hangUpAll();
    this.#transport.close();
  }

  async #keepConnected(endpoint: Endpoint, { runId, client }: RelayOptions): Promise<void> {
    const { signal } = this.#closed;
    const url = `${endpoint.url.replace(/^http/i, "ws")}/v1/test-runs/${runId}/relay`;
    for (let wait = FIRST_WAIT_MS; !signal.aborted; ) {
      try {
        const headers = { Authorization: `Bearer ${await endpoint.token()}`, [CLIENT_HEADER]: client };
        const handshake = AbortSignal.any([signal, AbortSignal.timeout(HANDSHAKE_TIMEOUT_MS)]);
        await this.#serve(await openWebSocket(url, headers, handshake, MAX_MESSAGE_BYTES));
        wait = FIRST_WAIT_MS;
      } catch {
        wait = Math.min(LONGEST_WAIT_MS, wait * 2);
      }
      await sleep(wait, undefined, { signal }).catch(() => {});
    }
  }

  /** Answers the Worker's calls until the connection ends. */
  async #serve(connection: NodeWebSocket): Promise<void> {
    if (this.#closed.signal.aborted) return connection.terminate();
    this.#connection = connection;
    const { socket } = connection;
    const ended = Promise.withResolvers<void>();
    socket.listen({
      onFrame: async (frame) => {
        const message = toClient.safeParse(tryParseJson(frame)).data;
        if (!message) return;
        socket.send(JSON.stringify({ ticket: message.ticket, parts: await this.#requests.answer(message.call) }));
      },
      onClose: () => ended.resolve(),
    });
    socket.send(JSON.stringify({ takesText: true }));
    const heartbeat = startHeartbeat(connection);
    await ended.promise;
    clearInterval(heartbeat);
  }
}

/** Tells the Worker that the client is alive, and drops a connection that has gone silent, as a proxy may leave one. */
function startHeartbeat(connection: NodeWebSocket): NodeJS.Timeout {
  let missedPongs = 0;
  let bytesRead = 0;
  return setInterval(() => {
    if (connection.bytesRead() > bytesRead) missedPongs = 0;
    bytesRead = connection.bytesRead();
    if (++missedPongs > MAX_MISSED_PONGS) return connection.terminate();
    connection.ping();
    connection.socket.send("{}");
  }, HEARTBEAT_MS);
}
