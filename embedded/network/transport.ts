import type { Agent, RequestOptions } from "node:http";
import { urlToHttpOptions } from "node:url";
import { type HttpRequest, type HttpResponse, NetworkError, type Transport } from "../../core/net/io.ts";
import { responseOf } from "./response.ts";

// An import would run each of the module's lazy getters, and load much that is never used.
const http = process.getBuiltinModule("node:http");

/** Shorter than any server's keep-alive, so that a turn is never sent down a socket that is being closed. */
const IDLE_SOCKET_MS = 1000;

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was closed",
  ENOTFOUND: "the host name does not resolve",
  EAI_AGAIN: "the host name does not resolve",
  ETIMEDOUT: "the connection timed out",
};

function causeOf(error: NodeJS.ErrnoException): string {
  const known = CAUSES[error.code ?? ""];
  return known ? `${known} (${error.code})` : error.message || String(error.code);
}

const KEEP_ALIVE = { keepAlive: true, timeout: IDLE_SOCKET_MS, maxFreeSockets: 1024 };
const KEPT_URLS = 100;

/** On `node:http`, which costs half of what `fetch` does per call and knows whether a request got out. */
export class NodeTransport implements Transport {
  readonly #plain = new http.Agent(KEEP_ALIVE);
  #secure: Agent | undefined;
  readonly #targets = new Map<string, RequestOptions>();

  readonly fetch = (url: string, { method, headers, body, signal }: HttpRequest): Promise<HttpResponse> =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const target = this.#targetOf(url);
      const request = http.request({ ...target, method, headers: { "user-agent": "tableread", ...headers } });
      // With no error of its own, which a socket on its way back to the pool would have no listener for.
      const abort = () => request.destroy();
      signal.addEventListener("abort", abort);
      let connected = false;
      request.on("close", () => signal.removeEventListener("abort", abort));
      request.on("socket", (socket) => {
        connected = !socket.connecting;
        if (!connected)
          socket.once(target.agent === this.#plain ? "connect" : "secureConnect", () => (connected = true));
      });
      request.on("error", (error) =>
        reject(signal.aborted ? signal.reason : new NetworkError(causeOf(error), connected)),
      );
      request.on("response", (message) => resolve(responseOf(message)));
      request.end(body);
    });

  close(): void {
    this.#plain.destroy();
    this.#secure?.destroy();
  }

  #targetOf(url: string): RequestOptions {
    const known = this.#targets.get(url);
    if (known) return known;
    const { protocol, hostname, port, path, auth } = urlToHttpOptions(new URL(url));
    // TLS is slow to load, and a run against local services never needs it.
    if (protocol === "https:") this.#secure ??= new (process.getBuiltinModule("node:https").Agent)(KEEP_ALIVE);
    const target = { protocol, hostname, port, path, auth, agent: protocol === "https:" ? this.#secure : this.#plain };
    if (this.#targets.size < KEPT_URLS) this.#targets.set(url, target);
    return target;
  }
}
