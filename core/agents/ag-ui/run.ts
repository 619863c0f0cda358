import type { Operation } from "fast-json-patch";
import type { Io } from "../../net/io.ts";
import { Fault } from "../../types/fault.ts";
import type { Json } from "../../util/json.ts";
import type { AgentAnswer } from "../call-agent.ts";
import { eventJson } from "../protocol.ts";
import { sseEvents } from "../sse.ts";
import { type MadeCall, RunCalls } from "./calls.ts";
import {
  type CallFields,
  type Finished,
  type Message,
  parseEvent,
  type RunEvent,
  type TextFields,
  textOf,
} from "./events.ts";

/** Folds the events of one run into what it added to the thread. */
export class Run {
  readonly calls: RunCalls;
  state: Json;
  stateChanged = false;
  firstOutputAt?: number;
  /** The thread before this run, as sent or as the last snapshot has it. */
  private earlier: Message[];
  private added: Message[] = [];
  /** Those of `added` that a snapshot took out of the thread after the caller had seen them. */
  private readonly withdrawn = new Set<Message>();
  private readonly sent: Message[];
  private readonly io: Io;
  private lastMessageId?: string;
  private lastCallId?: string;

  constructor(sent: Message[], state: Json, io: Io) {
    this.sent = sent;
    this.earlier = sent;
    this.calls = new RunCalls(sent.flatMap(({ toolCalls }) => toolCalls ?? []));
    this.state = structuredClone(state);
    this.io = io;
  }

  async read(answer: AgentAnswer): Promise<Finished> {
    const { who } = answer;
    for await (const { data } of sseEvents(answer)) {
      const event = data.trim() === "" ? undefined : parseEvent(eventJson(data, who), who);
      if (event?.type === "RUN_FINISHED") return event;
      if (event) await this.take(event, who);
      this.firstOutputAt ??= this.words().length > 0 ? this.io.now() : undefined;
    }
    throw new Fault(
      "agent",
      `${who} ended its stream without RUN_FINISHED. Check its log, and any proxy before its \`url\`.`,
    );
  }

  words(): string[] {
    return this.added.filter(hasWords).map(textOf);
  }

  messages(): Message[] {
    return [...this.earlier, ...this.added.filter((message) => !this.withdrawn.has(message))];
  }

  private async take(event: Exclude<RunEvent, Finished>, who: string): Promise<void> {
    switch (event.type) {
      case "TEXT_MESSAGE_START":
      case "TEXT_MESSAGE_CONTENT":
      case "TEXT_MESSAGE_CHUNK":
        return this.addText(event);
      case "TOOL_CALL_START":
      case "TOOL_CALL_ARGS":
      case "TOOL_CALL_CHUNK":
        return this.addToCall(event, who);
      case "TOOL_CALL_RESULT": {
        const result = { id: event.messageId, role: "tool", toolCallId: event.toolCallId, content: event.content };
        this.added.push(result);
        const made = this.calls.awaiting(event.toolCallId);
        if (made) made.result = result;
        return;
      }
      case "MESSAGES_SNAPSHOT":
        return this.takeSnapshot(event.messages);
      case "STATE_SNAPSHOT":
      case "STATE_DELTA":
        this.state = "snapshot" in event ? event.snapshot : await patched(this.state, event.delta as Operation[], who);
        this.stateChanged = true;
        return;
      case "RUN_ERROR":
        throw new Fault(
          "agent",
          `${who} ended its run with an error${event.code ? ` (${event.code})` : ""}: ${event.message}`,
        );
    }
  }

  private message(id: string, role = "assistant"): Message {
    const found = this.added.findLast((message) => message.id === id && message.role !== "tool");
    const message = found ?? { id, role };
    if (found) this.withdrawn.delete(found);
    else this.added.push(message);
    return message;
  }

  private addText({ messageId, role, delta }: TextFields): void {
    this.lastMessageId = messageId ?? this.lastMessageId ?? this.io.uniqueId();
    const message = this.message(this.lastMessageId, role ?? undefined);
    message.content = textOf(message) + (delta ?? "");
  }

  private addToCall(event: CallFields & { type: string }, who: string): void {
    const { toolCallId, toolCallName, parentMessageId, delta } = event;
    const id = toolCallId ?? this.lastCallId ?? "";
    const latest = this.calls.latest(id);
    let call = latest && !beginsAnother(event, latest) ? latest.call : undefined;
    if (!call) {
      if (!id || !toolCallName)
        throw new Fault("agent", `${who} sent arguments for a tool call that it had not started.`);
      call = { id, type: "function", function: { name: toolCallName, arguments: "" } };
      this.calls.made.push({ call });
      const parent = this.message(parentMessageId ?? id);
      parent.toolCalls = [...(parent.toolCalls ?? []), call];
    }
    call.function.arguments += delta ?? "";
    this.lastCallId = id;
  }

  /** Agents that store the thread may give its messages new ids, so the new ones are also told by their place. */
  private takeSnapshot(messages: Message[]): void {
    const sentIds = new Set(this.sent.map(({ id }) => id));
    const answered = this.sent.flatMap(({ toolCallId }) => toolCallId ?? []);
    // Each result that was sent accounts for one message, since a new call may have the same id.
    const wasAnswered = (id: string) => answered.includes(id) && answered.splice(answered.indexOf(id), 1).length > 0;
    const wereSent = messages.map(
      ({ id, role, toolCallId }) => wasAnswered(toolCallId ?? "") || role === "user" || sentIds.has(id),
    );
    const start = wereSent.lastIndexOf(true) + 1;
    this.earlier = messages.slice(0, start);
    // A snapshot from before the answer takes nothing back.
    if (start === messages.length) return;
    this.calls.takeSnapshot(messages.slice(start));
    this.added = this.keepingWhatWasSeen(messages.slice(start));
  }

  private keepingWhatWasSeen(snapshot: Message[]): Message[] {
    const squeezed = (message: Message) => (hasWords(message) ? textOf(message).replace(/\s/g, "") : "");
    const whole = snapshot.map(squeezed).join("");
    const merged = [...snapshot];
    let place = 0;
    for (const seen of this.added.filter(hasWords)) {
      const text = squeezed(seen);
      if (whole.includes(text)) {
        place = merged.findIndex((other, index) => index >= place && squeezed(other).includes(text)) + 1 || place;
      } else {
        merged.splice(place++, 0, seen);
        this.withdrawn.add(seen);
      }
    }
    return merged;
  }
}

function hasWords(message: Message): boolean {
  return message.role === "assistant" && textOf(message).trim() !== "";
}

/** A chunk may repeat its tool's name, and a start may be sent twice. */
function beginsAnother({ type, toolCallName }: CallFields & { type: string }, { call, result }: MadeCall): boolean {
  if (!toolCallName) return false;
  const startsAgain = type === "TOOL_CALL_START" && call.function.arguments !== "";
  return result !== undefined || toolCallName !== call.function.name || startsAgain;
}

async function patched(state: Json, delta: Operation[], who: string): Promise<Json> {
  const { applyPatch } = (await import("fast-json-patch")).default;
  try {
    return applyPatch(state, delta, true).newDocument;
  } catch (error) {
    const [cause] = (error as Error).message.split("\n");
    throw new Fault(
      "agent",
      `${who} sent a STATE_DELTA that does not fit its state (${cause}). It sent: ${JSON.stringify(delta)}`,
    );
  }
}
