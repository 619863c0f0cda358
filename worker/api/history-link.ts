import { Hono } from "hono";
import * as z from "zod";
import type { Host } from "../host.ts";
import { signedHistoryLink } from "../pages/signed-links.ts";
import { projectFor } from "../principal.ts";
import { DEFAULT_PROJECT } from "../run/intake.ts";
import { listQuery, queryOf } from "./runs.ts";

export const historyLinkQuery = z.object({
  project: listQuery.shape.project,
  config: z.string().default("tableread.yaml"),
});

export function historyLinkRoutes({ settings }: Host): Hono {
  return new Hono().get("/", (context) => {
    const { project: named, config } = queryOf(historyLinkQuery, context);
    const project = projectFor(context.get("principal"), named) ?? DEFAULT_PROJECT;
    return context.json(signedHistoryLink(settings, new URL(context.req.url).origin, { project, config }));
  });
}
