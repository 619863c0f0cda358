import { toolsNamedBy } from "../../grade/assertions/index.ts";
import { toolNames } from "../../llm/tool-names.ts";
import { sleep } from "../../net/host-io.ts";
import { EVERY_TOOL } from "../../tools/mock.ts";
import { Fault } from "../../types/fault.ts";
import type { ToolDefinition } from "../../types/messages.ts";
import type { Entry } from "../../types/transcript.ts";
import type { Json } from "../../util/json.ts";
import { allAssertions, type Scenario } from "../plan.ts";
import { addCapabilities, agentOf, currentTurn, endConversation, type Trial } from "../state.ts";
import { answerCall } from "./answer.ts";
import type { recordCall, ToolCall } from "./record.ts";
import { endAtMaxToolSteps, recordCallBefore, TOO_MANY_TOOL_STEPS } from "./record.ts";

/** `failed` is the tool's own error, and `unanswered` means that no mock gave one. */
export type ServedAnswer = { result: Json } | { error: string; kind: "failed" | "unanswered" | "invalid" | "over" };

interface CallOptions {
  /** Why the call cannot be made. It is recorded with this error. */
  invalid?: string;
  /** Set for the second and later calls of one answer of the model, which count as one step together. */
  isSameStep?: boolean;
  /** Set if the gateway asks in the agent's place. */
  gateway?: true;
}

const OVER: ServedAnswer = { error: "The conversation is over.", kind: "over" };

/** Serves a trial's mocks to an agent that runs its own tools, and so may call at any time. It lives in memory only. */
export class ServedTools {
  readonly toolsUrl: string;
  readonly mcpUrl: string;
  /** The entries of served calls that no report of the agent's has been paired with. */
  readonly unpaired = new WeakSet<Entry>();
  /** The trial, with an `io` that also stops when a call ends the conversation. */
  readonly #trial: Trial;
  readonly #stopped = new AbortController();
  readonly #inFlight = new Set<Promise<unknown>>();
  readonly #callsByTurn = new Map<number, number>();
  readonly #arrivals = new WeakMap<Entry, number>();
  #arrived = 0;
  #pendingEnd: (() => void) | undefined;

  constructor(trial: Trial, urls: { toolsUrl: string; mcpUrl: string }) {
    const signal = AbortSignal.any([trial.io.signal, this.#stopped.signal]);
    this.#trial = { ...trial, tools: this, io: { ...trial.io, signal, sleep: (ms) => sleep(ms, signal) } };
    this.toolsUrl = urls.toolsUrl;
    this.mcpUrl = urls.mcpUrl;
  }

  get isOpen(): boolean {
    return this.#trial.state.endedBy === undefined && !this.#trial.io.signal.aborted;
  }

  get headers(): Record<string, string> {
    return { "Tableread-Tools-Url": this.toolsUrl, "Tableread-Mcp-Url": this.mcpUrl };
  }

  /** Lists the tools. If they include all that the checks name, no call to them then proves that none was made. */
  list(): ToolDefinition[] {
    const tools = offeredTools(this.#trial);
    if (this.isOpen && coversAssertions(tools, this.#trial.scenario))
      addCapabilities(this.#trial.state, ["tool_calls"]);
    return tools;
  }

  /** Answers and records a call. */
  async call(sentName: string, args: Json, { invalid, isSameStep, gateway }: CallOptions = {}): Promise<ServedAnswer> {
    if (!this.isOpen) return OVER;
    const { state, scenario } = this.#trial;
    const call = { name: this.nameOf(sentName), arguments: args };
    const turn = currentTurn(state);
    const count = (this.#callsByTurn.get(turn) ?? 0) + (isSameStep ? 0 : 1);
    this.#callsByTurn.set(turn, count);
    addCapabilities(state, ["tool_calls"]);
    const record = this.#recorderInArrivalOrder(gateway);
    if (count > scenario.maxToolSteps) {
      const error = TOO_MANY_TOOL_STEPS;
      record(this.#trial, { ...call, origin: "invalid", error });
      this.#endAfterAgentPhase(() => endAtMaxToolSteps(this.#trial, turn));
      return { error, kind: "over" };
    }
    if (invalid !== undefined) {
      record(this.#trial, { ...call, origin: "invalid", error: invalid });
      return { error: invalid, kind: "invalid" };
    }
    const answering = this.#answer(call, record);
    this.#inFlight.add(answering);
    return answering.finally(() => this.#inFlight.delete(answering));
  }

  /** A tool's own name, which an agent may have spelled as model providers require. */
  nameOf(sentName: string): string {
    const signalled = Object.keys(agentOf(this.#trial).config.signals ?? {});
    const known = new Set([...offeredTools(this.#trial).map(({ name }) => name), ...signalled]);
    return toolNames([...known]).fromProvider(sentName);
  }

  /** Waits for the calls that the agent did not wait for, so that they belong to its turn. */
  async settle(): Promise<void> {
    await Promise.all(this.#inFlight);
  }

  /** Plays the agent's phase, and breaks it off when a call ends the conversation. */
  async during(trial: Trial, phase: (trial: Trial) => Promise<void>): Promise<void> {
    try {
      if (!this.#pendingEnd) await phase({ ...trial, io: this.#trial.io });
    } catch (error) {
      // A call that is still under way must not enter a transcript that is being graded.
      if (!(error instanceof Fault && error.traits.transient)) this.close();
      if (!this.#pendingEnd) throw error;
    }
    this.#pendingEnd?.();
  }

  /** Drops the calls that are still under way. */
  close(): void {
    this.#stopped.abort();
  }

  /** Returns a function that records the call that has just arrived before any later one that is answered sooner. */
  #recorderInArrivalOrder(gateway: true | undefined): typeof recordCall {
    const arrival = ++this.#arrived;
    return (trial, answered) => {
      const call = gateway ? { ...answered, gateway } : answered;
      for (const entry of recordCallBefore(trial, call, (other) => (this.#arrivals.get(other) ?? 0) > arrival)) {
        this.#arrivals.set(entry, arrival);
        if (!gateway) this.unpaired.add(entry);
      }
    };
  }

  async #answer(request: Pick<ToolCall, "name" | "arguments">, record: typeof recordCall): Promise<ServedAnswer> {
    const { state } = this.#trial;
    try {
      const { error, result = null, origin } = (await answerCall(this.#trial, request, record)).call;
      return error === undefined ? { result } : { error, kind: origin === "blocked" ? "unanswered" : "failed" };
    } catch (error) {
      if (!this.isOpen) return OVER;
      const isMockFault = error instanceof Fault;
      const message = isMockFault ? error.message : `Tableread itself failed: ${String(error)}`;
      state.error ??= { source: isMockFault ? "mock" : "engine", message, turn: currentTurn(state) };
      this.#endAfterAgentPhase(() => endConversation(state, "error"));
      // The cause may quote a secret, so only the report gets it.
      return { error: `The mock of ${request.name} broke down. The run's report has the cause.`, kind: "unanswered" };
    }
  }

  /** Ends the conversation once the agent's phase is reached. Any other phase in progress would overwrite the ending. */
  #endAfterAgentPhase(ending: () => void): void {
    this.#pendingEnd = ending;
    this.close();
  }
}

/** The agent's declared tools, or else those that would get an answer in this scenario. */
function offeredTools(trial: Trial): ToolDefinition[] {
  const { tools, config } = agentOf(trial);
  if (tools?.length) return tools;
  const mocked = Object.keys(trial.scenario.mocks).filter((name) => name !== EVERY_TOOL);
  const needNoMock = Object.entries(config.signals ?? {}).flatMap(([name, { handoff, end }]) =>
    handoff || end ? [name] : [],
  );
  return [...new Set([...mocked, ...needNoMock])].map((name) => ({ name }));
}

/** Whether there are tools, among them every one that the scenario's assertions name. */
function coversAssertions(tools: ToolDefinition[], scenario: Scenario): boolean {
  const offered = new Set(tools.map(({ name }) => name));
  const named = allAssertions(scenario).flatMap(toolsNamedBy);
  return offered.size > 0 && named.every(({ name }) => offered.has(name));
}
