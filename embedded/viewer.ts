import { existsSync } from "node:fs";
import type { Server } from "node:http";
import { join } from "node:path";
import { finished } from "node:stream";
import { createAdaptorServer, type HttpBindings, type WebSocketServerLike } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { DEFAULT_PROJECT } from "../core/run/request.ts";
import { historyPath, type PageAccess, type PageUrls, runPath } from "../worker/pages/access.ts";
import { loadNotices, pageHeaders, problemPage } from "../worker/pages/responses.ts";
import { pageRoutes } from "../worker/pages/routes.ts";
import { EmbeddedEngine } from "./engine.ts";
import { listenOnLoopback } from "./network/listen.ts";

/** The accepted Host headers, against DNS rebinding. Any port is allowed, since one may be forwarded. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

export interface ViewerOptions {
  directory: string;
  project?: string;
  config: string;
  /** By default any that is free. */
  port?: number;
  /** Further routes, for any method. They are tried after the check of the Host header, and before the pages. */
  routes?: Hono;
  /** Takes the WebSockets that `routes` accept. */
  sockets?: WebSocketServerLike;
  /** Further links for the top bar of every page. */
  navigation?: PageUrls["navigation"];
  report(error: unknown): void;
}

export interface Viewer {
  origin: string;
  runUrl(runId: string): string;
  historyUrl: string;
  close(): void;
}

/** Serves the pages of the runs in `directory` on loopback, and nothing of the API. */
export async function startViewer(options: ViewerOptions): Promise<Viewer> {
  const { directory, project = DEFAULT_PROJECT, config, port = 0, routes = new Hono(), navigation, report } = options;
  const urls: PageUrls = { runUrl: (id) => runPath(id), historyUrl: (query = {}) => historyPath(query), navigation };
  const access: PageAccess = { toRun: async () => urls, toHistory: async () => ({ ...urls, project, config }) };
  const notFound = () => problemPage(404, "There is no such page.", urls);

  // Opening an engine would create the folder.
  const beforeFirstRun = new Hono()
    .use("/history", pageHeaders)
    .get("/history", async (context) =>
      context.html((await loadNotices()).renderEmptyHistoryPage(config, { history: urls.historyUrl, navigation })),
    )
    .notFound(notFound);

  async function answerWithPage({ req, env }: Context<{ Bindings: HttpBindings }>): Promise<Response> {
    // A WebSocket's handshake has no response to write to.
    if (!env.outgoing) return notFound();
    if (!existsSync(join(directory, "projects"))) return beforeFirstRun.fetch(req.raw);
    // One engine a request, so that nothing stale is shown and no file stays open while others play or delete runs.
    const engine = new EmbeddedEngine(directory);
    try {
      return await pageRoutes({ ...engine.host, report }, access)
        .notFound(notFound)
        .fetch(req.raw);
    } finally {
      // A recording is still being read after its response is made.
      finished(env.outgoing, () => engine.close());
    }
  }

  const app = new Hono<{ Bindings: HttpBindings }>()
    .use(async (context, next) =>
      OWN_HOST.test(context.req.header("Host") ?? "")
        ? next()
        : problemPage(403, "Open these pages at 127.0.0.1 or localhost."),
    )
    .route("/", routes)
    .get("/", (context) => context.redirect(historyPath({})))
    .all("*", answerWithPage);

  const websocket = options.sockets && { server: options.sockets };
  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false, websocket }) as Server;
  const origin = await listenOnLoopback(server, port);
  return {
    origin,
    runUrl: (runId) => origin + runPath(runId),
    historyUrl: origin + historyPath({}),
    close: () => server.close().closeAllConnections(),
  };
}
