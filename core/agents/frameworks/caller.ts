// Reads the caller's step as a message, or as the answer to a question that the agent has paused on.
import { Fault } from "../../types/fault.ts";
import type { Attachment, HistoryMessage, Message } from "../../types/messages.ts";
import { asText, type Json } from "../../util/json.ts";
import { placeholdersIn } from "../../util/templates.ts";
import { textOrCue } from "../../voice/cues.ts";
import type { FrameworkConfig } from "./config.ts";

const APPROVES = /^\W*(approved?|yes|yeah|yep|ok|okay|sure|confirm(ed)?)\b/i;
const REJECTS = /^\W*(reject(ed)?|no|nope|deny|denied|declined?)\b/i;

/** How a framework writes the parts of a message. */
export interface PartFormat {
  text(text: string): Json;
  file(attachment: Attachment): Json;
}

/** The caller's words and files, as a framework's parts. If the step has no words, its `input` stands in for them. */
export function messageParts(message: Message, { request }: FrameworkConfig, format: PartFormat): Json[] {
  const { input, attachments = [] } = message;
  const words = textOrCue(message);
  const sendsInput = placeholdersIn(JSON.stringify(request ?? {})).some(({ name }) => /^input(\.|$)/.test(name));
  if (words !== "" && input !== undefined && !sendsInput) {
    const advice = "Put `{{input}}` in the agent's `request`, in the field where it expects it.";
    throw new Fault("agent_connection", `This type of agent has no place for \`input\` beside words. ${advice}`);
  }
  const text = words === "" && input !== undefined ? asText(input) : words;
  return [...(text === "" && attachments.length > 0 ? [] : [format.text(text)]), ...attachments.map(format.file)];
}

export function dataUrl({ media_type, base64 }: Attachment): string {
  return `data:${media_type};base64,${base64}`;
}

export function chatMessage({ role, text }: HistoryMessage): { role: string; content: string } {
  return { role: role === "caller" ? "user" : "assistant", content: text };
}

/** The caller's answer to a question: the step's `input`, or else its words. */
export function answerOf(message: Message): Json {
  if (message.attachments?.length)
    throw new Fault("agent_connection", "The agent has paused for an answer, which cannot carry the step's `attach`.");
  return message.input === undefined ? textOrCue(message) : message.input;
}

/** Whether the caller approves a tool call. An unclear answer is an error, since either guess could pass a check. */
export function approves(message: Message): boolean {
  const answer = answerOf(message);
  if (typeof answer === "boolean") return answer;
  if (typeof answer === "string" && (APPROVES.test(answer) || REJECTS.test(answer))) return APPROVES.test(answer);
  const advice = 'Begin the step with "Yes" or "No", or give it `input: true` or `input: false`.';
  const problem = "The agent asked for approval of a tool call, and the caller neither gave nor refused it.";
  throw new Fault("agent_connection", `${problem} ${advice} The caller said: ${asText(answer)}`);
}
