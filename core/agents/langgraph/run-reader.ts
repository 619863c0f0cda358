import * as z from "zod";
import { readTokens, sumTokens } from "../../llm/token-counts.ts";
import { Fault } from "../../types/fault.ts";
import { type Tokens, tokenCount } from "../../types/usage.ts";
import { isObject, type Json } from "../../util/json.ts";
import type { AgentReply } from "../agent-type.ts";
import type { ReplyCollector, ToolCall } from "../frameworks/reply-collector.ts";
import type { FrameworkServer } from "../frameworks/server.ts";
import { unreadableAnswer } from "../response.ts";
import { askCaller, type Interrupt, interrupt } from "./interrupts.ts";
import { type GraphMessage, graphMessage, isFromAgent, isFromModel, keyOf, outcomeOf, textOf } from "./messages.ts";

/** What the next run needs to know of the thread. It is stored as the agent's `memory`. */
export interface Thread {
  /** The keys of the messages that earlier runs have shown. */
  seen: string[];
  interrupts: Interrupt[];
  waiting: ToolCall[];
}

/** `values` has the messages, `updates` the interrupts, and `messages-tuple` the time of each token. */
export const STREAM_MODES = ["values", "updates", "messages-tuple"];

const ROOT = "";
const stateEvent = z.object({ messages: z.array(graphMessage).optional() });
const tokenEvent = z.tuple([graphMessage], z.unknown());
const updateEvent = z.looseObject({ __interrupt__: z.array(interrupt).optional() }).nullable();

/**
 * Reads the events of one run. The graph and each subgraph send their whole state after every step, so a message counts
 * only when it is first seen. Tool calls count wherever they are made, but a subgraph's text is part of the answer
 * only once it reaches the graph's state.
 */
export class RunReader {
  runId: string | undefined;
  /** How the run ended, if the stream said so. */
  status: string | undefined;
  readonly #server: FrameworkServer;
  readonly #reply: ReplyCollector;
  readonly #earlier: Set<string>;
  readonly #added = new Set<string>();
  /** The latest messages of the graph and of each subgraph. */
  readonly #states = new Map<string, Map<string, GraphMessage>>();
  readonly #interrupts = new Map<string, Interrupt>();
  readonly #usage = { inState: [] as (Tokens | undefined)[], streamed: [] as (Tokens | undefined)[] };
  /** The names of the tools that a model called, by call id, whether or not the call reached a state. */
  readonly #streamedCalls = new Map<string, string>();
  readonly #callIds = new Set<string>();
  #hasBegun = false;

  constructor(server: FrameworkServer, reply: ReplyCollector, thread: Thread) {
    this.#server = server;
    this.#reply = reply;
    this.#earlier = new Set(thread.seen);
  }

  get isPaused(): boolean {
    return this.#interrupts.size > 0;
  }

  /** `name` is the stream mode, followed by the path of the subgraph, as in `values|billing:1f0c`. */
  add(value: Json, name: string): void {
    const [mode, ...path] = name.split("|");
    const graph = path.join("|");
    const field = (key: string) => (isObject(value) && typeof value[key] === "string" ? value[key] : undefined);
    if (mode === "error") throw this.#server.reportedError(value);
    if (mode === "metadata") this.runId = field("run_id");
    else if (mode === "end") this.status = field("status");
    else if (mode === "values") this.#addState(value, graph);
    else if (mode === "messages") this.#addToken(this.#server.parse(tokenEvent, value)[0]);
    else if (mode === "updates") this.#addUpdate(value, graph);
    if (mode === "values" ? graph === ROOT : mode === "updates") this.#hasBegun = true;
  }

  toReply(): AgentReply {
    if (!this.#states.has(ROOT)) {
      const advice = "This type needs a graph that keeps the conversation there. For any other, use `type: http`.";
      throw unreadableAnswer(`${this.#server.who} has no \`messages\` in its state. ${advice}`);
    }
    const interrupts = [...this.#interrupts.values()];
    for (const open of interrupts) askCaller(open, this.#reply);
    // Each sum can miss calls: some are not streamed, and some never reach a state. Their ids need not agree.
    const sums = Object.values(this.#usage).flatMap((usage) => sumTokens(usage) ?? []);
    this.#reply.usage.push(sums.sort((a, b) => tokenCount(b) - tokenCount(a))[0]);
    const waiting = this.isPaused ? this.#reply.openCalls() : [];
    const names = [...this.#streamedCalls].flatMap(([id, name]) => (this.#callIds.has(id) ? [] : name));
    const thread: Thread = { seen: [...this.#earlier, ...this.#added], interrupts, waiting };
    return {
      ...this.#reply.toReply({ waiting }),
      overlookedCalls: [{ names, cause: "Its model made the call, but the graph kept that out of `messages`." }],
      memory: thread as unknown as Json,
    };
  }

  #addState(value: Json, graph: string): void {
    const { messages } = this.#server.parse(stateEvent, value);
    if (!messages) return;
    const state = new Map(messages.map((message, index) => [keyOf(message, index), message]));
    this.#states.set(graph, state);
    // The first state is the thread as the run found it, with the scenario's history and anything that `setup` stored.
    if (graph === ROOT && !this.#hasBegun) for (const key of state.keys()) this.#earlier.add(key);
    for (const [key, message] of state) this.#addMessage(key, message);
    if (graph === ROOT) this.#say(state);
  }

  #addUpdate(value: Json, graph: string): void {
    const { __interrupt__: interrupts, ...nodes } = this.#server.parse(updateEvent, value) ?? {};
    if (interrupts) this.#addInterrupts(interrupts, graph);
    if (graph !== ROOT) return;
    // The state would also hold an earlier turn's structured response.
    for (const written of Object.values(nodes).flat().filter(isObject)) {
      const output = written.structuredResponse ?? written.structured_response;
      if (output != null) this.#reply.state.output = output;
    }
  }

  #addMessage(key: string, message: GraphMessage): void {
    const calls = message.tool_calls.flatMap(({ id, name, args }) =>
      name ? [{ id: id ?? key, name, arguments: args ?? {} }] : [],
    );
    if (this.#earlier.has(key) || this.#added.has(key)) {
      // The caller may have edited a call that has yet to run.
      for (const call of calls) this.#reply.updateCall(call);
      return;
    }
    this.#added.add(key);
    for (const call of calls) {
      this.#reply.addCall(call);
      this.#callIds.add(call.id);
    }
    if (message.tool_call_id) this.#reply.endCall(message.tool_call_id, outcomeOf(message));
    this.#usage.inState.push(readTokens(message.usage_metadata));
    // A graph that writes its own messages may also call tools and not show them.
    if (isFromModel(message)) this.#reply.capabilities.add("tool_calls");
  }

  #say(state: Map<string, GraphMessage>): void {
    for (const [key, message] of state) {
      if (isFromAgent(message) && !this.#earlier.has(key)) this.#reply.setText(key, textOf(message));
    }
  }

  #addToken(message: GraphMessage): void {
    const key = message.id ?? "";
    if (!isFromAgent(message) || this.#earlier.has(key)) return;
    this.#reply.timeText(key, textOf(message));
    this.#usage.streamed.push(readTokens(message.usage_metadata));
    for (const { id, name } of message.tool_calls) if (id && name) this.#streamedCalls.set(id, name);
  }

  #addInterrupts(interrupts: Interrupt[], graph: string): void {
    if (interrupts.length === 0) {
      const advice = "A caller cannot continue from one. To ask the caller something, use `interrupt()`.";
      throw new Fault("agent_connection", `${this.#server.who} stopped at a breakpoint. ${advice}`);
    }
    // An interrupt in a subgraph is sent again by each graph above it.
    for (const open of interrupts) this.#interrupts.set(open.id ?? JSON.stringify(open.value), open);
    // A paused subgraph has not returned its messages. If it works on the conversation itself, they are for the caller.
    const state = this.#states.get(graph);
    if (state && [...state.keys()].some((key) => this.#states.get(ROOT)?.has(key))) this.#say(state);
  }
}
