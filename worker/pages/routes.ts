import { type Context, Hono } from "hono";
import { trialUrl } from "../../core/types/links.ts";
import type { Links } from "../../report/html/index.tsx";
import { answeredIn, sharedObject } from "../api/hand-over.ts";
import type { Host } from "../host.ts";
import { HttpError, isHttpError } from "../http-error.ts";
import { checkedRunId } from "../run/id.ts";
import type { HistoryScope, PageAccess, PageUrls } from "./access.ts";
import { loadHistory } from "./history.ts";
import { RECORDING_ROUTE, serveRecording } from "./recording.ts";
import { loadNotices, loadRenderer, pageHeaders, problemPage } from "./responses.ts";

declare module "hono" {
  interface ContextVariableMap {
    pageUrls: PageUrls;
    history: PageUrls & HistoryScope;
  }
}

/** The pattern of a scenario's or a trial's number in a path. */
const POSITION = "{[1-9][0-9]{0,8}}";

function linksOf({ runUrl, historyUrl, navigation }: PageUrls): Links {
  return {
    run: runUrl,
    trial: (runId, scenario, trial) => trialUrl(runUrl(runId), scenario, trial),
    history: historyUrl,
    navigation,
  };
}

/** The routes of the pages for a browser. None of them changes a run. */
export function pageRoutes(host: Host, access: PageAccess): Hono {
  const routes = new Hono();
  const runOf = (context: Context) => host.run(checkedRunId(context.req.param("id")));

  routes.use("/history", pageHeaders);
  routes.use("/runs/*", pageHeaders);
  // Before every route of a run, so that a new one is guarded too.
  routes.use("/runs/:id/*", async (context, next) => {
    context.set("pageUrls", await access.toRun(context, context.req.param("id")));
    await next();
  });
  routes.use(
    "/runs/:id/*",
    answeredIn(host, (context) => ({ run: checkedRunId(context.req.param("id")) })),
  );
  routes.use("/history", async (context, next) => {
    context.set("history", await access.toHistory(context));
    await next();
  });

  routes.get("/runs/:id", async (context) => {
    const run = runOf(context);
    const summary = await run.summary();
    const { scenarios, progress } = await run.brief();
    const options = { links: linksOf(context.get("pageUrls")), progress };
    return context.html((await loadRenderer()).renderRunPage({ ...summary, failures: [], scenarios }, options));
  });

  routes.get(`/runs/:id/scenarios/:scenario${POSITION}/trials/:trial${POSITION}`, async (context) => {
    const run = runOf(context);
    const place = {
      scenario: Number(context.req.param("scenario")) - 1,
      trial: Number(context.req.param("trial")) - 1,
    };
    const summary = await run.summary();
    const { scenario, trial, ...around } = await run.trialAt(summary, place.scenario, place.trial);
    const options = { links: linksOf(context.get("pageUrls")), ...place, ...around };
    return context.html((await loadRenderer()).renderTrialPage(summary, scenario, trial, options));
  });

  routes.get(`/runs${RECORDING_ROUTE}`, (context) => serveRecording(host, context));

  routes.get("/history", answeredIn(host, sharedObject), async (context) => {
    const granted = context.get("history");
    const found = await loadHistory(host, granted, context.req.query());
    const links = linksOf(granted);
    if (!found) return context.html((await loadNotices()).renderEmptyHistoryPage(granted.config, links));
    return context.html((await loadRenderer()).renderHistoryPage(found.runs, { ...found, links }));
  });

  routes.all("/runs/*", () => {
    throw new HttpError(404, "There is no such page.");
  });
  routes.onError((error, context) => {
    const urls: PageUrls | undefined = context.get("pageUrls") ?? context.get("history");
    if (isHttpError(error)) return problemPage(error.status, error.message, urls);
    host.report(error);
    return problemPage(500, "Tableread could not make this page. Its log has the cause.", urls);
  });
  return routes;
}
