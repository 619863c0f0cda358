import { Hono, type MiddlewareHandler } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";
import { EXPORT_PATHS } from "../../core/net/traces-protocol.ts";
import type { Host } from "../host.ts";
import { HttpError } from "../http-error.ts";
import { bearerToken } from "./auth.ts";
import { answeredIn } from "./hand-over.ts";

/** The route to which deployed agents export their spans. It has a token of its own, which allows nothing else. */
export function traceRoutes(host: Host): Hono {
  const { tracesToken, apiToken } = host.settings;
  const accepted = [tracesToken, apiToken].flatMap((token) => token || []);
  const requireToken: MiddlewareHandler = async (context, next) => {
    if (accepted.length === 0)
      throw new HttpError(401, "This Worker has no TABLEREAD_TRACES_TOKEN, so it refuses every export.");
    const sent = bearerToken(context) ?? "";
    const matches = await Promise.all(accepted.map((token) => timingSafeEqual(sent, token)));
    if (!matches.includes(true))
      throw new HttpError(401, "Send the Worker's TABLEREAD_TRACES_TOKEN as `Authorization: Bearer …`.");
    await next();
  };
  const inObject = answeredIn(host, () => ({ shared: "traces" }));
  return new Hono().on("POST", EXPORT_PATHS, requireToken, inObject, async (context) =>
    (await import("../runner/traces/route-export.ts")).routeExport(context.req.raw, host),
  );
}
