import type { Operation } from "fast-json-patch";
import { Fault } from "../fault.ts";
import type { Io } from "../io.ts";
import type { Json } from "../json.ts";
import {
  type CallFields,
  type Finished,
  type Message,
  parseEvent,
  type RunEvent,
  type TextFields,
  type ToolCall,
  textOf,
} from "./ag-ui-events.ts";
import type { AgentAnswer } from "./call-agent.ts";
import { eventJson } from "./protocol.ts";
import { sseEvents } from "./sse.ts";

/** Folds the events of one run into what it added to the thread. */
export class Run {
  /** The thread before this run, as sent or as the last snapshot has it. */
  earlier: Message[];
  added: Message[] = [];
  /** By call id. They are kept apart from the messages, since a snapshot may leave out a call that was made. */
  readonly calls = new Map<string, ToolCall>();
  readonly results = new Map<string, Message>();
  state: Json;
  stateChanged = false;
  firstOutputAt?: number;
  private readonly sent: Message[];
  private readonly io: Io;
  private lastMessageId?: string;
  private lastCallId?: string;

  constructor(sent: Message[], state: Json, io: Io) {
    this.sent = sent;
    this.earlier = sent;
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
    const texts = this.added.filter(({ role }) => role === "assistant").map(textOf);
    return texts.filter((text) => text.trim() !== "");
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
        this.results.set(event.toolCallId, result);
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
    if (found) return found;
    const message = { id, role };
    this.added.push(message);
    return message;
  }

  private addText({ messageId, role, delta }: TextFields): void {
    this.lastMessageId = messageId ?? this.lastMessageId ?? this.io.uniqueId();
    const message = this.message(this.lastMessageId, role ?? undefined);
    message.content = textOf(message) + (delta ?? "");
  }

  private addToCall({ toolCallId, toolCallName, parentMessageId, delta }: CallFields, who: string): void {
    const id = toolCallId ?? this.lastCallId ?? "";
    let call = this.calls.get(id);
    if (!call) {
      if (!id || !toolCallName)
        throw new Fault("agent", `${who} sent arguments for a tool call that it had not started.`);
      call = { id, type: "function", function: { name: toolCallName, arguments: "" } };
      this.calls.set(id, call);
      const parent = this.message(parentMessageId ?? id);
      parent.toolCalls = [...(parent.toolCalls ?? []), call];
    }
    call.function.arguments += delta ?? "";
    this.lastCallId = id;
  }

  /** Agents that store the thread may give its messages new ids, so the new ones are also told by their place. */
  private takeSnapshot(messages: Message[]): void {
    const sentIds = new Set(this.sent.map(({ id }) => id));
    const answered = new Set(this.sent.flatMap(({ toolCallId }) => toolCallId ?? []));
    const wasSent = ({ id, role, toolCallId }: Message) =>
      role === "user" || sentIds.has(id) || answered.has(toolCallId ?? "");
    const start = messages.findLastIndex(wasSent) + 1;
    this.earlier = messages.slice(0, start);
    // A snapshot from before the answer takes nothing back.
    if (start < messages.length) this.added = messages.slice(start);
    for (const message of this.added) {
      for (const call of message.toolCalls ?? []) this.calls.set(call.id, call);
      if (message.toolCallId) this.results.set(message.toolCallId, message);
    }
  }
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
