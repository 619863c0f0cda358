import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";

/** Every trial of a run may connect in the same moment. */
const BACKLOG = 4096;

/** Listens on loopback only, on any free port unless one is given, and returns the origin. */
export async function listenOnLoopback(server: Server, port = 0): Promise<string> {
  // An HTTP server keeps idle connections, so that an agent never writes to one that is just being closed.
  if ("keepAliveTimeout" in server) server.keepAliveTimeout = 0;
  await once(server.listen({ port, host: "127.0.0.1", backlog: BACKLOG }), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
