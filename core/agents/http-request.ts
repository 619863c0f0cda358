import type { JsonObject } from "../json.ts";
import type { Exchange } from "./agent-type.ts";

/** The fields that are posted for a turn. Each is always present, so that an agent need not test for it. */
export function postedFields(exchange: Exchange): JsonObject {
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
    tools_url: null,
    mcp_url: null,
  };
}

function chatMessages({ history, transcript }: Exchange): JsonObject[] {
  return [...history, ...transcript].flatMap((entry) => {
    if (entry.role === "caller") return [{ role: "user", content: entry.text }];
    return entry.role === "agent" && entry.text !== "" ? [{ role: "assistant", content: entry.text }] : [];
  });
}
