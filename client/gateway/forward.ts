// Plain proxying: what the gateway does with a request that it does not read.
import { once } from "node:events";
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { Connections } from "../../embedded/network/connections.ts";

/** Headers that describe one connection, or an encoding that the gateway undoes. */
const HOP_HEADERS =
  /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|host|content-length|accept-encoding)$/;

/** A request of the agent's, with the URL that it was meant for. */
export interface AgentRequest {
  url: URL;
  method: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** Aborts when the agent hangs up. */
  signal: AbortSignal;
}

export function forwardedHeaders(headers: IncomingHttpHeaders): Record<string, string> {
  const entries = Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name));
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

export function writeHead(to: ServerResponse, { status, headers }: Response): void {
  to.writeHead(status, [...headers].filter(([name]) => !HOP_HEADERS.test(name)).flat());
}

/** Writes, and waits if the agent reads more slowly than the provider sends. */
export async function write(to: ServerResponse, chunk: string | Uint8Array, signal: AbortSignal): Promise<void> {
  if (!to.write(chunk)) await once(to, "drain", { signal });
}

export async function passOn(response: Response, to: ServerResponse, signal: AbortSignal): Promise<void> {
  writeHead(to, response);
  to.flushHeaders();
  for await (const chunk of response.body ?? []) await write(to, chunk, signal);
  to.end();
}

/** Answers with an error of the gateway's own, in a form that every SDK reads. Once an answer has begun, it hangs up. */
export function sendError(to: ServerResponse, status: number, message: string): void {
  if (to.headersSent) return void to.destroy();
  const error = { type: "gateway_error", code: status, message: `Tableread's gateway: ${message}` };
  to.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
}

/** Connects a WebSocket through to the provider, without reading it. */
export async function tunnel(request: IncomingMessage, agent: Duplex, head: Buffer, url: URL): Promise<void> {
  const connections = new Connections({ webSocket: { maxPayloadSize: 0 } });
  agent.on("close", () => connections.close());
  const { dispatcher, target } = await connections.route(url, forwardedHeaders(request.headers));
  dispatcher.dispatch(
    { ...target, method: "GET", upgrade: request.headers.upgrade },
    {
      onRequestStart() {},
      onRequestUpgrade(_, status, headers, provider) {
        const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
        agent.write(`HTTP/1.1 ${status} Switching Protocols\r\n${lines.join("")}\r\n`);
        provider.on("error", () => agent.destroy()).write(head);
        agent.pipe(provider).pipe(agent);
      },
      onResponseError: () => refuseUpgrade(agent, "502 Bad Gateway"),
    },
  );
}

export function refuseUpgrade(agent: Duplex, status: string): void {
  agent.end(`HTTP/1.1 ${status}\r\nconnection: close\r\n\r\n`);
}
