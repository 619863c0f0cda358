import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Listening {
  /** The origin, with no slash at its end. */
  url: string;
  server: Server;
  close(): Promise<void>;
}

/** Serves `handler` on loopback. A handler that throws answers 500 with the error. */
export async function listen(
  handler: (request: IncomingMessage, response: ServerResponse) => unknown,
  port = 0,
): Promise<Listening> {
  // It keeps idle connections. On a busy machine, workerd can write to one just as Node's default of 5 s closes it.
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    try {
      await handler(request, response);
    } catch (error) {
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end(String(error));
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    server,
    close: () =>
      new Promise((closed) => {
        server.close(() => closed());
        server.closeAllConnections();
      }),
  };
}

export function readBody(request: IncomingMessage): Promise<string> {
  return text(request);
}

export async function readJson(request: IncomingMessage) {
  return JSON.parse(await readBody(request));
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

// Systems give out ports from 32768 up to any server that asks for port 0, so one from there could be taken before it is
// used. These are below that, and each test process has a block of its own.
const BLOCK_SIZE = 500;
const firstPort = 11_000 + (Number(process.env.VITEST_POOL_ID ?? process.pid) % 40) * BLOCK_SIZE;
let portsTried = randomInt(BLOCK_SIZE);

/** A loopback port on which nothing listens. */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < BLOCK_SIZE; tries++) {
    const port = firstPort + (portsTried++ % BLOCK_SIZE);
    const server = await listen(() => {}, port).catch(() => undefined);
    await server?.close();
    if (server) return port;
  }
  throw new Error(`No port from ${firstPort} on is free`);
}
