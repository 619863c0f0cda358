import { readTokens } from "../../llm/token-counts.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import type { AgentReply } from "../agent-type.ts";
import { REJECTED, type ReplyCollector, type ToolOutcome } from "../frameworks/reply-collector.ts";
import { questionIn } from "../frameworks/schemas.ts";
import { errorText, type FrameworkServer } from "../frameworks/server.ts";
import { type Chunk, chunk as chunkSchema } from "./chunks.ts";
import type { Thread } from "./thread.ts";

/** Reads the chunks of one run, or of the part of it up to a pause. */
export class RunReader {
  readonly #server: FrameworkServer;
  readonly #reply: ReplyCollector;
  readonly #thread: Thread;
  /** The ids of the agent's own calls, which are the client's to run if they get no result. */
  readonly #ownCallIds = new Set<string>();
  #step = 0;
  #hasEnded = false;

  constructor(server: FrameworkServer, reply: ReplyCollector, thread: Thread) {
    this.#server = server;
    this.#reply = reply;
    this.#thread = { ...thread, pause: undefined };
  }

  add(value: Json): void {
    const chunk = this.#server.parse(chunkSchema, value);
    if (!chunk) return;
    this.#addWork(chunk);
    this.#addToAnswer(chunk);
  }

  toReply(): AgentReply {
    const { pause } = this.#thread;
    if (!this.#hasEnded && !pause) throw this.#server.cutShort("the stream closed before its end");
    this.#reply.capabilities.add("tool_calls");
    const open = this.#reply.openCalls();
    const waiting = pause ? open : [];
    const pending = pause ? [] : open.filter(({ id }) => this.#ownCallIds.has(id));
    const memory = JSON.parse(JSON.stringify({ ...this.#thread, waiting }));
    return { ...this.#reply.toReply({ pending, waiting }), memory };
  }

  /** Reads tool calls, of the agent or of a sub-agent at any depth. */
  #addWork(chunk: Chunk): void {
    const reply = this.#reply;
    switch (chunk.type) {
      case "tool-call": {
        const { toolCallId: id, toolName: name, args } = chunk.payload;
        reply.addCall({ id, name, arguments: args ?? {} });
        break;
      }
      case "tool-result": {
        const { toolCallId, result = null, isError, preliminary } = chunk.payload;
        if (!preliminary) reply.endCall(toolCallId, outcomeOf(result, isError === true));
        break;
      }
      case "tool-error":
        reply.endCall(chunk.payload.toolCallId, outcomeOf(chunk.payload.error ?? null, true));
        break;
      case "tool-output-denied":
        reply.endCall(chunk.payload.toolCallId, REJECTED);
        break;
      case "tool-output":
      case "workflow-step-output": {
        const { data: inner } = chunkSchema.safeParse(chunk.payload.output);
        if (inner?.type === "step-finish") reply.usage.push(readTokens(inner.payload.output?.usage));
        else if (inner) this.#addWork(inner);
      }
    }
  }

  /** Reads what only the agent itself can do: speak, pause and end. */
  #addToAnswer(chunk: Chunk): void {
    const reply = this.#reply;
    switch (chunk.type) {
      case "text-delta":
        reply.appendText(`${this.#step} ${chunk.payload.id}`, chunk.payload.text);
        break;
      case "tool-call":
        if (!chunk.payload.providerExecuted) this.#ownCallIds.add(chunk.payload.toolCallId);
        break;
      case "tool-call-approval":
      case "tool-call-suspended":
        this.#pause(chunk);
        break;
      case "step-finish":
        this.#countStep(chunk.payload.output?.usage);
        this.#thread.isStepCounted = false;
        this.#step++;
        break;
      case "source":
        reply.sources.push(chunk.payload as JsonObject);
        break;
      case "file":
        reply.addFile(chunk.payload.filename ?? chunk.payload.mimeType ?? "file");
        break;
      case "object-result":
        reply.state.output = chunk.object;
        break;
      case "tripwire":
        reply.addFailedGuardrail(chunk.payload.processorId ?? "tripwire", chunk.payload.reason ?? undefined);
        this.#hasEnded = true;
        break;
      case "finish":
        this.#finish(chunk.payload);
        break;
      case "error":
        throw this.#server.reportedError(chunk.payload.error ?? null);
      case "abort":
        throw this.#server.cutShort("its run was aborted");
    }
  }

  #pause({ type, runId, payload }: Extract<Chunk, { type: "tool-call-approval" | "tool-call-suspended" }>): void {
    const { toolCallId, toolName, args, suspendPayload = null, usage } = payload;
    this.#countStep(usage);
    // A run is resumed one call at a time, and asks again about the others.
    if (this.#thread.pause) return;
    const isApproval = type === "tool-call-approval";
    this.#thread.pause = { runId: runId ?? "", toolCallId, isApproval };
    if (isApproval) this.#reply.askApproval({ name: toolName, arguments: args ?? {} });
    else this.#reply.ask(questionIn(suspendPayload));
  }

  /** A step's usage comes when it pauses, and again when it finishes on a later turn. */
  #countStep(usage: Json | undefined): void {
    const tokens = readTokens(usage);
    if (!tokens || this.#thread.isStepCounted) return;
    this.#reply.usage.push(tokens);
    this.#thread.isStepCounted = true;
  }

  #finish({ stepResult, messages }: Extract<Chunk, { type: "finish" }>["payload"]): void {
    if (stepResult?.reason === "error") throw this.#server.reportedError('the finish reason "error"');
    if (stepResult?.reason === "content-filter") this.#reply.addFailedGuardrail();
    if (stepResult?.reason === "tripwire" && !this.#reply.state.guardrails) this.#reply.addFailedGuardrail("tripwire");
    if (this.#thread.messages && messages?.all) this.#thread.messages = messages.all;
    this.#hasEnded = true;
  }
}

/** Arguments that do not fit a tool's schema give a result of `{ error: true, message }`. */
function outcomeOf(result: Json, isError: boolean): ToolOutcome {
  return isError || (isObject(result) && result.error === true) ? { error: errorText(result) } : { result };
}
