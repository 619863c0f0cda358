import http from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { hasBody } from "../core/http.ts";
import { type HttpRequest, NetworkError, type Transport } from "../core/io.ts";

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

/** On `node:http`, which costs half of what `fetch` does per call and knows whether a request got out. */
export class NodeTransport implements Transport {
  readonly #plain = new http.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS, maxFreeSockets: 1024 });
  readonly #secure = new https.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS, maxFreeSockets: 1024 });

  readonly fetch = (url: string, { method, headers, body, signal }: HttpRequest): Promise<Response> =>
    new Promise((resolve, reject) => {
      const [client, agent] = /^https:/i.test(url) ? [https, this.#secure] : [http, this.#plain];
      const request = client.request(url, {
        method,
        headers: { "user-agent": "tableread", ...headers },
        agent,
        signal,
      });
      let connected = false;
      request.once("socket", (socket) => {
        connected = !socket.connecting;
        if (!connected) socket.once(client === https ? "secureConnect" : "connect", () => (connected = true));
      });
      request.on("error", (error) =>
        reject(signal.aborted ? signal.reason : new NetworkError(causeOf(error), connected)),
      );
      request.once("response", (message) => {
        try {
          resolve(responseOf(message));
        } catch (error) {
          request.destroy(error as Error);
        }
      });
      request.end(body);
    });

  close(): void {
    this.#plain.destroy();
    this.#secure.destroy();
  }
}

function responseOf(message: http.IncomingMessage): Response {
  const status = message.statusCode ?? 500;
  const headers = Object.entries(message.headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  );
  if (!hasBody(status)) message.resume();
  return new Response(hasBody(status) ? Readable.toWeb(message) : null, { status, headers });
}
