import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { Hono } from "hono";
import { answerExport } from "../../core/net/otlp/export.ts";
import { EXPORT_PATHS, TRACES_PATH } from "../../core/net/traces-protocol.ts";
import { SpanInbox } from "../../core/play/traces/inbox.ts";

/** Receives OTLP on a loopback port. It needs no token, since it keeps only spans whose random trace id it expects. */
export async function startReceiver(port: number) {
  const inbox = new SpanInbox();
  const app = new Hono()
    .on("POST", EXPORT_PATHS, ({ req }) => answerExport(req.raw, (spans) => inbox.receive(spans)))
    .notFound((context) => context.json({ error: `Tableread receives only POST ${TRACES_PATH} here.` }, 404));
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  await once(server.listen({ port, host: "127.0.0.1" }), "listening");
  return {
    inbox,
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;
