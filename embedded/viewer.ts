import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { finished } from "node:stream";
import { createAdaptorServer, type Http2Bindings, type HttpBindings } from "@hono/node-server";
import { DEFAULT_PROJECT } from "../core/run/request.ts";
import { type HistoryScope, historyPath, type PageAccess, runPath } from "../worker/pages/access.ts";
import { problemPage } from "../worker/pages/responses.ts";
import { pageRoutes } from "../worker/pages/routes.ts";
import { EmbeddedEngine } from "./engine.ts";

const LOOPBACK = "127.0.0.1";
/** The accepted Host headers, against DNS rebinding. Any port is allowed, since one may be forwarded. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

export interface ViewerOptions {
  directory: string;
  project?: string;
  config: string;
  /** By default any that is free. */
  port?: number;
  report(error: unknown): void;
}

export interface Viewer {
  runUrl(runId: string): string;
  historyUrl: string;
  close(): void;
}

function openAccess(scope: HistoryScope): PageAccess {
  const pass = { runUrl: (id: string) => runPath(id), historyUrl: (suite?: string) => historyPath({ suite }) };
  return { toRun: async () => pass, toHistory: async () => ({ ...pass, ...scope }) };
}

/** Serves the pages of the runs in `directory` on loopback, and nothing of the API. */
export async function startViewer(options: ViewerOptions): Promise<Viewer> {
  const { directory, project = DEFAULT_PROJECT, config, port = 0, report } = options;
  const access = openAccess({ project, config });

  async function answer(request: Request, { outgoing }: HttpBindings | Http2Bindings): Promise<Response> {
    if (!OWN_HOST.test(request.headers.get("Host") ?? ""))
      return problemPage(403, `Open these pages at ${LOOPBACK} or localhost.`);
    // One engine a request, so that nothing stale is shown and no file stays open while others play or delete runs.
    const engine = new EmbeddedEngine(directory);
    try {
      return await pageRoutes({ ...engine.host, report }, access)
        .get("/", (context) => context.redirect(historyPath({})))
        .notFound(() => problemPage(404, "There is no such page."))
        .fetch(request);
    } finally {
      // A recording is still being read after its response is made.
      finished(outgoing, () => engine.close());
    }
  }

  const server = createAdaptorServer({ fetch: answer, overrideGlobalObjects: false }) as Server;
  await once(server.listen({ port, host: LOOPBACK }), "listening");
  const origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  return {
    runUrl: (runId) => origin + runPath(runId),
    historyUrl: origin + historyPath({}),
    close: () => server.close().closeAllConnections(),
  };
}
