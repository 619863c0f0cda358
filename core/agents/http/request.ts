import type { Json, JsonObject } from "../../util/json.ts";
import { fillRequest } from "../../util/templates.ts";
import { callFields, wordsOfEntry } from "../../voice/cues.ts";
import type { Exchange } from "../agent-type.ts";

/** The posted fields that only a turn has, as opposed to its whole conversation. */
export const TURN_FIELDS = [
  "turn",
  "message",
  "messages",
  "input",
  "attachments",
  "tools_url",
  "mcp_url",
  ...Object.keys(callFields(null)),
];

/** The fields that are posted for a turn. Each is always present, so that an agent need not test for it. */
function postedFields(exchange: Exchange): JsonObject {
  const { message } = exchange;
  return {
    conversation_id: exchange.conversationId,
    turn: exchange.turn,
    message: message?.text ?? null,
    messages: chatMessages(exchange),
    variables: exchange.variables,
    channel: exchange.channel,
    now: exchange.now,
    caller_id: exchange.callerId ?? null,
    input: message?.input ?? null,
    attachments: message?.attachments?.map((attachment) => ({ ...attachment })) ?? [],
    tools_url: exchange.toolsUrl ?? null,
    mcp_url: exchange.mcpUrl ?? null,
  };
}

export function requestBody(template: Json | undefined, exchange: Exchange): Json {
  const posted = postedFields(exchange);
  const ofCall = callFields(exchange.message);
  if (template === undefined) return exchange.channel === "voice" ? { ...posted, ...ofCall } : posted;
  return fillRequest(template, { ...exchange.scope, values: { ...ofCall, ...exchange.scope?.values, ...posted } });
}

function chatMessages({ history, transcript }: Exchange): JsonObject[] {
  return [...history, ...transcript].flatMap((entry) => {
    if (entry.role === "caller") return [{ role: "user", content: wordsOfEntry(entry) }];
    return entry.role === "agent" && entry.text !== "" ? [{ role: "assistant", content: entry.text }] : [];
  });
}
