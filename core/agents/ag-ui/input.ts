import type { AnsweredCall, Attachment } from "../../types/messages.ts";
import { asText, type Json, type JsonObject } from "../../util/json.ts";
import { wordsOf } from "../../voice/cues.ts";
import type { Exchange } from "../agent-type.ts";
import { keepOnlyHeard } from "../heard-history.ts";
import { circumstances } from "../protocol.ts";
import type { Message } from "./events.ts";

/** What a front end would keep between runs. */
export interface Thread {
  messages: Message[];
  state: Json;
  /** The ids of the interrupts that the caller's next message answers. */
  interrupts: string[];
  /** The ids of the calls that are in the transcript though their results have not come. */
  unanswered: string[];
}

export function threadOf(exchange: Exchange): Thread {
  const { memory, history, conversationId } = exchange;
  if (memory) {
    const thread = memory as unknown as Thread;
    return { ...thread, messages: keepOnlyHeard(thread.messages as JsonObject[], exchange) as Message[] };
  }
  const messages = history.map(({ role, text }, index) => ({
    id: `${conversationId}-history-${index}`,
    role: role === "caller" ? "user" : "assistant",
    content: text,
  }));
  return { messages, state: {}, interrupts: [], unanswered: [] };
}

/** The thread's messages with the caller's next one, or with the results of the calls that the agent waits for. */
export function messagesToSend(thread: Thread, { message, answeredCalls }: Exchange, newId: () => string): Message[] {
  if (answeredCalls) return [...thread.messages, ...answeredCalls.map((call) => toolMessage(call, newId()))];
  return message ? [...thread.messages, { id: newId(), role: "user", content: userContent(message) }] : thread.messages;
}

export function runInput(thread: Thread, messages: Message[], exchange: Exchange, runId: string): JsonObject {
  const { message, tools = [] } = exchange;
  const payload = message?.input ?? (message ? wordsOf(message) : "");
  const resume = thread.interrupts.map((interruptId) => ({ interruptId, status: "resolved", payload }));
  return {
    threadId: exchange.conversationId,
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
    forwardedProps: { ...circumstances(exchange), input: message?.input ?? null },
    ...(resume.length > 0 && { resume }),
  };
}

function toolMessage({ id: toolCallId, result, error }: AnsweredCall, id: string): Message {
  // Many agents show their model only `content`, so an error is there too.
  if (error !== undefined) return { id, role: "tool", toolCallId, content: JSON.stringify({ error }), error };
  return { id, role: "tool", toolCallId, content: asText(result ?? null) };
}

function userContent(message: NonNullable<Exchange["message"]>): Json {
  const { input, attachments = [] } = message;
  const text = wordsOf(message);
  const words = text === "" && input !== undefined ? asText(input) : text;
  if (attachments.length === 0) return words;
  return [...(words === "" ? [] : [{ type: "text", text: words }]), ...attachments.map(filePart)];
}

function filePart({ name, media_type, base64 }: Attachment): JsonObject {
  return {
    type: media_type.startsWith("image/") ? "image" : "document",
    source: { type: "data", value: base64, mimeType: media_type },
    metadata: { filename: name },
  };
}
