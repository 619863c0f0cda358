import type { Server } from "node:http";
import { createAdaptorServer } from "@hono/node-server";
import { Hono } from "hono";
import { answerExport } from "../../core/net/otlp/export.ts";
import { EXPORT_PATHS, TRACES_PATH } from "../../core/net/traces-protocol.ts";
import { SpanInbox } from "../../core/play/traces/inbox.ts";
import { listenOnLoopback } from "../../embedded/network/listen.ts";

/** Receives OTLP on a loopback port. It needs no token, since it keeps only spans whose random trace id it expects. */
export async function startReceiver(port: number) {
  const inbox = new SpanInbox();
  const app = new Hono()
    .on("POST", EXPORT_PATHS, ({ req }) => answerExport(req.raw, (spans) => inbox.receive(spans)))
    .notFound((context) => context.json({ error: `Tableread receives only POST ${TRACES_PATH} here.` }, 404));
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false }) as Server;
  return {
    inbox,
    origin: await listenOnLoopback(server, port),
    close: () => server.close().closeAllConnections(),
  };
}

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;
