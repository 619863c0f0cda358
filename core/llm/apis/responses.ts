import * as z from "zod";
import type { Attachment, ToolDefinition } from "../../types/messages.ts";
import { type Json, type JsonObject, parsedJson, parsedJsonObject } from "../../util/json.ts";
import { endingOf } from "../finish-reason.ts";
import { readTokens } from "../token-counts.ts";
import { speechIn } from "./chat-message.ts";
import {
  type Completion,
  callArguments,
  callIds,
  DONE,
  dataUrl,
  inlinedFile,
  isImage,
  isPdf,
  type ModelApi,
  type ModelRequest,
} from "./model-api.ts";

const responsesAnswer = z.object({
  status: z.enum(["completed", "incomplete"]).nullish(),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  output: z.array(parsedJsonObject),
  usage: parsedJson.optional(),
});

const messageItem = z.object({ content: z.union([z.string(), z.array(parsedJsonObject)]) });
const callItem = z.object({ call_id: z.string().nullish(), name: z.string(), arguments: callArguments });

const streamEvent = z.object({
  type: z.string().optional(),
  item: parsedJson.optional(),
  delta: z.string().optional().catch(undefined),
  response: z.looseObject({ output: z.array(parsedJson).nullish() }).optional(),
});

/** The Responses API. Nothing is stored at the provider, so every request carries the reasoning so far. */
export const responses: ModelApi = {
  path: "/responses",
  message: (role, content) => ({ role, content }),
  messageWithFiles: (text, files) => ({
    role: "user",
    content: [...(text ? [{ type: "input_text", text }] : []), ...files.map(filePart)],
  }),
  toolResult: (id, output) => ({ type: "function_call_output", call_id: id, output }),
  body: ({ system, items, tools, format }, { text, ...options }, stream) => ({
    store: false,
    ...(stream && { stream }),
    ...options,
    ...(system && { instructions: system }),
    input: items,
    ...(tools?.length && { tools: tools.map(functionTool) }),
    text: format ? Object.assign({}, text, { format: { type: "json_schema", ...format, strict: true } }) : text,
  }),
  joinStream,
  read,
};

function filePart(file: Attachment): JsonObject {
  if (isImage(file)) return { type: "input_image", image_url: dataUrl(file), detail: "auto" };
  if (isPdf(file)) return { type: "input_file", filename: file.name, file_data: dataUrl(file) };
  return { type: "input_text", text: inlinedFile(file) };
}

/** Sets `strict` explicitly. By default this API makes a tool strict, which makes its optional arguments required. */
function functionTool({ parameters = { type: "object", properties: {} }, strict = false, ...tool }: ToolDefinition) {
  return { type: "function", ...tool, parameters, strict };
}

async function joinStream(events: AsyncIterable<Json>, onText: (text: string) => void): Promise<unknown> {
  const items: Json[] = [];
  for await (const event of events) {
    if (event === DONE) break;
    const { type, item, delta, response } = streamEvent.parse(event);
    if (type === "response.output_text.delta" || type === "response.refusal.delta") onText(delta ?? "");
    if (type === "response.output_item.done" && item) items.push(item);
    if (type === "response.completed" || type === "response.incomplete") {
      return { ...response, output: response?.output?.length ? response.output : items };
    }
  }
  return undefined;
}

function read(answer: unknown, request: ModelRequest): Completion {
  const { status, incomplete_details, output, usage } = responsesAnswer.parse(answer);
  const completion: Completion = { texts: [], calls: [], items: [], tokens: readTokens(usage) };
  const idFor = callIds(request);
  for (const item of output) {
    if (item.type === "message") {
      const text = speechIn(messageItem.parse(item).content);
      if (text) completion.texts.push(text);
    } else if (item.type === "function_call") {
      const { call_id, ...call } = callItem.parse(item);
      const id = idFor(call_id);
      completion.calls.push({ id, ...call });
      Object.assign(item, { call_id: id, arguments: call.arguments });
    }
  }
  completion.items = resendable(output);
  if (status === "incomplete") {
    completion.stopped = endingOf(incomplete_details?.reason) === "content_filter" ? "content_filter" : "length";
  }
  return completion;
}

/** The output items that can be sent back. The API rejects reasoning that is only an id, or that nothing follows. */
function resendable(output: JsonObject[]): JsonObject[] {
  const isReasoning = (item: JsonObject) => item.type === "reasoning";
  const items = output.slice(0, output.findLastIndex((item) => !isReasoning(item)) + 1);
  if (items.every((item) => !isReasoning(item) || holdsReasoning(item))) return items;
  // An item's id ties it to the reasoning that is left out.
  return items.filter((item) => !isReasoning(item)).map(({ id: _, ...item }) => item);
}

/** Whether a reasoning item holds more than an id and a summary, in whatever field its provider uses. */
function holdsReasoning({ type: _, id: _id, summary: _summary, status: _status, ...attached }: JsonObject): boolean {
  return Object.values(attached).some((value) => (Array.isArray(value) ? value.length > 0 : value));
}
