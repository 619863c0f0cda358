import { type Context, Hono } from "hono";
import { trialUrl } from "../../core/types/links.ts";
import type { Links } from "../../report/html/links.ts";
import type { Host } from "../host.ts";
import { HttpError, isHttpError } from "../http-error.ts";
import { checkedRunId } from "../run/run-id.ts";
import type { PageAccess, Pass } from "./access.ts";
import { historyOf } from "./history.ts";
import { RECORDING_ROUTE, serveRecording } from "./recording.ts";
import { pageHeaders, problemPage, renderer } from "./responses.ts";

declare module "hono" {
  interface ContextVariableMap {
    pass: Pass;
  }
}

const POSITION = "{[1-9][0-9]{0,8}}";

function linksOf({ runUrl, historyUrl }: Pass): Links {
  return {
    run: runUrl,
    trial: (runId, scenario, trial) => trialUrl(runUrl(runId), scenario, trial),
    history: historyUrl,
  };
}

/** What a browser reads. Nothing here changes a run. */
export function pageRoutes(host: Host, access: PageAccess): Hono {
  const routes = new Hono();
  const runOf = (context: Context) => host.run(checkedRunId(context.req.param("id")));

  routes.use("/history", pageHeaders);
  routes.use("/runs/*", pageHeaders);
  // Before every route of a run, so that a new one is guarded too.
  routes.use("/runs/:id/*", async (context, next) => {
    context.set("pass", await access.toRun(context, context.req.param("id")));
    await next();
  });

  routes.get("/runs/:id", async (context) => {
    const run = runOf(context);
    const summary = await run.summary();
    const { scenarios, progress } = await run.overview();
    const options = { links: linksOf(context.get("pass")), faults: await run.faults(), progress };
    return context.html((await renderer()).renderRunPage(summary, scenarios, options));
  });

  routes.get(`/runs/:id/scenarios/:scenario${POSITION}/trials/:trial${POSITION}`, async (context) => {
    const run = runOf(context);
    const place = {
      scenario: Number(context.req.param("scenario")) - 1,
      trial: Number(context.req.param("trial")) - 1,
    };
    const { scenario, trial, statuses } = await run.trialAt(place.scenario, place.trial);
    const options = { links: linksOf(context.get("pass")), ...place, statuses };
    return context.html((await renderer()).renderTrialPage(await run.summary(), scenario, trial, options));
  });

  routes.get(`/runs${RECORDING_ROUTE}`, (context) => serveRecording(host, context));

  routes.get("/history", async (context) => {
    const pass = await access.toHistory(context);
    const { runs, suites, suite } = await historyOf(host, pass, context.req.query("suite"));
    return context.html((await renderer()).renderHistoryPage(runs, { links: linksOf(pass), suites, suite }));
  });

  routes.all("/runs/*", () => {
    throw new HttpError(404, "There is no such page.");
  });
  routes.onError((error) => {
    if (isHttpError(error)) return problemPage(error.status, error.message);
    host.report(error);
    return problemPage(500, "Tableread could not make this page. Its log has the cause.");
  });
  return routes;
}
