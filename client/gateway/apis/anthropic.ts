// Anthropic's Messages API.
import * as z from "zod";
import { readTokens } from "../../../core/llm/token-counts.ts";
import { asText, isObject, type Json, type JsonObject, parsedJson, tryParseJson } from "../../../core/util/json.ts";
import {
  type CallResult,
  inOrderOf,
  isJsonFormat,
  type Message,
  type ModelAnswer,
  type ModelApi,
  objectList,
  objectsIn,
  optionalText,
  paragraphBreaks,
  type StreamEditor,
  type StreamReader,
  streamPositions,
  stringIn,
  type ToolCall,
  textOf,
  withKeptCalls,
} from "./model-api.ts";

const requestSchema = z.object({
  model: optionalText,
  system: parsedJson.optional(),
  messages: objectList,
  tools: objectList.nullish(),
  thread: z.object({ previous_message_id: optionalText }).nullish(),
});

const answerSchema = z.object({
  id: optionalText,
  model: optionalText,
  content: objectList,
  usage: parsedJson.optional(),
});

const isCall = ({ type }: JsonObject) => type === "tool_use";
const isHostedCall = ({ type }: JsonObject) => type === "server_tool_use" || type === "mcp_tool_use";

function callOf({ id, name, input }: JsonObject): ToolCall {
  return { id: stringIn(id), name: stringIn(name), arguments: asText(input ?? {}) };
}

function blocksOf(content: Json | undefined): JsonObject[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : objectsIn(content);
}

function resultBlock({ call, text, isError }: CallResult): JsonObject {
  return { type: "tool_result", tool_use_id: call.id, content: text, ...(isError && { is_error: true }) };
}

function hostedCallsOf(content: JsonObject[]): ModelAnswer["hostedCalls"] {
  return content.filter(isHostedCall).map((block) => {
    const { content: result = "", is_error } = content.find(({ tool_use_id }) => tool_use_id === block.id) ?? {};
    return { ...callOf(block), result: { text: textOf(result), isError: is_error === true } };
  });
}

/** Blocks as they are sent back. The API refuses a text that is empty, and an input that is not an object. */
function sendable(content: JsonObject[]): JsonObject[] {
  return content
    .filter(({ type, text }) => type !== "text" || stringIn(text).trim() !== "")
    .map((block) => (isCall(block) && !isObject(block.input) ? { ...block, input: {} } : block));
}

function readItem({ role, content }: JsonObject): Message {
  const blocks = blocksOf(content);
  const results = blocks
    .filter(({ type }) => type === "tool_result")
    .map((block) => ({
      id: stringIn(block.tool_use_id),
      text: textOf(block.content),
      isError: block.is_error === true,
    }));
  const text = textOf(blocks);
  if (role === "assistant") return { role, text, calls: blocks.filter(isCall).map(callOf), results };
  return { role: role !== "user" ? "system" : results.length > 0 && !text ? "tool" : role, text, calls: [], results };
}

function withPreviousId(request: JsonObject, id: string): JsonObject {
  return { ...request, thread: { type: "continue", previous_message_id: id } };
}

export const anthropicMessages: ModelApi = {
  // OpenAI's Assistants API has a path that ends the same way.
  servesPath: (path) => path.endsWith("/messages") && !path.includes("/threads/"),

  readRequest(body) {
    const { model, system, messages, tools, thread } = requestSchema.parse(body);
    return {
      model,
      system: textOf(system),
      items: messages,
      tools: (tools ?? []).map(({ type, name, description, input_schema }) => ({
        name: stringIn(name ?? type),
        description: stringIn(description),
        parameters: input_schema,
      })),
      wantsJson: isJsonFormat(objectsIn(body.output_config)[0]?.format ?? body.output_format),
      // A request that continues a thread leaves out the tools that the thread has.
      listsAllTools: !thread?.previous_message_id,
      previousId: thread?.previous_message_id,
    };
  },

  readAnswer(body) {
    const { id, model, content, usage } = answerSchema.parse(body);
    const blocks = sendable(content);
    return {
      id,
      model,
      items: blocks.length > 0 ? [{ role: "assistant", content: blocks }] : [],
      calls: content.filter(isCall).map(callOf),
      hostedCalls: hostedCallsOf(content),
      unsupportedCalls: [],
      tokens: readTokens(usage),
    };
  },

  readItems: (items) => items.map(readItem),

  withItems: (request, messages) => ({ ...request, messages }),

  followUp(request, answer, results) {
    const { name: _, ...choice } = objectsIn(request.tool_choice)[0] ?? {};
    const free = { ...request, ...(request.tool_choice !== undefined && { tool_choice: { ...choice, type: "auto" } }) };
    if (!request.thread || !answer.id)
      return { ...free, messages: [...objectsIn(request.messages), ...answer.items, ...results] };
    // A thread holds the conversation, the tools and the system prompt already.
    const { tools: _tools, system: _system, ...rest }: JsonObject = free;
    return withPreviousId({ ...rest, messages: results }, answer.id);
  },

  withPreviousId,

  callItems(calls) {
    const content = calls.map(({ id, name, arguments: args }) => ({
      type: "tool_use",
      id,
      name,
      input: tryParseJson(args) ?? {},
    }));
    return [{ role: "assistant", content: sendable(content) }];
  },

  resultItems: (results) => [{ role: "user", content: results.map(resultBlock) }],

  addResults(items, added, calls) {
    const blocks = [...items.flatMap(({ content }) => blocksOf(content)), ...added.map(resultBlock)];
    return [{ role: "user", content: inOrderOf(calls, blocks, (block) => block.tool_use_id) }];
  },

  keepCalls: (answer, isKept) => ({ ...answer, content: withKeptCalls(objectsIn(answer.content), isCall, isKept) }),

  readStream,
  editStream,
};

function readStream(): StreamReader {
  let message: JsonObject = {};
  const blocks = new Map<Json | undefined, JsonObject>();
  return {
    add({ type, index, ...event }) {
      const [started] = objectsIn(event.content_block);
      if (type === "message_start") message = objectsIn(event.message)[0] ?? {};
      if (objectsIn(message.content).some(isCall)) throw new Error("its first event holds a tool call");
      if (started) blocks.set(index, { ...started });
      if (type === "content_block_delta") addDelta(blocks.get(index) ?? {}, objectsIn(event.delta)[0] ?? {});
      if (type === "message_delta") {
        const counts = Object.entries(objectsIn(event.usage)[0] ?? {}).filter(([, count]) => count !== null);
        message = { ...message, usage: { ...objectsIn(message.usage)[0], ...Object.fromEntries(counts) } };
        return "ending";
      }
      if (type === "message_stop") return "last";
      return started && isCall(started) ? "call" : "content";
    },
    answer() {
      const content = [...blocks.values()].map(({ partial_json: json, ...block }) =>
        json ? { ...block, input: tryParseJson(stringIn(json)) ?? json } : block,
      );
      return { ...message, content };
    },
  };
}

/** A delta holds the next piece of one field: `text`, `thinking`, `signature` or `partial_json`. */
function addDelta(block: JsonObject, { type: _, ...fields }: JsonObject): void {
  for (const [key, piece] of Object.entries(fields))
    if (typeof piece === "string") block[key] = stringIn(block[key]) + piece;
}

function editStream(): StreamEditor {
  const withBreak = paragraphBreaks();
  const positionOf = streamPositions();
  return (event, round) => {
    const { type, index } = event;
    if (type === "message_start") return round.number === 0 ? event : undefined;
    if (type === "message_delta" || type === "message_stop") return round.goesOn ? undefined : event;
    if (typeof index !== "number") return event;
    const position = positionOf(round, index, objectsIn(event.content_block).some(isCall));
    if (position === undefined) return undefined;
    const [delta] = objectsIn(event.delta);
    const text = typeof delta?.text === "string" && { delta: { ...delta, text: withBreak(delta.text, round) } };
    return { ...event, index: position, ...text };
  };
}
