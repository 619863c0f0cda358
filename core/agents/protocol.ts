import type * as z from "zod";
import { Fault } from "../types/fault.ts";
import { type Json, type JsonObject, tryParseJson } from "../util/json.ts";
import { callFields } from "../voice/cues.ts";
import type { Exchange } from "./agent-type.ts";

/** What AG-UI and A2A have no field for, under the names that an `http` agent gets. */
export function circumstances(exchange: Exchange): JsonObject {
  return {
    conversation_id: exchange.conversationId,
    turn: exchange.turn,
    variables: exchange.variables,
    channel: exchange.channel,
    now: exchange.now,
    caller_id: exchange.callerId ?? null,
    tools_url: exchange.toolsUrl ?? null,
    mcp_url: exchange.mcpUrl ?? null,
    ...(exchange.channel === "voice" && callFields(exchange.message)),
  };
}

/** Parses what an agent sent, or blames it, naming the field. `what` is such as "an AG-UI event". */
export function expectShape<T>(schema: z.ZodType<T>, value: Json, who: string, what: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  const cause = [issue?.path.join("."), issue?.message].filter(Boolean).join(": ");
  const advice = "Check its `type` and `url`.";
  throw new Fault("agent", `${who} did not send ${what} (${cause}). ${advice} It sent: ${JSON.stringify(value)}`);
}

export function eventJson(data: string, who: string): Json {
  const value = tryParseJson(data);
  if (value !== undefined) return value;
  throw new Fault("agent", `${who} sent an event that is not JSON. Check its \`type\` and \`url\`. It sent: ${data}`);
}
