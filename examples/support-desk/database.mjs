// The shop's customer database, as a small REST service that keeps its rows in memory.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const customers = new Map();

async function answer(request) {
  const [, table, id = randomUUID()] = request.url.split("/");
  if (table === "health") return {};
  if (table !== "customers") return undefined;
  if (request.method === "POST") customers.set(id, { id, ...(await json(request)) });
  const customer = customers.get(id);
  if (customer && request.method === "PATCH") Object.assign(customer, await json(request));
  if (request.method === "DELETE") customers.delete(id);
  return customer;
}

createServer(async (request, response) => {
  const body = await answer(request);
  response.writeHead(body ? 200 : 404, { "content-type": "application/json" });
  response.end(JSON.stringify(body ?? { error: "not found" }));
}).listen(process.env.PORT ?? 4107, "127.0.0.1");
