import type { Context, MiddlewareHandler } from "hono";
import { answeredIn, sharedObject } from "../api/hand-over.ts";
import type { Host } from "../host.ts";
import { noticePage, problemPage } from "./responses.ts";

const HOW_TO_GET_IN = "Open a run by the link in its pull request or check, or get a link with `tableread view`.";

/** A browser that is sent to an address asks for HTML by name, and has no token. */
function isBrowser({ req }: Context): boolean {
  const wantsPage = ["GET", "HEAD"].includes(req.method) && req.header("Accept")?.includes("text/html") === true;
  return wantsPage && req.header("Authorization") === undefined && !req.path.startsWith("/v1/");
}

/** Gives a browser a page at the root and at any unknown address. Every other request goes on to the API. */
export function lostBrowser(host: Host): MiddlewareHandler {
  const inObject = answeredIn(host, sharedObject);
  return async (context, next) => {
    if (!isBrowser(context)) return next();
    const handedOver = await inObject(context, async () => {});
    if (handedOver) return handedOver;
    return context.req.path === "/"
      ? noticePage(200, "This is a Tableread Worker", `It plays conversations with agents. ${HOW_TO_GET_IN}`)
      : problemPage(404, `There is no such page. ${HOW_TO_GET_IN}`);
  };
}
