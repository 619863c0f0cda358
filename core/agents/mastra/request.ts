import type { AnsweredCall } from "../../types/messages.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import type { AgentInput } from "../agent-type.ts";
import { answerOf, approves, chatMessage, dataUrl, messageParts, type PartFormat } from "../frameworks/caller.ts";
import type { FrameworkConfig } from "../frameworks/config.ts";
import type { Thread } from "./thread.ts";

const FORMAT: PartFormat = {
  text: (text) => ({ type: "text", text }),
  file: (file) => ({ type: "file", mediaType: file.media_type, filename: file.name, data: dataUrl(file) }),
};

/** The last step of the path to post to, and the body's fields. A paused run is continued at a route of its own. */
export function runRequest(
  config: FrameworkConfig,
  input: AgentInput,
  { pause, messages }: Thread,
): { action: string; fields: JsonObject } {
  const { message, conversationId } = input;
  const context = {
    requestContext: input.variables,
    // Each trial is a resource of its own, so that trials share no working memory.
    ...(!messages && { memory: { thread: conversationId, resource: conversationId } }),
  };
  if (!pause || !message)
    return { action: "stream", fields: { ...context, messages: [...(messages ?? []), ...newMessages(config, input)] } };
  const call = { ...context, runId: pause.runId, toolCallId: pause.toolCallId };
  if (!pause.isApproval) return { action: "resume-stream", fields: { ...call, resumeData: answerOf(message) } };
  return { action: approves(message) ? "approve-tool-call" : "decline-tool-call", fields: call };
}

function newMessages(config: FrameworkConfig, { message, answeredCalls, history, memory }: AgentInput): Json[] {
  if (answeredCalls) return [{ role: "tool", content: answeredCalls.map(toolResult) }];
  const earlier = memory ? [] : history.map(chatMessage);
  return message ? [...earlier, { role: "user", content: messageParts(message, config, FORMAT) }] : earlier;
}

function toolResult({ id, name, result = null, error }: AnsweredCall): Json {
  const output = error === undefined ? { type: "json", value: result } : { type: "error-text", value: error };
  return { type: "tool-result", toolCallId: id, toolName: name, output };
}
