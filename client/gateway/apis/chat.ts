// OpenAI's Chat Completions, which most other providers also speak.

import { randomInt } from "node:crypto";
import * as z from "zod";
import { lossIn, messageToSendBack } from "../../../core/llm/apis/chat-message.ts";
import { StreamedMessage } from "../../../core/llm/apis/chat-stream.ts";
import { callId, IncompleteAnswer } from "../../../core/llm/apis/model-api.ts";
import { readTokens } from "../../../core/llm/token-counts.ts";
import { asText, isObject, type Json, type JsonObject, parsedJson, parsedJsonObject } from "../../../core/util/json.ts";
import {
  inOrderOf,
  isJsonFormat,
  type Message,
  type ModelApi,
  objectList,
  objectsIn,
  optionalText,
  paragraphBreaks,
  type StreamEditor,
  type StreamReader,
  stringIn,
  type ToolCall,
  textOf,
} from "./model-api.ts";

const requestSchema = z.object({
  model: optionalText,
  messages: objectList,
  tools: objectList.nullish(),
  functions: objectList.nullish(),
  n: z.number().nullish(),
});

const answerSchema = z.object({
  id: optionalText,
  model: optionalText,
  choices: z.array(z.object({ message: parsedJsonObject })),
  usage: parsedJson.optional(),
});

const ROLES: Record<string, Message["role"]> = { user: "user", assistant: "assistant", tool: "tool" };

function callsOf(message: JsonObject): ToolCall[] {
  return objectsIn(message.tool_calls).map(({ id, function: called, custom }) => {
    if (isObject(custom)) {
      const args = JSON.stringify({ input: custom.input });
      return { id: stringIn(id), name: stringIn(custom.name), arguments: args, isCustom: true };
    }
    const { name, arguments: args } = isObject(called) ? called : ({} as JsonObject);
    return { id: stringIn(id), name: stringIn(name), arguments: asText(args ?? "") };
  });
}

/** Some servers give their calls no id, and yet want one on each result. */
function sendable(message: JsonObject): JsonObject {
  const withId = (call: JsonObject) => ({ ...call, id: call.id || callId(randomInt(2 ** 40)) });
  return messageToSendBack({ ...message, tool_calls: objectsIn(message.tool_calls).map(withId) });
}

export const chatCompletions: ModelApi = {
  servesPath: (path) => path.endsWith("/chat/completions"),

  readRequest(body) {
    const { model, messages, tools, functions, n } = requestSchema.parse(body);
    const declared = (tools ?? []).flatMap((tool) => objectsIn(tool.function ?? tool.custom));
    const hasSeveralAnswers = (n ?? 1) > 1 && declared.length > 0;
    return {
      model,
      system: "",
      items: messages,
      tools: declared.map(({ name, description, parameters }) => ({
        name: stringIn(name),
        description: stringIn(description),
        parameters,
      })),
      wantsJson: isJsonFormat(body.response_format),
      listsAllTools: declared.length === (tools?.length ?? 0),
      unsupported: functions?.length ? "the older `functions` field" : hasSeveralAnswers ? "`n` with tools" : undefined,
    };
  },

  readAnswer(body, request) {
    const [choice = {}] = objectsIn(objectsIn(body)[0]?.choices);
    const loss = lossIn(choice, objectsIn(request.tools).length > 0);
    if (loss) throw new IncompleteAnswer(loss);
    const { id, model, choices, usage } = answerSchema.parse(body);
    const [first, ...others] = choices.map(({ message }) => sendable(message));
    return {
      id,
      model,
      items: first ? [first] : [],
      calls: first ? callsOf(first) : [],
      hostedCalls: [],
      unsupportedCalls: others.flatMap(callsOf).map(({ name }) => name),
      tokens: readTokens(usage),
    };
  },

  readItems: (items) =>
    items.map((item) => {
      const role = Object.hasOwn(ROLES, stringIn(item.role)) ? ROLES[stringIn(item.role)] : undefined;
      const text = textOf(item.content);
      if (role === "tool") return { role, text: "", calls: [], results: [{ id: stringIn(item.tool_call_id), text }] };
      return { role: role ?? "system", text, calls: callsOf(item), results: [] };
    }),

  withItems: (request, messages) => ({ ...request, messages }),

  followUp: (request, answer, results) => ({
    ...request,
    messages: [...objectsIn(request.messages), ...answer.items, ...results],
    ...(request.tool_choice !== undefined && { tool_choice: "auto" }),
  }),

  withUsage(request) {
    if (request.stream !== true || asksForUsage(request)) return undefined;
    return { ...request, stream_options: { ...objectsIn(request.stream_options)[0], include_usage: true } };
  },

  callItems(calls) {
    const tool_calls = calls.map(({ id, name, arguments: args }) => ({
      id,
      type: "function",
      function: { name, arguments: args },
    }));
    return [{ role: "assistant", content: null, tool_calls }];
  },

  resultItems: (results) => results.map(({ call, text }) => ({ role: "tool", tool_call_id: call.id, content: text })),

  addResults: (items, added, calls) =>
    inOrderOf(calls, [...items, ...chatCompletions.resultItems(added)], (item) => item.tool_call_id),

  keepCalls(answer, isKept) {
    const [choice = {}] = objectsIn(answer.choices);
    const [message = {}] = objectsIn(choice.message);
    const tool_calls = objectsIn(message.tool_calls).filter((_, position) => isKept[position]);
    return { ...answer, choices: [{ ...choice, message: { ...message, tool_calls } }] };
  },

  readStream,
  editStream,
};

function asksForUsage(request: JsonObject): boolean {
  return objectsIn(request.stream_options)[0]?.include_usage === true;
}

function readStream(): StreamReader {
  const answer: JsonObject = {};
  const message = new StreamedMessage();
  let finish_reason: Json = null;
  return {
    add(chunk) {
      for (const key of ["id", "model", "usage"]) answer[key] = chunk[key] || (answer[key] ?? null);
      let kind: ReturnType<StreamReader["add"]> = "content";
      for (const choice of objectsIn(chunk.choices)) {
        if (objectsIn(choice.message).some((whole) => callsOf(whole).length > 0))
          throw new Error("a chunk holds a whole tool call in `message`");
        message.add(objectsIn(choice.delta)[0] ?? {});
        finish_reason = choice.finish_reason || finish_reason;
        if (message.hasCalls) kind = "call";
        else if (choice.finish_reason) kind = "ending";
      }
      return kind;
    },
    answer: () => ({ ...answer, choices: [{ message: message.whole(), finish_reason }] }),
  };
}

function editStream(request: JsonObject): StreamEditor {
  const withBreak = paragraphBreaks();
  let firstId: Json | undefined;
  let hasSentCalls = false;
  return (chunk, round) => {
    const { number, isKept, goesOn, answer } = round;
    const choices = objectsIn(chunk.choices);
    if (choices.length === 0) return chunk.usage && (goesOn || !asksForUsage(request)) ? undefined : chunk;
    firstId ||= chunk.id;
    const edited = choices.map((choice) => {
      const delta = { ...objectsIn(choice.delta)[0] };
      if (number > 0) delete delta.role;
      if (typeof delta.content === "string") delta.content = withBreak(delta.content, round);
      if (isKept.includes(false) && delta.tool_calls) {
        // The calls that the agent gets go whole, in place of the first fragment.
        const kept = objectsIn(answer?.items[0]?.tool_calls).filter((_, position) => isKept[position]);
        if (kept.length > 0 && !hasSentCalls) delta.tool_calls = kept.map((call, index) => ({ ...call, index }));
        else delete delta.tool_calls;
        hasSentCalls ||= kept.length > 0;
      }
      return { ...choice, delta, ...(goesOn && { finish_reason: null }) };
    });
    return {
      ...chunk,
      ...(firstId && { id: firstId }),
      choices: edited,
      ...(goesOn && chunk.usage && { usage: null }),
    };
  };
}
