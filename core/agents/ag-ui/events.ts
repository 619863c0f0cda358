import * as z from "zod";
import { isObject, type Json, parsedJson } from "../../util/json.ts";
import { parseOrFault } from "../response.ts";

// Agents written in Python send null for a field that they leave out.
const maybeText = z.string().nullish();

const toolCall = z.looseObject({
  id: z.string(),
  type: z.string().default("function"),
  function: z.object({ name: z.string(), arguments: z.string() }),
});
export type AgUiToolCall = z.infer<typeof toolCall>;

/** Unknown fields are kept, because the agent expects its messages back as it sent them. */
const message = z.looseObject({
  id: z.string(),
  role: z.string(),
  content: parsedJson.optional(),
  toolCalls: z.array(toolCall).nullish(),
  toolCallId: maybeText,
  error: maybeText,
});
export type AgUiMessage = z.infer<typeof message>;

const count = z.number().nullable().default(null);

const finished = z.object({
  type: z.literal("RUN_FINISHED"),
  result: parsedJson.optional(),
  outcome: z
    .object({
      type: z.string(),
      pendingToolCallIds: z.array(z.string()).nullish(),
      interrupts: z.array(z.object({ id: z.string(), reason: z.string(), message: maybeText })).nullish(),
    })
    .nullish(),
  usage: z.array(z.object({ inputTokens: count, outputTokens: count, totalTokens: count })).nullish(),
});
export type RunFinished = z.infer<typeof finished>;

const textFields = { messageId: maybeText, role: maybeText, delta: maybeText };
const toolCallFields = { toolCallId: maybeText, toolCallName: maybeText, parentMessageId: maybeText, delta: maybeText };
export type TextFields = z.infer<z.ZodObject<typeof textFields>>;
export type ToolCallFields = z.infer<z.ZodObject<typeof toolCallFields>>;

const event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("TEXT_MESSAGE_START"), ...textFields, messageId: z.string() }),
  z.object({ type: z.literal("TEXT_MESSAGE_CONTENT"), messageId: z.string(), delta: z.string() }),
  z.object({ type: z.literal("TEXT_MESSAGE_CHUNK"), ...textFields }),
  z.object({ type: z.literal("TOOL_CALL_START"), ...toolCallFields, toolCallId: z.string(), toolCallName: z.string() }),
  z.object({ type: z.literal("TOOL_CALL_ARGS"), toolCallId: z.string(), delta: z.string() }),
  z.object({ type: z.literal("TOOL_CALL_CHUNK"), ...toolCallFields }),
  z.object({ type: z.literal("TOOL_CALL_RESULT"), messageId: z.string(), toolCallId: z.string(), content: parsedJson }),
  z.object({ type: z.literal("MESSAGES_SNAPSHOT"), messages: z.array(message) }),
  z.object({ type: z.literal("STATE_SNAPSHOT"), snapshot: parsedJson }),
  z.object({ type: z.literal("STATE_DELTA"), delta: z.array(z.looseObject({ op: z.string(), path: z.string() })) }),
  z.object({ type: z.literal("RUN_ERROR"), message: z.string(), code: maybeText }),
  finished,
]);
export type RunEvent = z.infer<typeof event>;

const KNOWN_TYPES = new Set<string>(event.options.map((option) => option.shape.type.value));

/**
 * Parses one event. Returns undefined for those that do not affect the conversation: steps, reasoning, custom events,
 * and any that a later version of AG-UI adds.
 */
export function parseEvent(value: Json, who: string): RunEvent | undefined {
  if (isObject(value) && typeof value.type === "string" && !KNOWN_TYPES.has(value.type)) return undefined;
  return parseOrFault(event, value, who, "a valid AG-UI event");
}

export function textOf({ content }: AgUiMessage): string {
  if (typeof content === "string") return content;
  const parts = Array.isArray(content) ? content : [];
  return parts.flatMap((part) => (isObject(part) && typeof part.text === "string" ? [part.text] : [])).join("\n");
}
