// OpenAI's Responses API.
import * as z from "zod";
import { readTokens } from "../../../core/llm/token-counts.ts";
import { asText, type Json, type JsonObject, parsedJson } from "../../../core/util/json.ts";
import {
  type DeclaredTool,
  inOrderOf,
  isJsonFormat,
  type Message,
  type ModelAnswer,
  type ModelApi,
  objectList,
  objectsIn,
  optionalText,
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
  instructions: parsedJson.optional(),
  input: z.union([z.string(), objectList]).nullish(),
  tools: objectList.nullish(),
  previous_response_id: optionalText,
});

const answerSchema = z.object({
  id: optionalText,
  model: optionalText,
  output: objectList,
  usage: parsedJson.optional(),
});

const LAST_EVENTS = ["response.completed", "response.incomplete"];
const OPENING_EVENTS = ["response.created", "response.queued", "response.in_progress"];

const isCall = ({ type }: JsonObject) => type === "function_call" || type === "custom_tool_call";
/** A call of a built-in tool, such as `web_search_call` or `shell_call`. */
const isBuiltInCall = (item: JsonObject) => stringIn(item.type).endsWith("_call") && !isCall(item);
const builtInName = ({ type, name }: JsonObject) => stringIn(name) || stringIn(type).replace(/_call$/, "");

function callOf({ type, call_id, name, arguments: args, input = "" }: JsonObject): ToolCall {
  const call = { id: stringIn(call_id), name: stringIn(name) };
  if (type === "function_call") return { ...call, arguments: asText(args ?? "") };
  return { ...call, arguments: JSON.stringify({ input }), isCustom: true };
}

function itemsOf(input: Json | undefined): JsonObject[] {
  return typeof input === "string" ? [{ role: "user", content: input }] : objectsIn(input);
}

function toolsOf(tools: JsonObject[]): DeclaredTool[] {
  return tools.flatMap(({ type, name, description, parameters, tools: inner }) => {
    if (type === "namespace") return toolsOf(objectsIn(inner));
    // Of a built-in tool only the type is kept, since an MCP server's entry holds credentials.
    return name ? { name: stringIn(name), description: stringIn(description), parameters } : { name: stringIn(type) };
  });
}

/** Output items as they are sent back. Reasoning that was neither stored nor encrypted cannot be, nor can ids then. */
function sendable(output: JsonObject[], request: JsonObject): JsonObject[] {
  if (request.store !== false) return output;
  return output.flatMap<JsonObject>(({ id, ...item }) => {
    if (item.type === "reasoning") return item.encrypted_content ? { ...item, id: id ?? null } : [];
    return item.type === "message" || isCall(item) ? item : { ...item, id: id ?? null };
  });
}

/** Sorts the calls of built-in tools into those that the provider ran, and those that it leaves to the agent. */
function builtInCalls(output: JsonObject[]): Pick<ModelAnswer, "hostedCalls" | "unsupportedCalls"> {
  const answered = new Set(output.filter(({ type }) => stringIn(type).endsWith("_output")).map((item) => item.call_id));
  const isWaiting = ({ call_id }: JsonObject) => Boolean(call_id) && !answered.has(call_id);
  // A tool search only finds tools, whoever runs it.
  const calls = output.filter((item) => isBuiltInCall(item) && item.type !== "tool_search_call");
  const approvals = output.filter(({ type }) => type === "mcp_approval_request");
  return {
    unsupportedCalls: [...calls.filter(isWaiting), ...approvals].map(builtInName),
    hostedCalls: calls
      .filter((item) => !isWaiting(item))
      .map((item) => ({
        name: builtInName(item),
        arguments: asText(item.arguments ?? item.action ?? (item.queries ? { queries: item.queries } : {})),
        result: { text: asText(item.error ?? item.output ?? item.results ?? ""), isError: Boolean(item.error) },
      })),
  };
}

function readItem(item: JsonObject): Message {
  const message = { text: "", id: stringIn(item.id) || undefined, calls: [], results: [] };
  if (stringIn(item.type).endsWith("_call_output"))
    return { ...message, role: "tool", results: [{ id: stringIn(item.call_id), text: textOf(item.output) }] };
  if (isCall(item)) return { ...message, role: "assistant", calls: [callOf(item)] };
  // Reasoning, references to stored items and the calls of built-in tools have no role.
  if (item.role === undefined) return { ...message, role: "assistant" };
  const role = item.role === "user" || item.role === "assistant" ? item.role : "system";
  return { ...message, role, text: textOf(item.content) };
}

export const responses: ModelApi = {
  servesPath: (path) => path.endsWith("/responses"),

  readRequest(body) {
    const { model, instructions, input, tools, previous_response_id } = requestSchema.parse(body);
    const isPolled = body.background === true && Boolean(tools?.length || body.prompt);
    return {
      model,
      system: textOf(instructions),
      items: itemsOf(input ?? []),
      tools: toolsOf(tools ?? []),
      wantsJson: isJsonFormat(objectsIn(body.text)[0]?.format),
      listsAllTools: !body.prompt && !tools?.some(({ type }) => type === "tool_search"),
      previousId: previous_response_id,
      unsupported: isPolled ? "`background` with tools" : undefined,
    };
  },

  readAnswer(body, request) {
    const { id, model, output, usage } = answerSchema.parse(body);
    const calls = output.filter(isCall).map(callOf);
    return { id, model, items: sendable(output, request), calls, ...builtInCalls(output), tokens: readTokens(usage) };
  },

  readItems: (items) => items.map(readItem),

  withItems: (request, input) => ({ ...request, input }),

  followUp: (request, answer, results) => ({
    ...request,
    // A stored conversation has taken in the request and the answer already.
    input: request.conversation ? results : [...itemsOf(request.input), ...answer.items, ...results],
    ...(request.tool_choice !== undefined && { tool_choice: "auto" }),
  }),

  withPreviousId: (request, id) => ({ ...request, previous_response_id: id }),

  callItems: (calls) =>
    calls.map(({ id, name, arguments: args }) => ({ type: "function_call", call_id: id, name, arguments: args })),

  resultItems: (results) =>
    results.map(({ call, text }) => ({
      type: call.isCustom ? "custom_tool_call_output" : "function_call_output",
      call_id: call.id,
      output: text,
    })),

  addResults: (items, added, calls) =>
    inOrderOf(calls, [...items, ...responses.resultItems(added)], (item) => item.call_id),

  keepCalls: (answer, isKept) => ({ ...answer, output: withKeptCalls(objectsIn(answer.output), isCall, isKept) }),

  readStream,
  editStream,
};

function readStream(): StreamReader {
  let response: JsonObject = {};
  const items = new Map<Json | undefined, JsonObject>();
  return {
    add(event) {
      const [item] = objectsIn(event.item);
      if (item) items.set(event.output_index, item);
      response = objectsIn(event.response)[0] ?? response;
      if (LAST_EVENTS.includes(stringIn(event.type))) return "last";
      return item && (isCall(item) || item.call_id || item.type === "mcp_approval_request") ? "call" : "content";
    },
    // Some servers leave the output out of the last event.
    answer: () => (objectsIn(response.output).length > 0 ? response : { ...response, output: [...items.values()] }),
  };
}

function editStream(): StreamEditor {
  const positionOf = streamPositions();
  /** The items that the agent has got, by round. */
  const shown: JsonObject[][] = [];
  let firstId: Json | undefined;
  let sequence = 0;
  return (event, round) => {
    const { number, isKept, goesOn } = round;
    const isLast = LAST_EVENTS.includes(stringIn(event.type));
    if ((number > 0 && OPENING_EVENTS.includes(stringIn(event.type))) || (isLast && goesOn)) return undefined;
    const edited = { ...event };
    const [response] = objectsIn(event.response);
    firstId ??= response?.id;
    if (typeof event.output_index === "number") {
      const [item] = objectsIn(event.item);
      const position = positionOf(round, event.output_index, item !== undefined && isCall(item));
      if (position === undefined) return undefined;
      edited.output_index = position;
      if (item && event.type === "response.output_item.done") shown[number] = [...(shown[number] ?? []), item];
    }
    if (event.sequence_number !== undefined) edited.sequence_number = sequence++;
    if (isLast && (number > 0 || isKept.includes(false))) {
      const output = objectsIn(response?.output);
      if (output.length > 0) shown[number] = withKeptCalls(output, isCall, isKept);
      // OpenAI's SDK refuses a stream whose id changes.
      edited.response = { ...response, id: firstId ?? null, output: shown.flat() };
    }
    return edited;
  };
}
