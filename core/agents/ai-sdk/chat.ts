import type { AnsweredCall, Message } from "../../types/messages.ts";
import { splitThinking } from "../../util/thinking.ts";
import { textBeforeInterruption } from "../../voice/interruption.ts";
import type { AgentInput } from "../agent-type.ts";
import { approves, chatMessage, dataUrl, messageParts, type PartFormat } from "../frameworks/caller.ts";
import type { FrameworkConfig } from "../frameworks/config.ts";
import type { ToolCall } from "../frameworks/reply-collector.ts";
import { type Part, respondToApproval, type UiMessage } from "./ui-message.ts";

/** What `useChat` would keep between requests. It is stored as the agent's `memory`. */
export interface Chat {
  messages: UiMessage[];
  /** The calls that wait for the caller's approval. */
  waiting: ToolCall[];
}

const FORMAT: PartFormat = {
  text: (text) => ({ type: "text", text }),
  file: (file) => ({ type: "file", mediaType: file.media_type, filename: file.name, url: dataUrl(file) }),
};

/** A copy of the chat so far, or on the first turn a new one that holds the scenario's history. */
export function chatOf({ memory, history, conversationId }: AgentInput): Chat {
  if (memory) return structuredClone(memory) as unknown as Chat;
  const messages = history.map(chatMessage).map(({ role, content }, index) => ({
    id: `${conversationId}-history-${index}`,
    role,
    parts: [{ type: "text", text: content }],
  }));
  return { messages, waiting: [] };
}

export function partsToApprove(message: UiMessage | undefined): Part[] {
  return message?.parts.filter(({ state }) => state === "approval-requested") ?? [];
}

/** Puts the mocks' answers into the parts of the calls that the front end runs. */
export function addOutputs({ messages }: Chat, answers: AnsweredCall[]): void {
  for (const { id, result = null, error } of answers) {
    const part = messages.at(-1)?.parts.findLast(({ toolCallId }) => toolCallId === id);
    const outcome =
      error === undefined ? { state: "output-available", output: result } : { state: "output-error", errorText: error };
    Object.assign(part ?? {}, outcome);
  }
}

/** Adds the caller's step: an answer to each request for approval if there are any, and otherwise a new message. */
export function addStep({ messages }: Chat, message: Message, input: AgentInput, config: FrameworkConfig): void {
  const last = messages.at(-1);
  const requests = partsToApprove(last);
  for (const part of requests) respondToApproval(part, approves(message), message.text || undefined);
  if (requests.length > 0) return;
  const heard = message.interrupts && textBeforeInterruption(input.transcript, input.turn - 1);
  if (last && heard) last.parts = last.parts.flatMap((part) => (isSpeech(part) ? cutTo(part, heard.shift()) : part));
  const parts = messageParts(message, config, FORMAT) as Part[];
  messages.push({ id: `${input.conversationId}-turn-${input.turn}`, role: "user", parts });
}

function isSpeech({ type, text = "" }: Part): boolean {
  return type === "text" && splitThinking(text).speech.trim() !== "";
}

function cutTo(part: Part, heard: string | undefined): Part[] {
  return heard === undefined ? [] : [{ ...part, text: heard }];
}
