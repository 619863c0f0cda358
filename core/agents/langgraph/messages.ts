// LangChain's messages, as a LangGraph server sends them.
import * as z from "zod";
import { asText, isObject, type Json, listOf, parsedJson, parsedJsonObject, tryParseJson } from "../../util/json.ts";
import type { ToolOutcome } from "../frameworks/reply-collector.ts";
import { maybeJson, maybeText } from "../frameworks/schemas.ts";

/** A graph whose state does not convert its messages keeps them as written, with a `role` and perhaps no `id`. */
export const graphMessage = z.object({
  id: maybeText,
  type: maybeText,
  role: maybeText,
  content: parsedJson.default(""),
  tool_calls: listOf(z.object({ id: maybeText, name: maybeText, args: maybeJson })),
  tool_call_id: maybeText,
  status: maybeText,
  usage_metadata: maybeJson,
  response_metadata: parsedJsonObject.nullish(),
});
export type GraphMessage = z.infer<typeof graphMessage>;

export function isFromAgent({ type, role }: GraphMessage): boolean {
  return [type, role].some((kind) => kind === "ai" || kind === "AIMessageChunk" || kind === "assistant");
}

/** Whether a chat model wrote the message, as opposed to the graph's own code. */
export function isFromModel({ usage_metadata, response_metadata }: GraphMessage): boolean {
  return isObject(usage_metadata) || Object.keys(response_metadata ?? {}).length > 0;
}

/** The message's text, without its reasoning and other blocks. */
export function textOf({ content }: GraphMessage): string {
  const textIn = (block: Json) => (isObject(block) ? block.type === "text" && block.text : block);
  return [content]
    .flat()
    .map(textIn)
    .filter((text) => typeof text === "string")
    .join("");
}

export function outcomeOf(message: GraphMessage): ToolOutcome {
  const text = textOf(message) || asText(message.content);
  return message.status === "error" ? { error: text } : { result: tryParseJson(text) ?? text };
}

/** What tells a message from the others each time that the state is sent. */
export function keyOf(message: GraphMessage, index: number): string {
  return message.id ?? `${index} ${message.tool_call_id ?? message.tool_calls[0]?.id ?? textOf(message).slice(0, 40)}`;
}
