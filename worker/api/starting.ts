// What a start and a retry have in common: their `Idempotency-Key` and their `Prefer: wait`.
import type { MiddlewareHandler } from "hono";
import type { Host, Remote } from "../host.ts";
import type { Principal } from "../principal.ts";
import type { RunObject } from "../run/object.ts";

const MAX_WAIT_MS = 15 * 60_000;

/** Answers a GET of another of the API's routes, for a caller who is known already. */
export type ReadRoute = (url: URL, principal: Principal) => Response | Promise<Response>;

/** Waits for the end of a run, for as long as `Prefer` asks. */
async function waitForEnd(run: Remote<RunObject>, prefer: string): Promise<boolean> {
  const seconds = /\bwait=(\d+)/.exec(prefer)?.[1];
  const deadline = Date.now() + Math.min(MAX_WAIT_MS, seconds ? Number(seconds) * 1000 : Infinity);
  while (Date.now() < deadline) if (await run.waitForEnd(deadline - Date.now())) return true;
  return false;
}

/**
 * Gives a request a key if it has none, and afterwards waits for the run at the response's `Location`, if it is asked
 * to. It waits outside the Run, so that the Run may restart meanwhile.
 */
export function starting(host: Host, read: ReadRoute): MiddlewareHandler {
  return async (context, next) => {
    const prefer = context.req.header("Prefer") ?? "";
    context.req.raw = new Request(context.req.raw);
    const { headers, url } = context.req.raw;
    headers.set("Idempotency-Key", headers.get("Idempotency-Key") || crypto.randomUUID());
    headers.delete("Prefer");
    await next();

    const location = context.res.headers.get("Location");
    if (!location || !/\bwait\b/.test(prefer)) return;
    await context.res.body?.cancel();
    // Otherwise Hono gives the next response this one's headers.
    context.res = undefined;
    const isOver = await waitForEnd(host.run(location.slice(location.lastIndexOf("/") + 1)), prefer);
    const answer = await read(new URL(isOver ? location : `${location}/summary`, url), context.get("principal"));
    const status = answer.ok && !isOver ? 202 : answer.status;
    context.res = new Response(answer.body, { status, headers: answer.headers });
    context.res.headers.set("Location", location);
  };
}
