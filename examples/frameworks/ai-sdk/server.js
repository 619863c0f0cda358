import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { POST } from "./route.js";

const app = new Hono().post("/api/chat", (c) => POST(c.req.raw));

serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT ?? 4333) });
