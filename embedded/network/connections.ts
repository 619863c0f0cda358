import { setMaxListeners } from "node:events";
import { setImmediate as nextLoopTurn } from "node:timers/promises";
import type { Dispatcher } from "undici";
import buildConnector from "undici/lib/core/connect.js";
import Pool from "undici/lib/dispatcher/pool.js";
import decompress from "undici/lib/interceptor/decompress.js";
import { NetworkError } from "../../core/net/io.ts";
import { basicAuthorization, type Environment, type HttpProxy, proxyFor } from "./proxy.ts";

/**
 * The longest that a socket may be idle and still be written to. It is shorter than any common server's keep-alive.
 * undici checks it against the clock before each write, so it holds even when a stalled process has run no timers.
 */
const IDLE_SOCKET_MS = 1000;

const POOL_OPTIONS = {
  // With HTTP/2 or pipelining, undici may send a request again after a connection is lost.
  allowH2: false,
  pipelining: 1,
  keepAliveTimeout: IDLE_SOCKET_MS,
  keepAliveMaxTimeout: IDLE_SOCKET_MS,
  // Each request's own signal is its time limit.
  bodyTimeout: 0,
};

/** How long a proxy may take to open a tunnel. Aborting a request does not cancel that wait, so it needs a limit. */
const TUNNEL_TIMEOUT_MS = 10_000;

/** undici sets these itself, and rejects a request that has them. */
const MANAGED_HEADERS = /^(content-length|expect|keep-alive|transfer-encoding|upgrade)$/;

export interface ConnectionOptions {
  /** Where the proxy variables are read. By default, this process's environment. */
  env?: Environment;
  /** By default, connecting may take as long as the request's signal allows. */
  connectTimeoutMs?: number;
  /** Set when the connections are for WebSockets. */
  webSocket?: { maxPayloadSize: number };
}

/** How to send one request. */
export interface Route {
  dispatcher: Dispatcher;
  /** The request's address and headers, as undici takes them. */
  target: { origin: string; path: string; headers: Record<string, string> };
  proxy?: HttpProxy;
}

/** Holds a pool of connections for each origin, direct or through a proxy. All outbound traffic on Node uses one. */
export class Connections {
  readonly #options: ConnectionOptions;
  readonly #pools = new Map<string, Promise<Omit<Route, "target">>>();
  readonly #closed = new AbortController();

  constructor(options: ConnectionOptions) {
    this.#options = options;
    // Every open socket listens to it.
    setMaxListeners(0, this.#closed.signal);
  }

  async route(url: URL, headers: Record<string, string>): Promise<Route> {
    if (!/^https?:$/.test(url.protocol)) throw new NetworkError("only http and https URLs are fetched", false);
    if (this.#closed.signal.aborted) throw new NetworkError("Tableread has closed its connections", false);
    const { origin, pathname, search } = url;
    const pool = this.#pools.get(origin) ?? this.#open(origin, proxyFor(url, this.#options.env ?? process.env));
    this.#pools.set(origin, pool);
    return { ...(await pool), target: { origin, path: pathname + search, headers: headersFor(url, headers) } };
  }

  /** Destroys every socket, including those that are still connecting or have become WebSockets. */
  close(): void {
    for (const pool of this.#pools.values()) pool.then(({ dispatcher }) => dispatcher.destroy()).catch(() => {});
    this.#closed.abort();
  }

  async #open(origin: string, proxy: HttpProxy | undefined) {
    const { connectTimeoutMs = 0, webSocket } = this.#options;
    const socketOptions = { allowH2: false, timeout: connectTimeoutMs, signal: this.#closed.signal };
    const openPool = (address: string | URL, options: object, headersTimeout = 0) => {
      const { connect } = options as { connect: buildConnector.connector };
      return new Pool(address, { ...POOL_OPTIONS, headersTimeout, webSocket, connect: withStaleCheck(connect) });
    };
    const dispatcher = proxy
      ? new (await import("./undici-extras.ts")).ProxyAgent({
          uri: proxy.origin,
          token: proxy.authorization,
          // Plain HTTP is handed to the proxy as it is, since many proxies allow CONNECT only to port 443.
          proxyTunnel: webSocket !== undefined,
          proxyTls: socketOptions,
          requestTls: socketOptions,
          factory: openPool,
          clientFactory: (address, options) => openPool(address, options, TUNNEL_TIMEOUT_MS),
          webSocket,
        })
      : openPool(origin, { connect: buildConnector(socketOptions) });
    return { dispatcher: dispatcher.compose(decompress({ skipErrorResponses: false })), proxy };
  }
}

/** Adds the default user agent and the URL's credentials. A header that is given replaces either. */
function headersFor(url: URL, given: Record<string, string>): Record<string, string> {
  const authorization = basicAuthorization(url);
  const headers: Record<string, string> = { "user-agent": "tableread", ...(authorization && { authorization }) };
  for (const [name, value] of Object.entries(given)) {
    const lowerCase = name.toLowerCase();
    if (!MANAGED_HEADERS.test(lowerCase)) headers[lowerCase] = value;
  }
  return headers;
}

/**
 * Fails a new connection that the server has closed before its first request, which is then safe to retry.
 * This happens when the process stalls while connecting: undici checks only the sockets that it reuses.
 */
function withStaleCheck(connect: buildConnector.connector): buildConnector.connector {
  return (options, callback) => {
    const startedAt = performance.now();
    connect(options, async (error, socket) => {
      if (error) return callback(error, null);
      if (performance.now() - startedAt < IDLE_SOCKET_MS) return callback(null, socket);
      // The event loop reads from its sockets between these two.
      await nextLoopTurn();
      await nextLoopTurn();
      if (socket.readable && socket.readableLength === 0) return callback(null, socket);
      socket.destroy();
      callback(new Error("the connection was closed before the request was sent"), null);
    });
  };
}
