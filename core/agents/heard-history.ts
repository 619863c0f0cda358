import { isObject, type Json, type JsonObject } from "../util/json.ts";
import { heardOf } from "../voice/heard.ts";
import type { Exchange } from "./agent-type.ts";

/**
 * An agent's own messages, in the form of a model API or of AG-UI, with its last answer cut to what the caller heard.
 * Its tool calls stay, since they were made.
 */
export function keepOnlyHeard(
  items: JsonObject[],
  { message, answeredCalls, transcript, turn }: Exchange,
): JsonObject[] {
  const heard = message?.interrupts && !answeredCalls && heardOf(transcript, turn - 1);
  if (!heard) return items;
  const start = items.findLastIndex((item) => item.role === "user") + 1;
  const kept = items.slice(0, start);
  for (const item of items.slice(start)) {
    const text = isSpeech(item) ? (heard.shift() ?? "") : undefined;
    if (text === undefined) kept.push(item);
    else if (text !== "" || item.tool_calls || item.toolCalls) kept.push(saying(item, text));
    // The Responses API refuses reasoning whose message is missing.
    else while (kept.at(-1)?.type === "reasoning") kept.pop();
  }
  return kept;
}

function isSpeech({ role, content }: JsonObject): boolean {
  return role === "assistant" && (Array.isArray(content) ? content : [content]).some(holdsWords);
}

function holdsWords(part: Json | undefined): boolean {
  const text = isObject(part) ? (part.text ?? part.refusal) : part;
  return typeof text === "string" && text.trim() !== "";
}

function saying(item: JsonObject, text: string): JsonObject {
  return { ...item, content: item.type === "message" ? [{ type: "output_text", text, annotations: [] }] : text };
}
