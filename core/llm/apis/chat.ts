import * as z from "zod";
import type { Attachment } from "../../types/messages.ts";
import { isObject, type JsonObject, parsedJson, tryParseJson } from "../../util/json.ts";
import { readTokens } from "../token-counts.ts";
import { joinChatStream } from "./chat-stream.ts";
import {
  type Completion,
  callArguments,
  callIds,
  dataUrl,
  inlinedFile,
  isImage,
  isPdf,
  type ModelApi,
  type ModelRequest,
} from "./model-api.ts";

const textParts = z
  .array(z.object({ text: z.string().optional() }))
  .transform((parts) => parts.map((part) => part.text ?? "").join(""));

const toolCall = z.object({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: callArguments }),
  extra_content: parsedJson.optional(),
});

const choice = z.object({
  message: z
    .object({
      content: z.union([z.string(), textParts]).nullish(),
      refusal: z.string().nullish(),
      reasoning_content: z.string().nullish(),
      tool_calls: z.array(toolCall).nullish(),
    })
    .nullish(),
  finish_reason: z.string().nullish(),
});

const chatAnswer = z.object({
  choices: z.tuple([choice.refine((first) => first.message || first.finish_reason, "has no message")], z.unknown()),
  usage: parsedJson.optional(),
});

/** The Chat Completions API. */
export const chat: ModelApi = {
  path: "/chat/completions",
  message: (role, content) => ({ role, content }),
  messageWithFiles: (text, files) => ({
    role: "user",
    content: [...(text ? [{ type: "text", text }] : []), ...files.map(filePart)],
  }),
  toolResult: (id, content) => ({ role: "tool", tool_call_id: id, content }),
  body: ({ system, items, tools, format }, options, stream) => ({
    ...(stream && { stream, stream_options: { include_usage: true } }),
    ...options,
    messages: system ? [{ role: "system", content: system }, ...items] : items,
    ...(tools?.length && { tools: tools.map((tool) => ({ type: "function", function: tool })) }),
    ...(format && { response_format: { type: "json_schema", json_schema: { ...format, strict: true } } }),
  }),
  joinStream: joinChatStream,
  read,
};

function filePart(file: Attachment): JsonObject {
  if (isImage(file)) return { type: "image_url", image_url: { url: dataUrl(file) } };
  if (isPdf(file)) return { type: "file", file: { filename: file.name, file_data: dataUrl(file) } };
  return { type: "text", text: inlinedFile(file) };
}

function read(answer: unknown, request: ModelRequest): Completion {
  const { choices, usage } = chatAnswer.parse(answer);
  const [{ message, finish_reason: finish }] = choices;
  const text = message?.content || message?.refusal || "";
  const idFor = callIds(request);
  const calls = (message?.tool_calls ?? []).map((call) => ({ ...call, id: idFor(call.id) }));
  const item: JsonObject = { role: "assistant", content: text || null };
  if (calls.length > 0) item.tool_calls = calls.map(toolCallToSendBack);
  // DeepSeek rejects a tool result unless the reasoning behind the call comes back with it.
  if (calls.length > 0 && message?.reasoning_content) item.reasoning_content = message.reasoning_content;
  return {
    texts: text ? [text] : [],
    calls: calls.map((call) => ({ id: call.id, ...call.function })),
    stopped: finish === "length" || finish === "content_filter" ? finish : undefined,
    items: text || calls.length > 0 ? [item] : [],
    tokens: readTokens(usage),
  };
}

function toolCallToSendBack({
  id,
  function: called,
  extra_content,
}: z.infer<typeof toolCall> & { id: string }): JsonObject {
  // Servers that render a chat template reject a conversation that holds broken arguments.
  const validArguments = isObject(tryParseJson(called.arguments)) ? called.arguments : "{}";
  return {
    id,
    type: "function",
    function: { name: called.name, arguments: validArguments },
    // Gemini rejects a call that comes back without its thought signature.
    ...(extra_content ? { extra_content } : {}),
  };
}
