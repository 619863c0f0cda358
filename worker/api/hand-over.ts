import type { Context, MiddlewareHandler } from "hono";
import type { Host, Place } from "../host.ts";

/**
 * Has the rest of a route run in an object, on a host whose front Worker has little CPU time. Every route whose request
 * or response can be large needs this, after the check of who is asking.
 */
export function answeredIn(host: Pick<Host, "handOver">, placeOf: (context: Context) => Place): MiddlewareHandler {
  return async (context, next) => {
    const outcome = await host.handOver?.(placeOf(context), context.req.raw, context.get("principal"));
    if (outcome instanceof Response) return outcome;
    if (outcome) context.req.raw = outcome;
    return next();
  };
}

/** The place for a request that is about no one run. */
export const sharedObject = (): Place => ({ shared: "api" });
