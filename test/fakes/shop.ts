import type { IncomingMessage, ServerResponse } from "node:http";
import { listen, readBody, sendJson } from "../support/server.ts";

type TakeOver = (request: IncomingMessage, response: ServerResponse) => unknown;

const CLAIMS = ["Refunded.", "That is refunded now.", "I have refunded it."];

/**
 * An agent with a database of one order for each conversation. It answers at /chat, and says that it refunded the order
 * whether or not `writes` lets it. /orders/ID takes PUT, GET and DELETE, with `token` if there is one. `instead` may
 * take a request over by returning true.
 */
export async function startShop({ writes = true, token = "", instead = (() => false) as TakeOver } = {}) {
  const orders = new Map<string, object>();
  const seen: { call: string; headers: IncomingMessage["headers"]; body: string }[] = [];
  const { url, close } = await listen(async (request, response) => {
    const body = await readBody(request);
    seen.push({ call: `${request.method} ${request.url}`, headers: request.headers, body });
    if (await instead(request, response)) return;
    if (request.url === "/chat") {
      const { conversation_id: id, message } = JSON.parse(body);
      if (!/refund/i.test(message)) return sendJson(response, 200, { reply: "Are you sure?" });
      if (writes) orders.set(id, { ...orders.get(id), status: "refunded" });
      return sendJson(response, 200, { reply: CLAIMS[seen.length % CLAIMS.length] });
    }
    if (token && request.headers.authorization !== `Bearer ${token}`) return sendJson(response, 401, { error: "who?" });
    const [, id] = /^\/orders\/([^/?]+)/.exec(request.url ?? "") ?? [];
    if (id && request.method === "PUT") orders.set(id, JSON.parse(body));
    if (!id || !orders.has(id)) return sendJson(response, 404, { error: "no such order" });
    sendJson(response, 200, orders.get(id));
    if (request.method === "DELETE") orders.delete(id);
  });
  /** Each request as its method and the first part of its path. */
  const calls = () => seen.map(({ call }) => call.match(/^\w+ \/\w*/)?.[0]);
  return { url, chat: `${url}/chat`, orders, seen, calls, close };
}
