import * as z from "zod";
import type { Attachment } from "../../types/messages.ts";
import { isObject, type JsonObject, parsedJson, tryParseJson } from "../../util/json.ts";
import { endingOf } from "../finish-reason.ts";
import { readTokens } from "../token-counts.ts";
import { lossIn, messageToSendBack, speechIn } from "./chat-message.ts";
import { joinChatStream } from "./chat-stream.ts";
import {
  type Completion,
  callArguments,
  callIds,
  dataUrl,
  IncompleteAnswer,
  inlinedFile,
  isImage,
  isPdf,
  type ModelApi,
  type ModelRequest,
} from "./model-api.ts";

const toolCall = z
  .object({
    id: z.string().nullish(),
    function: z.object({ name: z.string(), arguments: callArguments }).catchall(parsedJson),
  })
  .catchall(parsedJson);

const message = z
  .object({
    content: z.union([z.string(), z.array(parsedJson)]).nullish(),
    refusal: z.string().nullish(),
    tool_calls: z.array(toolCall).nullish(),
  })
  .catchall(parsedJson);

const choice = z.object({ message: message.nullish(), finish_reason: z.string().nullish() });

const chatAnswer = z.object({
  choices: z
    .array(z.unknown())
    .min(1, "is empty")
    .pipe(z.tuple([choice], z.unknown())),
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
  const loss = lossIn(choices[0] as JsonObject, Boolean(request.tools?.length));
  if (loss) throw new IncompleteAnswer(loss);
  const [{ message, finish_reason: finish }] = choices;
  const text = speechIn(message?.content) || message?.refusal || "";
  const idFor = callIds(request);
  const calls = (message?.tool_calls ?? []).map((call) => ({ ...call, id: idFor(call.id) }));
  const item = messageToSendBack({ ...message, tool_calls: calls.map(withValidArguments) } as JsonObject);
  const ending = endingOf(finish);
  return {
    texts: text ? [text] : [],
    calls: calls.map(({ id, function: { name, arguments: args } }) => ({ id, name, arguments: args })),
    stopped: ending === "length" || ending === "content_filter" ? ending : undefined,
    items: text || calls.length > 0 ? [item] : [],
    tokens: readTokens(usage),
  };
}

/** Servers that render a chat template reject a conversation that holds broken arguments. */
function withValidArguments(call: z.infer<typeof toolCall>) {
  if (isObject(tryParseJson(call.function.arguments))) return call;
  return { ...call, function: { ...call.function, arguments: "{}" } };
}
