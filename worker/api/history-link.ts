import { Hono } from "hono";
import * as z from "zod";
import { DEFAULT_PROJECT } from "../../core/run/request.ts";
import type { Host } from "../host.ts";
import { signedHistoryLink } from "../pages/signed-links.ts";
import { projectFor } from "../principal.ts";
import { readQuery } from "../validation.ts";
import { listQuery } from "./runs.ts";

export const historyLinkQuery = z.object({
  project: listQuery.shape.project,
  config: z.string().default("tableread.yaml"),
});

/** The route /v1/history-link. */
export function historyLinkRoutes({ settings }: Host): Hono {
  return new Hono().get("/", (context) => {
    const { project: named, config } = readQuery(historyLinkQuery, context.req.query());
    const project = projectFor(context.get("principal"), named) ?? DEFAULT_PROJECT;
    return context.json(signedHistoryLink(settings, new URL(context.req.url).origin, { project, config }));
  });
}
