import type { MiddlewareHandler } from "hono";
import type { PageUrls } from "./access.ts";

const TITLES: Record<number, string> = {
  403: "This link does not open the page",
  404: "Not found",
  405: "Pages can only be read",
  410: "This link has expired",
};

/** Loaded on demand, since most requests are not for a page. */
export const loadRenderer = () => import("../../report/html/index.tsx");
/** The small part of it that an error needs. */
export const loadNotices = () => import("../../report/html/notice.tsx");

/** A page's URL holds its key, so it must reach no other site, cache or search engine. */
async function securityHeaders(): Promise<Record<string, string>> {
  return {
    "Content-Security-Policy": (await loadNotices()).CONTENT_SECURITY_POLICY,
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
  };
}

/** An error response as a page that says what went wrong. */
export function problemPage(status: number, message: string, urls?: PageUrls): Promise<Response> {
  return noticePage(status, TITLES[status] ?? "The page cannot be shown", message, urls);
}

/** A page with only a title and a message. */
export async function noticePage(status: number, title: string, message: string, urls?: PageUrls): Promise<Response> {
  const links = { history: urls?.historyUrl, navigation: urls?.navigation };
  const page = (await loadNotices()).renderProblemPage(title, message, links);
  const headers = { ...(await securityHeaders()), "Content-Type": "text/html; charset=UTF-8" };
  return new Response(page, { status, headers: status === 405 ? { ...headers, Allow: "GET, HEAD" } : headers });
}

/** Rejects every method but GET and HEAD, and gives every response the security headers. */
export const pageHeaders: MiddlewareHandler = async (context, next) => {
  if (!["GET", "HEAD"].includes(context.req.method)) return problemPage(405, "A link cannot change anything.");
  await next();
  // A page that an object made has them, and the front Worker need not load the renderer.
  if (context.res.headers.has("Content-Security-Policy")) return context.res;
  for (const [name, value] of Object.entries(await securityHeaders())) context.header(name, value);
  return context.res;
};
