import { Hono } from "hono";
import type { Host } from "../host.ts";
import { isHttpError } from "../http-error.ts";
import { lostBrowser } from "../pages/lost-browser.ts";
import { pageRoutes } from "../pages/routes.ts";
import { signedAccess } from "../pages/signed-links.ts";
import { authentication } from "./auth.ts";
import { answeredIn, sharedObject } from "./hand-over.ts";
import { historyLinkRoutes } from "./history-link.ts";
import { runRoutes } from "./runs.ts";
import { toolRoutes } from "./tools.ts";
import { traceRoutes } from "./traces.ts";
import { verificationRoutes } from "./verifications.ts";

/** The HTTP API and the pages, as both hosts serve them. */
export function createApp(host: Host): Hono {
  const app = new Hono();
  app.get("/health", (context) => context.json({ ok: true }));
  app.get("/openapi.json", answeredIn(host, sharedObject), async (context) =>
    context.json((await import("./openapi.ts")).openApiDocument()),
  );
  app.route("/", toolRoutes(host));
  app.route("/", traceRoutes(host));
  if (!host.settings.servesNoPages)
    app.route("/", pageRoutes(host, signedAccess(host.settings))).use(lostBrowser(host));

  app.use(authentication(host.settings));
  app.route(
    "/v1/test-runs",
    runRoutes(host, (url, principal) => app.fetch(new Request(url), { principal })),
  );
  app.route("/v1/verifications", verificationRoutes(host));
  app.route("/v1/history-link", historyLinkRoutes(host));

  app.notFound((context) => context.json({ error: "There is no such route. See /openapi.json." }, 404));
  app.onError((error, context) => {
    if (!isHttpError(error)) {
      host.report(error);
      return context.json({ error: "The Worker failed. Its log has the cause." }, 500);
    }
    if (error.status === 401) context.header("WWW-Authenticate", "Bearer");
    if (error.retryAfterSeconds) context.header("Retry-After", String(error.retryAfterSeconds));
    return context.json({ error: error.message, diagnostics: error.diagnostics }, error.status);
  });
  return app;
}
