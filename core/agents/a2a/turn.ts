import { Fault } from "../../types/fault.ts";
import type { AgentMessage } from "../../types/transcript.ts";
import { canonicalJson, isObject, type Json } from "../../util/json.ts";
import type { Reply } from "../agent-type.ts";
import type { Endpoint } from "./card.ts";
import type { A2aEvent, Message, Part, Status } from "./events.ts";

/** A task that waits for the caller, with what it has said already. */
export type OpenTask = { id: string; questionId: string | null; artifacts: [string, Part[]][] };

const SETTLED = new Set(["completed", "failed", "canceled", "rejected", "input-required", "auth-required"]);

/** Folds what an agent sends for one message into its answer. */
export class Turn {
  taskId?: string;
  contextId?: string;
  private status: Status = { state: "submitted" };
  private progress: Message[] = [];
  /** Messages that came inside a task's stream. */
  private readonly asides: Message[] = [];
  private endsInAside = false;
  private firstOutputAt?: number;
  private readonly artifacts: Map<string, Part[]>;
  /** The parts that earlier turns of this task showed. */
  private readonly shown: Map<string, Part[]>;
  private readonly resumed?: OpenTask;
  private readonly endpoint: Endpoint;

  constructor(endpoint: Endpoint, resumed?: OpenTask) {
    this.endpoint = endpoint;
    this.resumed = resumed;
    this.artifacts = new Map(resumed?.artifacts);
    this.shown = new Map(resumed?.artifacts);
  }

  get isSettled(): boolean {
    return SETTLED.has(this.status.state);
  }

  take({ message, task, statusUpdate, artifactUpdate }: A2aEvent, now: number, streamed: boolean): void {
    this.contextId = (message ?? task ?? statusUpdate ?? artifactUpdate)?.contextId || this.contextId;
    this.taskId = task?.id ?? (statusUpdate ?? artifactUpdate)?.taskId ?? this.taskId;
    this.endsInAside = message !== undefined && streamed && this.taskId !== undefined;
    if (message && this.endsInAside) this.asides.push(message);
    else if (message) this.status = { state: "completed", message };
    if (task) {
      for (const { artifactId, parts } of task.artifacts) this.artifacts.set(artifactId, parts);
      const asked = task.history.findLastIndex(({ role }) => /user/i.test(role ?? ""));
      if (asked >= 0) this.progress = task.history.slice(asked + 1);
      if (!(streamed && this.isOldQuestion(task.status))) this.setStatus(task.status);
    }
    if (statusUpdate) this.setStatus(statusUpdate.status, true);
    if (artifactUpdate) {
      const { artifactId, parts } = artifactUpdate.artifact;
      const before = artifactUpdate.append ? (this.artifacts.get(artifactId) ?? []) : [];
      if (!artifactUpdate.append) this.shown.delete(artifactId);
      this.artifacts.set(artifactId, [...before, ...parts]);
      if (parts.some((part) => "text" in part && part.text.trim() !== "")) this.firstOutputAt ??= now;
    }
  }

  /** A message is the end of a task only if nothing follows it. */
  streamClosed(): void {
    if (this.endsInAside) this.status = { state: "completed", message: this.asides.pop() };
  }

  /** What had arrived of an answer that broke off. */
  wordsSoFar(): string[] {
    const results = [...this.artifacts].map(([id, parts]) => textOf(this.unshown(id, parts), ""));
    const notes = [...notesOf(this.progress), ...this.asides.map(({ parts }) => messageOf(parts, "\n"))];
    return [...notes.map(({ text }) => text), ...results].filter((text) => text.trim() !== "");
  }

  openTask(): OpenTask | undefined {
    if (this.status.state !== "input-required" || !this.taskId) return undefined;
    return { id: this.taskId, questionId: this.status.message?.messageId ?? null, artifacts: [...this.artifacts] };
  }

  /** Throws if the task did not end in an answer. */
  reply(who: string): Reply {
    const closing = this.status.message?.parts ?? [];
    this.throwIfFailed(who, textOf(closing, "\n"));
    const artifacts = [...this.artifacts].map(([id, parts]) => this.unshown(id, parts));
    const asides = this.asides.map(({ parts }) => parts);
    const results = [
      ...asides.map((parts) => messageOf(parts, "\n")),
      ...artifacts.map((parts) => messageOf(parts, "")),
    ];
    const last = messageOf(closing, "\n");
    const isRepeat = !last.cards && results.some(({ text }) => text.trim() === last.text.trim());
    const answer = [...results, ...(isRepeat ? [] : [last])].filter(({ text, cards }) => text.trim() !== "" || cards);
    const data = [...asides.flat(), ...artifacts.flat(), ...closing].flatMap((part) =>
      "data" in part ? [this.valueOf(part.data)] : [],
    );
    const hasAnswer = answer.length > 0 || data.length > 0;
    return {
      // Notes on progress are not the answer, unless they are all that the agent says.
      messages: hasAnswer ? answer : notesOf(this.progress),
      state: { output: data.length > 1 ? data : data[0] },
      firstOutputAt: this.firstOutputAt,
    };
  }

  /** The stream of a resumed task begins with the task as it stood, still asking. */
  private isOldQuestion({ state, message }: Status): boolean {
    return state === "input-required" && this.resumed?.questionId === (message?.messageId ?? null);
  }

  /** An update is always new, though the pieces of one text may share an id. A task repeats its last status. */
  private setStatus(status: Status, isUpdate = false): void {
    this.status = status;
    const { message } = status;
    if (!message || this.isSettled || /user/i.test(message.role ?? "")) return;
    if (isUpdate || !this.progress.some(({ messageId }) => messageId === message.messageId))
      this.progress.push(message);
  }

  private unshown(id: string, parts: Part[]): Part[] {
    const shown = this.shown.get(id) ?? [];
    return canonicalJson(parts.slice(0, shown.length)) === canonicalJson(shown) ? parts.slice(shown.length) : parts;
  }

  /** The REST binding of 0.3 wraps data once more. */
  private valueOf(data: Json): Json {
    const { version, binding } = this.endpoint;
    return version === "0.3" && binding === "HTTP+JSON" && isObject(data) ? (data.data ?? {}) : data;
  }

  private throwIfFailed(who: string, reason: string): void {
    const { state } = this.status;
    const said = reason.trim() && ` It said: ${reason}`;
    if (state === "auth-required") {
      throw new Fault("agent_connection", `${who} needs more credentials for its task: check its \`headers\`.${said}`);
    }
    // A rejection in words is an answer, and often the one that a scenario hopes for.
    if (state === "failed" || state === "canceled" || (state === "rejected" && !said)) {
      throw new Fault("agent", `${who} ended its task as ${state}. Look in its log.${said}`);
    }
  }
}

/** Some agents stream their answer token by token as notes on progress. A token has a loose end or is no opening. */
function notesOf(progress: Message[]): AgentMessage[] {
  const notes = progress.map(({ parts }) => messageOf(parts, "\n"));
  const areTokens = notes.some(
    ({ text }, index) => /^\s| $/.test(text) || (index > 0 && /^[\p{Ll}\p{Lo}.,!?]/u.test(text)),
  );
  return areTokens
    ? [
        messageOf(
          progress.flatMap(({ parts }) => parts),
          "",
        ),
      ]
    : notes;
}

function textOf(parts: Part[], separator: string): string {
  return parts.flatMap((part) => ("text" in part ? [part.text] : [])).join(separator);
}

function messageOf(parts: Part[], separator: string): AgentMessage {
  const cards = parts.flatMap((part) => ("file" in part ? [{ title: part.file }] : []));
  return { text: textOf(parts, separator), ...(cards.length > 0 && { cards }) };
}
