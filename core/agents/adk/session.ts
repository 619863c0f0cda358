import * as z from "zod";
import type { JsonObject } from "../../util/json.ts";
import { chooseAgent } from "../frameworks/agent-name.ts";
import type { ToolCall } from "../frameworks/reply-collector.ts";
import type { FrameworkServer } from "../frameworks/server.ts";

/** A session on the server, and what it has paused on. It is stored as the agent's `memory`. */
export interface Session {
  address: { appName: string; userId: string; sessionId: string };
  /** ADK's own calls that the caller's next step answers. */
  questions: ToolCall[];
  waiting: ToolCall[];
  /** The ids of the waiting calls that the client is to answer. */
  longRunning: string[];
}

/** Creates a session that holds `state`. The app's name is checked first, since the server creates one for any name. */
export async function createSession(
  server: FrameworkServer,
  app: string | undefined,
  userId: string,
  state: JsonObject,
): Promise<Session> {
  const appName = chooseAgent(app, await server.json({ path: "/list-apps" }, z.array(z.string())), server.who);
  const path = `/apps/${encodeURIComponent(appName)}/users/${encodeURIComponent(userId)}/sessions`;
  const { id } = await server.json({ path, body: { state } }, z.object({ id: z.string() }));
  return { address: { appName, userId, sessionId: id }, questions: [], waiting: [], longRunning: [] };
}
