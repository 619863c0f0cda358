import { isSpeechPart, speechIn } from "../llm/apis/chat-message.ts";
import type { Json, JsonObject } from "../util/json.ts";
import { splitThinking } from "../util/thinking.ts";
import { voiceFields } from "../voice/cues.ts";
import { textBeforeInterruption } from "../voice/interruption.ts";
import type { AgentInput } from "./agent-type.ts";

/**
 * The facts about a turn that a protocol such as AG-UI or A2A has no fields for, to be sent as its metadata. They have
 * the same names as in the request that an `http` agent gets.
 */
export function contextFields(input: AgentInput): JsonObject {
  return {
    conversation_id: input.conversationId,
    turn: input.turn,
    variables: input.variables,
    channel: input.channel,
    now: input.now,
    caller_id: input.callerId ?? null,
    tools_url: input.toolsUrl ?? null,
    mcp_url: input.mcpUrl ?? null,
    ...(input.channel === "voice" && voiceFields(input.message)),
  };
}

/**
 * If the caller interrupted the last reply, truncates that reply to what the caller heard. Its tool calls stay, because
 * they did happen. `items` is the conversation in the format of a model API or of AG-UI.
 */
export function truncateInterruptedReply(
  items: JsonObject[],
  { message, answeredCalls, transcript, turn }: AgentInput,
): JsonObject[] {
  const heard = message?.interrupts && !answeredCalls && textBeforeInterruption(transcript, turn - 1);
  if (!heard) return items;
  const start = items.findLastIndex((item) => item.role === "user") + 1;
  const kept = items.slice(0, start);
  for (const item of items.slice(start)) {
    const text = isAssistantText(item) ? (heard.shift() ?? "") : undefined;
    if (text === undefined) kept.push(item);
    else if (text !== "" || item.tool_calls || item.toolCalls) kept.push(withText(item, text));
    // The Responses API rejects a reasoning item whose message is missing.
    else while (kept.at(-1)?.type === "reasoning") kept.pop();
  }
  return kept;
}

function isAssistantText({ role, content }: JsonObject): boolean {
  return role === "assistant" && (Array.isArray(content) ? content : [content]).some(hasText);
}

function hasText(part: Json | undefined): boolean {
  return splitThinking(speechIn(part)).speech.trim() !== "";
}

/** Parts that are not speech, such as signed thinking, stay as they are. */
function withText(item: JsonObject, text: string): JsonObject {
  if (item.type === "message") return { ...item, content: [{ type: "output_text", text, annotations: [] }] };
  const others = Array.isArray(item.content) ? item.content.filter((part) => !isSpeechPart(part)) : [];
  return { ...item, content: others.length > 0 ? [...others, ...(text ? [{ type: "text", text }] : [])] : text };
}
