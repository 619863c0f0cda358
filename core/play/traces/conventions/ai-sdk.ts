// The Vercel AI SDK's own spans: its only ones up to version 6, and those of `LegacyOpenTelemetry` since.
import {
  type Convention,
  callOf,
  objectsOf,
  textOf,
  textsOf,
  tokensOf,
  toolMeaning,
  toolRequests,
} from "./attributes.ts";

export const aiSdk: Convention = ({ attributes }) => {
  const operation = textOf(attributes["ai.operationId"]) ?? "";
  if (operation === "ai.toolCall") {
    const part = (name: string) => attributes[`ai.toolCall.${name}`];
    return toolMeaning(callOf(part("name"), part("id"), part("args"), part("result")));
  }
  const [isGeneration, step] = /^ai\.(?:generate|stream)(?:Text|Object)(\.do\w+)?$/.exec(operation) ?? [];
  if (!isGeneration) return undefined;
  const usage = {
    models: textsOf(attributes["ai.model.id"], attributes["ai.response.model"]),
    tokens: tokensOf(
      attributes["ai.usage.inputTokens"] ?? attributes["ai.usage.promptTokens"],
      attributes["ai.usage.outputTokens"] ?? attributes["ai.usage.completionTokens"],
    ),
  };
  if (!step) return { type: "agent", ...usage };
  const calls = objectsOf(attributes["ai.response.toolCalls"])?.map((call) =>
    callOf(call.toolName, call.toolCallId, call.input ?? call.args),
  );
  const responseId = textOf(attributes["ai.response.id"]);
  return { type: "model", responseId, ...usage, ...toolRequests(calls, [attributes["ai.response.finishReason"]]) };
};
