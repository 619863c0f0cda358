// Arize's OpenInference conventions.
import type { Meaning } from "../../../net/traces-protocol.ts";
import type { JsonObject } from "../../../util/json.ts";
import {
  type Convention,
  callOf,
  contentOf,
  flattenedList,
  latestResults,
  objectOf,
  textOf,
  textsOf,
  tokensOf,
  toolMeaning,
  toolRequests,
} from "./attributes.ts";

export const openInference: Convention = ({ name, attributes }) => {
  switch (textOf(attributes["openinference.span.kind"])?.toUpperCase()) {
    case "LLM":
      return modelOf(attributes);
    case "TOOL":
      return toolOf(name, attributes);
    case "RETRIEVER":
      return retrievalOf(attributes);
    case "AGENT":
      return { type: "agent" };
    default:
      return undefined;
  }
};

function modelOf(attributes: JsonObject): Meaning {
  const output = flattenedList(attributes, "llm.output_messages");
  const calls = output
    .flatMap((message) => flattenedList(message, "message.tool_calls"))
    .map((call) => callOf(call["tool_call.function.name"], call["tool_call.id"], call["tool_call.function.arguments"]));
  const input = flattenedList(attributes, "llm.input_messages");
  return {
    type: "model",
    models: textsOf(objectOf(attributes["llm.invocation_parameters"])?.model, attributes["llm.model_name"]),
    tokens: tokensOf(attributes["llm.token_count.prompt"], attributes["llm.token_count.completion"]),
    ...toolRequests(output.length > 0 ? calls : undefined, [attributes["llm.finish_reason"]]),
    results: latestResults(
      input.map((sent) => ({ id: sent["message.tool_call_id"], result: sent["message.content"] })),
    ),
  };
}

function toolOf(spanName: string, attributes: JsonObject): Meaning | undefined {
  // The instrumentation of OpenAI Agents writes a handoff, and the listing of an MCP server's tools, as tool spans.
  const target = /^handoff to (.+)/.exec(spanName)?.[1];
  if (target) return { type: "handoff", target };
  if (spanName === "mcp_tools" && !attributes["tool.name"]) return undefined;
  return toolMeaning(
    callOf(
      attributes["tool.name"] ?? spanName,
      attributes["tool.id"] ?? attributes["tool_call.id"],
      attributes["input.value"],
      attributes["output.value"],
    ),
  );
}

function retrievalOf(attributes: JsonObject): Meaning {
  const documents = flattenedList(attributes, "retrieval.documents").map((document) =>
    Object.fromEntries(
      Object.entries(document).map(([key, value]) => [
        key.replace(/^document\./, ""),
        key === "document.metadata" ? (objectOf(value) ?? value) : value,
      ]),
    ),
  );
  // An empty list leaves no attribute, and neither does a hidden one. Only the span's output tells them apart.
  const isHidden = "output.value" in attributes && contentOf(attributes["output.value"]) === undefined;
  return { type: "retrieval", documents: isHidden && documents.length === 0 ? undefined : documents };
}
