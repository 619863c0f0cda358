import { serve } from "@hono/node-server";
import { MemorySession, run } from "@openai/agents";
import { Hono } from "hono";
import { triage } from "./agents.js";

const sessions = new Map();

const app = new Hono().post("/chat", async (c) => {
  const { session_id, message } = await c.req.json();
  if (!sessions.has(session_id)) sessions.set(session_id, new MemorySession());
  const result = await run(triage, message, { session: sessions.get(session_id) });
  return c.json({ reply: result.finalOutput });
});

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT ?? 4331) });
