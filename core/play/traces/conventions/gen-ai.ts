// OpenTelemetry's own conventions for generative AI. OpenLLMetry's model spans use an earlier form of them.
import type { Meaning } from "../../../net/traces-protocol.ts";
import type { JsonObject } from "../../../util/json.ts";
import {
  type Convention,
  callOf,
  flattenedList,
  latestResults,
  listOf,
  objectsOf,
  textOf,
  textsOf,
  tokensOf,
  toolMeaning,
  toolRequests,
} from "./attributes.ts";

const MODEL_OPERATIONS = ["chat", "generate_content", "text_completion", "completion"];

export const genAi: Convention = ({ name, attributes }) => {
  const operation = textOf(attributes["gen_ai.operation.name"] ?? attributes["llm.request.type"]);
  if (operation === "execute_tool") {
    return toolMeaning(
      callOf(
        attributes["gen_ai.tool.name"] ?? name.replace(/^execute_tool /, ""),
        attributes["gen_ai.tool.call.id"],
        attributes["gen_ai.tool.call.arguments"],
        attributes["gen_ai.tool.call.result"],
      ),
    );
  }
  if (operation === "retrieval")
    return { type: "retrieval", documents: listOf(attributes["gen_ai.retrieval.documents"]) };
  if (operation === "invoke_agent")
    return { type: "agent", name: textOf(attributes["gen_ai.agent.name"]), ...usageOf(attributes) };
  const isModel = operation ? MODEL_OPERATIONS.includes(operation) : "gen_ai.request.model" in attributes;
  return isModel ? modelOf(attributes) : undefined;
};

function usageOf(attributes: JsonObject) {
  return {
    models: textsOf(attributes["gen_ai.request.model"], attributes["gen_ai.response.model"]),
    tokens: tokensOf(
      attributes["gen_ai.usage.input_tokens"] ?? attributes["gen_ai.usage.prompt_tokens"],
      attributes["gen_ai.usage.output_tokens"] ?? attributes["gen_ai.usage.completion_tokens"],
    ),
  };
}

const partsOf = (messages: JsonObject[]) => messages.flatMap(({ parts }) => objectsOf(parts) ?? []);

function modelOf(attributes: JsonObject): Meaning {
  const output = objectsOf(attributes["gen_ai.output.messages"]);
  const completions = flattenedList(attributes, "gen_ai.completion");
  const calls = [
    ...partsOf(output ?? [])
      .filter(({ type }) => type === "tool_call")
      .map((part) => callOf(part.name, part.id, part.arguments)),
    ...completions
      .flatMap((completion) => flattenedList(completion, "tool_calls"))
      .map((call) => callOf(call.name, call.id, call.arguments)),
  ];
  const isRecorded = output !== undefined || calls.length > 0 || completions.some(({ content }) => textOf(content));
  const finishReasons = [
    ...(listOf(attributes["gen_ai.response.finish_reasons"]) ?? []),
    ...[...(output ?? []), ...completions].map(({ finish_reason }) => finish_reason),
  ];
  const input = [
    ...partsOf(objectsOf(attributes["gen_ai.input.messages"]) ?? []).map((part) => ({
      id: part.type === "tool_call_response" ? part.id : undefined,
      result: part.response ?? part.result,
    })),
    ...flattenedList(attributes, "gen_ai.prompt").map((prompt) => ({
      id: prompt.tool_call_id,
      result: prompt.content,
    })),
  ];
  return {
    type: "model",
    responseId: textOf(attributes["gen_ai.response.id"]),
    ...usageOf(attributes),
    ...toolRequests(isRecorded ? calls : undefined, finishReasons),
    results: latestResults(input),
  };
}
