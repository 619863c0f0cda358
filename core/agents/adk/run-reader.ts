import { asText, isObject, type Json } from "../../util/json.ts";
import type { AgentReply } from "../agent-type.ts";
import type { ReplyCollector, ToolCall, ToolOutcome } from "../frameworks/reply-collector.ts";
import type { FrameworkServer } from "../frameworks/server.ts";
import { type Part, partialEvent, speechOf, type WholeEvent, wholeEvent } from "./events.ts";
import { askCaller, isQuestion, needsResponse } from "./questions.ts";
import type { Session } from "./session.ts";
import { usageOf } from "./usage.ts";

/** Reads the events of one run. */
export class RunReader {
  readonly #server: FrameworkServer;
  readonly #reply: ReplyCollector;
  readonly #events: WholeEvent[] = [];
  readonly #questions: ToolCall[] = [];
  /** The key of the message that each agent is streaming. Parallel agents stream at the same time. */
  readonly #streaming = new Map<string, string>();
  #messageCount = 0;

  constructor(server: FrameworkServer, reply: ReplyCollector) {
    this.#server = server;
    this.#reply = reply;
  }

  add(value: Json): void {
    if (isObject(value) && value.error) throw this.#server.reportedError(value.error);
    const { data: piece } = partialEvent.safeParse(value);
    if (piece) this.#addPiece(piece.author, speechOf(piece.content?.parts));
    else this.#addEvent(this.#server.parse(wholeEvent, value));
  }

  /** The stream has no last event, so what it leaves unfinished is the only sign that it was cut short. */
  toReply(session: Session): AgentReply {
    const reply = this.#reply;
    if (this.#streaming.size > 0) throw this.#server.cutShort("the stream closed within a message");
    const questions = this.#questions;
    for (const question of questions) askCaller(question, reply, this.#server);
    const open = reply.openCalls();
    const waiting = questions.length > 0 ? open : [];
    // A long-running tool that gives no result leaves that to the client.
    const longRunning = [...session.longRunning, ...this.#events.flatMap((event) => event.longRunningToolIds)];
    const pending = open.filter((call) => !waiting.includes(call));
    const unfinished = pending.find(({ id }) => !longRunning.includes(id));
    if (unfinished) throw this.#server.cutShort(`the stream closed before ${unfinished.name} had a result`);
    reply.usage.push(...usageOf(this.#events));
    const memory: Session = {
      ...session,
      questions: questions.filter(needsResponse),
      waiting,
      longRunning: longRunning.filter((id) => waiting.some((call) => call.id === id)),
    };
    return { ...reply.toReply({ pending, waiting }), memory: memory as unknown as Json };
  }

  #keyFor(author: string): string {
    return this.#streaming.get(author) ?? String(this.#messageCount++);
  }

  #addPiece(author: string, text: string): void {
    if (text.trim() === "" && !this.#streaming.has(author)) return;
    const key = this.#keyFor(author);
    this.#streaming.set(author, key);
    this.#reply.appendText(key, text);
  }

  #addEvent(event: WholeEvent): void {
    const { author, content, actions, errorCode, errorMessage } = event;
    const reply = this.#reply;
    // Some versions give an empty answer its finish reason as an error code.
    if (errorCode ? errorCode !== "STOP" : errorMessage)
      throw this.#server.reportedError([errorCode, errorMessage].filter(Boolean).join(": "));
    this.#events.push(event);
    reply.capabilities.add("tool_calls").add("handoff");
    const text = speechOf(content?.parts);
    if (text !== "") {
      reply.setText(this.#keyFor(author), text);
      this.#streaming.delete(author);
    }
    for (const part of content?.parts ?? []) this.#addPart(part, event);
    for (const chunk of event.groundingMetadata?.groundingChunks ?? []) reply.sources.push(...Object.values(chunk));
    if (actions?.transferToAgent) reply.state.handoff = actions.transferToAgent;
    if (Object.keys(actions?.stateDelta ?? {}).length > 0)
      reply.state.variables = { ...reply.state.variables, ...actions?.stateDelta };
  }

  #addPart({ functionCall, functionResponse, inlineData, fileData, thought }: Part, { actions }: WholeEvent): void {
    const file = inlineData ?? fileData;
    if (file && !thought) this.#reply.addFile(file.displayName ?? file.mimeType ?? "file");
    if (functionCall) {
      const { id, name, args } = functionCall;
      const call = { id: id ?? name, name, arguments: args ?? {} };
      if (isQuestion(name)) this.#questions.push(call);
      else this.#reply.addCall(call);
    }
    if (!functionResponse) return;
    const id = functionResponse.id ?? functionResponse.name;
    // A call that needs confirmation first gets a response that only says so.
    if (!actions?.requestedToolConfirmations?.[id])
      this.#reply.endCall(id, outcomeOf(functionResponse.response ?? null));
  }
}

/** ADK reports a tool that failed as a response with only an `error`. */
function outcomeOf(response: Json): ToolOutcome {
  const failed = isObject(response) && Object.keys(response).length === 1 && response.error;
  return failed ? { error: asText(failed) } : { result: response };
}
