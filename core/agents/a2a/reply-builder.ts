import { Fault } from "../../types/fault.ts";
import type { AgentMessage } from "../../types/transcript.ts";
import { canonicalJson, isObject, type Json } from "../../util/json.ts";
import { SpeechTimer } from "../../util/thinking.ts";
import type { AgentReply } from "../agent-type.ts";
import type { Endpoint } from "./card.ts";
import type { A2aEvent, A2aMessage, A2aPart, TaskStatus } from "./events.ts";

/** A task that is waiting for the caller's input, with the artifacts that it has sent. It is stored in `memory`. */
export type OpenTask = { id: string; questionId: string | null; artifacts: [string, A2aPart[]][] };

/** The states in which a task sends nothing more until the caller does. */
const FINISHED_STATES = new Set(["completed", "failed", "canceled", "rejected", "input-required", "auth-required"]);

/** Builds the reply to one message from the messages, tasks and updates that an A2A agent sends. */
export class ReplyBuilder {
  taskId?: string;
  contextId?: string;
  #status: TaskStatus = { state: "submitted" };
  /** The status messages sent while the task was working. */
  #progress: A2aMessage[] = [];
  /** Standalone messages that arrived in a task's stream. */
  readonly #streamedMessages: A2aMessage[] = [];
  #lastEventWasMessage = false;
  readonly #timer = new SpeechTimer();
  readonly #artifacts: Map<string, A2aPart[]>;
  /** The artifact parts that are already in the transcript, from earlier turns of this task. */
  readonly #earlierParts: Map<string, A2aPart[]>;
  readonly #resumed?: OpenTask;
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint, resumed?: OpenTask) {
    this.#endpoint = endpoint;
    this.#resumed = resumed;
    this.#artifacts = new Map(resumed?.artifacts);
    this.#earlierParts = new Map(resumed?.artifacts);
  }

  get isFinished(): boolean {
    return FINISHED_STATES.has(this.#status.state);
  }

  add({ message, task, statusUpdate, artifactUpdate }: A2aEvent, now: number, streamed: boolean): void {
    this.contextId = (message ?? task ?? statusUpdate ?? artifactUpdate)?.contextId || this.contextId;
    this.taskId = task?.id ?? (statusUpdate ?? artifactUpdate)?.taskId ?? this.taskId;
    this.#lastEventWasMessage = message !== undefined && streamed && this.taskId !== undefined;
    if (message && this.#lastEventWasMessage) this.#streamedMessages.push(message);
    else if (message) this.#status = { state: "completed", message };
    if (task) {
      for (const { artifactId, parts } of task.artifacts) this.#artifacts.set(artifactId, parts);
      const lastUserIndex = task.history.findLastIndex(({ role }) => /user/i.test(role ?? ""));
      if (lastUserIndex >= 0) this.#progress = task.history.slice(lastUserIndex + 1);
      if (!(streamed && this.#isOldQuestion(task.status))) this.#setStatus(task.status);
    }
    if (statusUpdate) this.#setStatus(statusUpdate.status, true);
    if (artifactUpdate) {
      const { artifactId, parts } = artifactUpdate.artifact;
      const before = artifactUpdate.append ? (this.#artifacts.get(artifactId) ?? []) : [];
      if (!artifactUpdate.append) this.#earlierParts.delete(artifactId);
      this.#artifacts.set(artifactId, [...before, ...parts]);
      this.#timer.add(textOf(parts, ""), now);
    }
  }

  /** Completes the task if its stream's last event was a message. A message ends a task only if nothing follows it. */
  streamClosed(): void {
    if (this.#lastEventWasMessage) this.#status = { state: "completed", message: this.#streamedMessages.pop() };
  }

  /** The text that had arrived when a reply failed partway through. */
  textSoFar(): string[] {
    const results = [...this.#artifacts].map(([id, parts]) => textOf(this.#newParts(id, parts), ""));
    const messages = [
      ...progressMessages(this.#progress),
      ...this.#streamedMessages.map(({ parts }) => messageOf(parts, "\n")),
    ];
    return [...messages.map(({ text }) => text), ...results].filter((text) => text.trim() !== "");
  }

  openTask(): OpenTask | undefined {
    if (this.#status.state !== "input-required" || !this.taskId) return undefined;
    return { id: this.taskId, questionId: this.#status.message?.messageId ?? null, artifacts: [...this.#artifacts] };
  }

  /** The finished reply. Throws a `Fault` if the task failed. */
  reply(who: string): AgentReply {
    const finalParts = this.#status.message?.parts ?? [];
    this.#throwIfFailed(who, textOf(finalParts, "\n"));
    const artifacts = [...this.#artifacts].map(([id, parts]) => this.#newParts(id, parts));
    const streamedMessages = this.#streamedMessages.map(({ parts }) => parts);
    const results = [
      ...streamedMessages.map((parts) => messageOf(parts, "\n")),
      ...artifacts.map((parts) => messageOf(parts, "")),
    ];
    const last = messageOf(finalParts, "\n");
    const isRepeat = !last.cards && results.some(({ text }) => text.trim() === last.text.trim());
    const answer = [...results, ...(isRepeat ? [] : [last])].filter(({ text, cards }) => text.trim() !== "" || cards);
    const data = [...streamedMessages.flat(), ...artifacts.flat(), ...finalParts].flatMap((part) =>
      "data" in part ? [this.#unwrapData(part.data)] : [],
    );
    const hasAnswer = answer.length > 0 || data.length > 0;
    return {
      // Progress messages count as the answer only if the agent said nothing else.
      messages: hasAnswer ? answer : progressMessages(this.#progress),
      state: { output: data.length > 1 ? data : data[0] },
      firstOutputAt: this.#timer.firstSpeechAt(),
    };
  }

  /** Whether this is last turn's question. A resumed task's stream begins with the task in its earlier state. */
  #isOldQuestion({ state, message }: TaskStatus): boolean {
    return state === "input-required" && this.#resumed?.questionId === (message?.messageId ?? null);
  }

  /** An update's message is always new, even if it shares an id with the last. A whole task may repeat its last one. */
  #setStatus(status: TaskStatus, isUpdate = false): void {
    this.#status = status;
    const { message } = status;
    if (!message || this.isFinished || /user/i.test(message.role ?? "")) return;
    if (isUpdate || !this.#progress.some(({ messageId }) => messageId === message.messageId))
      this.#progress.push(message);
  }

  #newParts(id: string, parts: A2aPart[]): A2aPart[] {
    const earlierParts = this.#earlierParts.get(id) ?? [];
    return canonicalJson(parts.slice(0, earlierParts.length)) === canonicalJson(earlierParts)
      ? parts.slice(earlierParts.length)
      : parts;
  }

  /** The REST binding of 0.3 wraps data once more. */
  #unwrapData(data: Json): Json {
    const { version, binding } = this.#endpoint;
    return version === "0.3" && binding === "HTTP+JSON" && isObject(data) ? (data.data ?? {}) : data;
  }

  #throwIfFailed(who: string, reason: string): void {
    const { state } = this.#status;
    const said = reason.trim() && ` It said: ${reason}`;
    if (state === "auth-required") {
      throw new Fault("agent_connection", `${who} needs more credentials for its task: check its \`headers\`.${said}`);
    }
    // A rejection with a reason is an answer, and often the one that the scenario expects.
    if (state === "failed" || state === "canceled" || (state === "rejected" && !said)) {
      throw new Fault("agent", `${who} ended its task as ${state}. Look in its log.${said}`);
    }
  }
}

/**
 * Converts progress updates to messages. Some agents stream their answer through them token by token, so they are
 * joined if any has a space at one end, or starts in the middle of a sentence.
 */
function progressMessages(progress: A2aMessage[]): AgentMessage[] {
  const messages = progress.map(({ parts }) => messageOf(parts, "\n"));
  const areTokens = messages.some(
    ({ text }, index) => /^\s| $/.test(text) || (index > 0 && /^[\p{Ll}\p{Lo}.,!?]/u.test(text)),
  );
  const allParts = progress.flatMap(({ parts }) => parts);
  return areTokens ? [messageOf(allParts, "")] : messages;
}

function textOf(parts: A2aPart[], separator: string): string {
  return parts.flatMap((part) => ("text" in part ? [part.text] : [])).join(separator);
}

function messageOf(parts: A2aPart[], separator: string): AgentMessage {
  const cards = parts.flatMap((part) => ("file" in part ? [{ title: part.file }] : []));
  return { text: textOf(parts, separator), ...(cards.length > 0 && { cards }) };
}
