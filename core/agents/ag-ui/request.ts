import type { AnsweredCall, Attachment } from "../../types/messages.ts";
import { asText, type Json, type JsonObject } from "../../util/json.ts";
import { textOrCue } from "../../voice/cues.ts";
import type { AgentInput } from "../agent-type.ts";
import { contextFields, truncateInterruptedReply } from "../input.ts";
import type { AgUiMessage } from "./events.ts";

/** What a front end would keep between runs. It is stored as the agent's `memory`. */
export interface Thread {
  messages: AgUiMessage[];
  state: Json;
  /** The ids of the interrupts that the caller's next message answers. */
  interrupts: string[];
  /** The ids of the calls that are in the transcript though their results have not come. */
  unanswered: string[];
}

/** The thread so far, or on the first turn a new one that holds the scenario's history. */
export function threadOf(input: AgentInput): Thread {
  const { memory, history, conversationId } = input;
  if (memory) {
    const thread = memory as unknown as Thread;
    return { ...thread, messages: truncateInterruptedReply(thread.messages as JsonObject[], input) as AgUiMessage[] };
  }
  const messages = history.map(({ role, text }, index) => ({
    id: `${conversationId}-history-${index}`,
    role: role === "caller" ? "user" : "assistant",
    content: text,
  }));
  return { messages, state: {}, interrupts: [], unanswered: [] };
}

/** The thread's messages with the caller's next one, or with the results of the calls that the agent waits for. */
export function messagesToSend(
  thread: Thread,
  { message, answeredCalls }: AgentInput,
  newId: () => string,
): AgUiMessage[] {
  if (answeredCalls) return [...thread.messages, ...answeredCalls.map((call) => toolMessage(call, newId()))];
  return message ? [...thread.messages, { id: newId(), role: "user", content: userContent(message) }] : thread.messages;
}

/** The request's body: an AG-UI `RunAgentInput`. */
export function runInput(thread: Thread, messages: AgUiMessage[], input: AgentInput, runId: string): JsonObject {
  const { message, tools = [] } = input;
  const payload = message?.input ?? (message ? textOrCue(message) : "");
  const resume = thread.interrupts.map((interruptId) => ({ interruptId, status: "resolved", payload }));
  return {
    threadId: input.conversationId,
    runId,
    protocolVersion: "1.0",
    messages: messages as JsonObject[],
    state: thread.state,
    tools: tools.map(({ name, description = "", parameters = { type: "object", properties: {} } }) => ({
      name,
      description,
      parameters,
    })),
    context: [],
    forwardedProps: { ...contextFields(input), input: message?.input ?? null },
    ...(resume.length > 0 && { resume }),
  };
}

function toolMessage({ id: toolCallId, result, error }: AnsweredCall, id: string): AgUiMessage {
  // Many agents show their model only `content`, so the error goes there too.
  if (error !== undefined) return { id, role: "tool", toolCallId, content: JSON.stringify({ error }), error };
  return { id, role: "tool", toolCallId, content: asText(result ?? null) };
}

function userContent(message: NonNullable<AgentInput["message"]>): Json {
  const { input, attachments = [] } = message;
  const text = textOrCue(message);
  const content = text === "" && input !== undefined ? asText(input) : text;
  if (attachments.length === 0) return content;
  return [...(content === "" ? [] : [{ type: "text", text: content }]), ...attachments.map(filePart)];
}

function filePart({ name, media_type, base64 }: Attachment): JsonObject {
  return {
    type: media_type.startsWith("image/") ? "image" : "document",
    source: { type: "data", value: base64, mimeType: media_type },
    metadata: { filename: name },
  };
}
