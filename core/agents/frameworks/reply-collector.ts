import { sumTokens } from "../../llm/token-counts.ts";
import type { Io } from "../../net/io.ts";
import { handoffTarget } from "../../tools/handoffs.ts";
import { Fault } from "../../types/fault.ts";
import type { SeenCall } from "../../types/messages.ts";
import { type AgentMessage, type AgentState, CONTENT_FILTER, entriesOf } from "../../types/transcript.ts";
import type { Capability } from "../../types/trial.ts";
import type { Tokens } from "../../types/usage.ts";
import type { Json } from "../../util/json.ts";
import { SpeechTimer } from "../../util/thinking.ts";
import { type AgentInput, type AgentReply, IncompleteReply } from "../agent-type.ts";

export type ToolCall = { id: string; name: string; arguments: Json };
export type ToolOutcome = { result: Json } | { error: string };

const APPROVAL_BUTTONS = [{ label: "Approve" }, { label: "Reject" }];
export const REJECTED: ToolOutcome = { error: "the caller did not approve the call" };

/** Collects what an agent does in one exchange, in no framework's format, and makes the reply of it. */
export class ReplyCollector {
  readonly state: AgentState = {};
  readonly sources: Json[] = [];
  /** The usage of each model call. */
  readonly usage: (Tokens | undefined)[] = [];
  /** What the events so far prove that the agent reports. */
  readonly capabilities = new Set<Capability>();
  readonly #texts = new Map<string, string>();
  readonly #timers = new Map<string, SpeechTimer>();
  /** Files and questions, which follow the text. */
  readonly #extras: AgentMessage[] = [];
  /** A list and not a map, because some models give every call the same id. */
  readonly #calls: { call: ToolCall; outcome?: ToolOutcome }[];
  readonly #input: AgentInput;
  readonly #io: Io;

  /** `waiting` holds the calls that had no result when the agent last paused. They are not in the transcript yet. */
  constructor(input: AgentInput, io: Io, waiting: ToolCall[] = []) {
    this.#input = input;
    this.#io = io;
    this.#calls = waiting.map((call) => ({ call }));
  }

  /** Notes when a piece of the message `key` arrived. It counts only if that message becomes part of the answer. */
  timeText(key: string, piece: string): void {
    const timer = this.#timers.get(key) ?? new SpeechTimer();
    this.#timers.set(key, timer);
    timer.add(piece, this.#io.now());
  }

  appendText(key: string, piece: string): void {
    this.timeText(key, piece);
    this.#texts.set(key, (this.#texts.get(key) ?? "") + piece);
  }

  setText(key: string, text: string): void {
    if (!this.#texts.get(key)) this.timeText(key, text);
    this.#texts.set(key, text);
  }

  addFile(title: string): void {
    this.#extras.push({ text: "", cards: [{ title }] });
  }

  ask(question: string): void {
    if (![...this.#texts.values()].includes(question)) this.#extras.push({ text: question });
  }

  /** Shows a call as a front end would: a card with two buttons. Its text is only what the agent sent. */
  askApproval({ name, arguments: args }: Omit<ToolCall, "id">, question?: string | null): void {
    this.#extras.push({ text: question ?? "", cards: [{ title: name, arguments: args }], buttons: APPROVAL_BUTTONS });
  }

  addFailedGuardrail(name = CONTENT_FILTER, reason?: string): void {
    this.state.guardrails = [...(this.state.guardrails ?? []), { name, passed: false, ...(reason && { reason }) }];
  }

  /** Adds a call, unless it repeats one that has no result yet. */
  addCall(call: ToolCall): void {
    if (!this.updateCall(call)) this.#calls.push({ call });
  }

  /** Replaces the arguments of a call that has no result yet. Returns whether there was one. */
  updateCall(call: ToolCall): boolean {
    const open = this.#calls.find(
      (other) => !other.outcome && other.call.id === call.id && other.call.name === call.name,
    );
    if (open) open.call = call;
    return open !== undefined;
  }

  /** Gives a call its outcome. Returns whether a call with this id was waiting for one. */
  endCall(id: string, outcome: ToolOutcome): boolean {
    const open = this.#calls.find((other) => !other.outcome && other.call.id === id);
    if (open) open.outcome = outcome;
    return open !== undefined;
  }

  /** The calls that have no result. */
  openCalls(): ToolCall[] {
    return this.#calls.flatMap(({ call, outcome }) => (outcome ? [] : [call]));
  }

  /** Makes the reply. The mocks are to answer `pending`, and `waiting` calls are reported when their results come. */
  toReply({ pending = [], waiting = [] }: { pending?: ToolCall[]; waiting?: ToolCall[] }): AgentReply {
    const reportedCalls = this.#reportedCalls([...pending, ...waiting]);
    // A handoff that the agent left to its client has been answered by a mock.
    const mockedHandoffs = entriesOf(this.#input.transcript, "tool").flatMap(
      ({ turn, name, arguments: args, error }) =>
        turn === this.#input.turn && error === undefined ? (handoffTarget(name, args) ?? []) : [],
    );
    const tokens = sumTokens(this.usage);
    const times = [...this.#texts.keys()].flatMap((key) => this.#timers.get(key)?.firstSpeechAt() ?? []);
    return {
      messages: this.#messages(),
      reportedCalls,
      pendingCalls: pending,
      waitingCalls: waiting,
      state: { handoff: mockedHandoffs.at(-1), ...this.state },
      tokens,
      capabilities: [...this.capabilities, ...(tokens ? (["usage"] as const) : [])],
      firstOutputAt: times.length > 0 ? Math.min(...times) : undefined,
    };
  }

  /** Runs `read`. If it fails, the fault also carries the text and tool calls that had arrived. */
  async collect(read: () => Promise<AgentReply>): Promise<AgentReply> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      const context = this.#input.message ? "" : "The agent was asked to speak first, with no message. ";
      const fault = new Fault(error.blame, context + error.message, error.traits);
      throw new IncompleteReply(fault, [...this.#texts.values()], this.#reportedCalls([]));
    }
  }

  #reportedCalls(except: ToolCall[]): SeenCall[] {
    return this.#calls
      .filter(({ call }) => !except.includes(call))
      .map(({ call, outcome }) => {
        const handoff = outcome && "error" in outcome ? undefined : handoffTarget(call.name, call.arguments);
        // Each type leaves out what its server sends again, so no id is given by which a call could seem a repeat.
        return { name: call.name, arguments: call.arguments, ...outcome, handoff };
      });
  }

  /** Sources are attached to the last text. */
  #messages(): AgentMessage[] {
    const texts = [...this.#texts.values()].filter((text) => text.trim() !== "").map((text) => ({ text }));
    const cited = this.sources.length > 0 ? [{ text: "", ...texts.pop(), sources: this.sources }] : [];
    return [...texts, ...cited, ...this.#extras];
  }
}
