import type { Operation } from "fast-json-patch";
import type { Io } from "../../net/io.ts";
import { Fault } from "../../types/fault.ts";
import type { Json } from "../../util/json.ts";
import { SpeechTimer } from "../../util/thinking.ts";
import { type AgentResponse, parseJsonEvent, sseEvents } from "../response.ts";
import {
  type AgUiMessage,
  parseEvent,
  type RunEvent,
  type RunFinished,
  type TextFields,
  type ToolCallFields,
  textOf,
} from "./events.ts";
import { ToolCallTracker, type TrackedToolCall } from "./tool-calls.ts";

/** Reads the events of one AG-UI run, and tracks the messages, tool calls and state that it adds to the thread. */
export class RunReader {
  readonly toolCalls: ToolCallTracker;
  state: Json;
  stateChanged = false;
  readonly timer = new SpeechTimer();
  /** The thread before this run, as sent or as the last snapshot has it. */
  #earlier: AgUiMessage[];
  #added: AgUiMessage[] = [];
  /** Added messages that a snapshot removed from the thread after the caller had seen them. */
  readonly #withdrawn = new Set<AgUiMessage>();
  readonly #sent: AgUiMessage[];
  readonly #io: Io;
  #lastMessageId?: string;
  #lastCallId?: string;

  constructor(sent: AgUiMessage[], state: Json, io: Io) {
    this.#sent = sent;
    this.#earlier = sent;
    this.toolCalls = new ToolCallTracker(sent.flatMap(({ toolCalls }) => toolCalls ?? []));
    this.state = structuredClone(state);
    this.#io = io;
  }

  async read(response: AgentResponse): Promise<RunFinished> {
    const { who } = response;
    for await (const { data } of sseEvents(response)) {
      const event = data.trim() === "" ? undefined : parseEvent(parseJsonEvent(data, who), who);
      if (event?.type === "RUN_FINISHED") return event;
      if (event) await this.#apply(event, who);
    }
    throw new Fault(
      "agent",
      `${who} ended its stream without RUN_FINISHED. Check its log, and any proxy in front of its \`url\`.`,
    );
  }

  texts(): string[] {
    return this.#added.filter(isAssistantText).map(textOf);
  }

  messages(): AgUiMessage[] {
    return [...this.#earlier, ...this.#added.filter((message) => !this.#withdrawn.has(message))];
  }

  async #apply(event: Exclude<RunEvent, RunFinished>, who: string): Promise<void> {
    switch (event.type) {
      case "TEXT_MESSAGE_START":
      case "TEXT_MESSAGE_CONTENT":
      case "TEXT_MESSAGE_CHUNK":
        return this.#addText(event);
      case "TOOL_CALL_START":
      case "TOOL_CALL_ARGS":
      case "TOOL_CALL_CHUNK":
        return this.#addToCall(event, who);
      case "TOOL_CALL_RESULT": {
        const result = { id: event.messageId, role: "tool", toolCallId: event.toolCallId, content: event.content };
        this.#added.push(result);
        const tracked = this.toolCalls.callForResult(event.toolCallId);
        if (tracked) tracked.result = result;
        return;
      }
      case "MESSAGES_SNAPSHOT":
        return this.#applySnapshot(event.messages);
      case "STATE_SNAPSHOT":
      case "STATE_DELTA":
        this.state =
          "snapshot" in event ? event.snapshot : await applyStateDelta(this.state, event.delta as Operation[], who);
        this.stateChanged = true;
        return;
      case "RUN_ERROR":
        throw new Fault(
          "agent",
          `${who} ended its run with an error${event.code ? ` (${event.code})` : ""}: ${event.message}`,
        );
    }
  }

  #findOrAddMessage(id: string, role = "assistant"): AgUiMessage {
    const found = this.#added.findLast((message) => message.id === id && message.role !== "tool");
    const message = found ?? { id, role };
    if (found) this.#withdrawn.delete(found);
    else this.#added.push(message);
    return message;
  }

  #addText({ messageId, role, delta }: TextFields): void {
    this.#lastMessageId = messageId ?? this.#lastMessageId ?? this.#io.uniqueId();
    const message = this.#findOrAddMessage(this.#lastMessageId, role ?? undefined);
    message.content = textOf(message) + (delta ?? "");
    if (message.role === "assistant") this.timer.add(delta ?? "", this.#io.now());
  }

  #addToCall(event: ToolCallFields & { type: string }, who: string): void {
    const { toolCallId, toolCallName, parentMessageId, delta } = event;
    const id = toolCallId ?? this.#lastCallId ?? "";
    const latest = this.toolCalls.latest(id);
    let call = latest && !startsNewCall(event, latest) ? latest.call : undefined;
    if (!call) {
      if (!id || !toolCallName)
        throw new Fault("agent", `${who} sent arguments for a tool call that it had not started.`);
      call = { id, type: "function", function: { name: toolCallName, arguments: "" } };
      this.toolCalls.all.push({ call });
      const parent = this.#findOrAddMessage(parentMessageId ?? id);
      parent.toolCalls = [...(parent.toolCalls ?? []), call];
    }
    call.function.arguments += delta ?? "";
    this.#lastCallId = id;
  }

  /** An agent that stores the thread may change its message ids, so new messages are also recognised by position. */
  #applySnapshot(messages: AgUiMessage[]): void {
    const sentIds = new Set(this.#sent.map(({ id }) => id));
    const answered = this.#sent.flatMap(({ toolCallId }) => toolCallId ?? []);
    // Each result that was sent accounts for one message, since a new call may have the same id.
    const wasAnswered = (id: string) => answered.includes(id) && answered.splice(answered.indexOf(id), 1).length > 0;
    const wereSent = messages.map(
      ({ id, role, toolCallId }) => wasAnswered(toolCallId ?? "") || role === "user" || sentIds.has(id),
    );
    const start = wereSent.lastIndexOf(true) + 1;
    this.#earlier = messages.slice(0, start);
    // A snapshot that has no new messages was taken before the answer, so it removes nothing.
    if (start === messages.length) return;
    this.toolCalls.addSnapshot(messages.slice(start));
    this.#added = this.#withStreamedText(messages.slice(start));
    if (this.timer.firstSpeechAt() === undefined) this.timer.add(this.texts().join(""), this.#io.now());
  }

  /** Merges back the streamed text that a snapshot omits, because the caller has already seen it. */
  #withStreamedText(snapshot: AgUiMessage[]): AgUiMessage[] {
    const withoutSpaces = (message: AgUiMessage) =>
      isAssistantText(message) ? textOf(message).replace(/\s/g, "") : "";
    const whole = snapshot.map(withoutSpaces).join("");
    const merged = [...snapshot];
    let position = 0;
    for (const seen of this.#added.filter(isAssistantText)) {
      const text = withoutSpaces(seen);
      if (whole.includes(text)) {
        position =
          merged.findIndex((other, index) => index >= position && withoutSpaces(other).includes(text)) + 1 || position;
      } else {
        merged.splice(position++, 0, seen);
        this.#withdrawn.add(seen);
      }
    }
    return merged;
  }
}

function isAssistantText(message: AgUiMessage): boolean {
  return message.role === "assistant" && textOf(message).trim() !== "";
}

/** Whether an event starts a new call with the same id. A chunk may repeat the name, and a start may be sent twice. */
function startsNewCall(
  { type, toolCallName }: ToolCallFields & { type: string },
  { call, result }: TrackedToolCall,
): boolean {
  if (!toolCallName) return false;
  const startsAgain = type === "TOOL_CALL_START" && call.function.arguments !== "";
  return result !== undefined || toolCallName !== call.function.name || startsAgain;
}

async function applyStateDelta(state: Json, delta: Operation[], who: string): Promise<Json> {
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
