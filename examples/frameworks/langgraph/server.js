import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { graph } from "./graph.js";

const app = new Hono().post("/chat", async (c) => {
  const { session_id, message } = await c.req.json();
  const input = { messages: [{ role: "user", content: message }] };
  const { messages } = await graph.invoke(input, { configurable: { thread_id: session_id } });
  return c.json({ reply: messages.at(-1).text });
});

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT ?? 4332) });
