// A trial's side of `traces: true`. Every request to the agent opens a trace. The traces are read together when the
// conversation ends, so that an exporter's delay is waited for once, unless a turn's calls decide what happens next.
import type { CollectedTrace, CollectRequest, CollectResponse, OpenTraceRequest } from "../../net/traces-protocol.ts";
import { Fault } from "../../types/fault.ts";
import { type Capability, capability } from "../../types/trial.ts";
import { addCapabilities, agentOf, currentTurn, type Trial } from "../state.ts";
import type { TraceContext } from "../trace-context.ts";
import { evidenceOf, type TraceEvidence } from "./evidence.ts";
import { callsSteerConversation, neededForVerdict, otherUseOfCalls, wantsTokens } from "./needs.ts";
import { describeGap, type Gap } from "./problems.ts";
import { recordEvidence, recordSpans } from "./record.ts";
import { SpanTree } from "./tree.ts";

export { clientReceiver } from "./client-receiver.ts";

/** Twice the delay with which OpenTelemetry's SDKs export by default. */
const DEFAULT_WAIT_SECONDS = 10;

/** Where a trial gets its agent's spans. ../../net/traces-protocol.ts describes the exchange. */
export interface SpanReceiver {
  /** For a receiver that finds a span's trial by its trace id. */
  newTraceId?(): string;
  open(request: OpenTraceRequest): Promise<void>;
  collect(request: CollectRequest): Promise<CollectResponse>;
}

export interface TraceOptions {
  /** The run has a limit on cost or tokens, so tokens are waited for even if no check needs them. */
  hasBudget?: boolean;
  /** Someone is watching, so each turn's spans are waited for and shown at once. */
  isInteractive?: boolean;
}

/** A request to the agent whose trace has not been read yet. */
interface TracedRequest {
  traceId: string;
  turn: number;
  /** Counted from the start of the trial. */
  startMs: number;
  durationMs: number;
  isAnswered: boolean;
  /** What is to be learnt from its trace, since no better source has shown it. */
  asked: Capability[];
}

type ReadTrace = TracedRequest & CollectedTrace & { tree: SpanTree; evidence: TraceEvidence; isAwaited: boolean };

/** Opens a trace for each request to the agent, and later records what its spans show. It lives in memory only. */
export class TrialTraces {
  readonly receiver: SpanReceiver;
  readonly #trial: Trial;
  readonly #options: TraceOptions;
  readonly #unread: TracedRequest[] = [];
  /** What the agent's replies report. A trace may add to that, but a missing trace leaves no gap in it. */
  readonly #reported = new Set<Capability>();

  constructor(trial: Trial, receiver: SpanReceiver, options: TraceOptions = {}) {
    this.#trial = trial;
    this.receiver = receiver;
    this.#options = options;
  }

  /** Call it just before the request is sent. */
  async open(context: TraceContext): Promise<void> {
    const { state, scenario } = this.#trial;
    await this.receiver.open({ agent: scenario.agent, ...context });
    const before = this.#unread.at(-1);
    // A request that is sent again was refused, and may never have reached the agent's code.
    if (before && !before.isAnswered) before.asked = [];
    const request = { traceId: context.traceId, turn: currentTurn(state), startMs: 0, durationMs: 0 };
    this.#unread.push({ ...request, isAnswered: false, asked: capability.options });
    state.hasUnreadTraces = true;
  }

  /** Notes how the latest request ended: with no reply, or with one that `reported` some things and `settled` others. */
  noteOutcome(reply?: { reported: Capability[]; settled: Capability[] }): void {
    const request = this.#unread.at(-1);
    const step = this.#trial.state.trace.findLast(({ kind }) => kind === "agent");
    if (!request || !step) return;
    for (const each of reply?.reported ?? []) if (each !== "usage") this.#reported.add(each);
    request.startMs = step.start_ms;
    request.durationMs = step.duration_ms;
    request.isAnswered = reply !== undefined;
    request.asked = request.asked.filter((each) => !reply?.settled.includes(each));
  }

  /** Reads the traces so far if the conversation cannot go on without them. A tool call may be a turn's only answer. */
  async readIfNeededNow(hasAnswer: boolean): Promise<void> {
    const mayAddCalls = this.#unread.some(({ asked }) => asked.includes("tool_calls"));
    const needsCalls = mayAddCalls && (!hasAnswer || callsSteerConversation(this.#trial));
    if (needsCalls || this.#options.isInteractive) await this.read(true);
  }

  /** Records the unread traces. Throws a `Fault` if the trial can have no verdict without one that is missing. */
  async read(waitsForAll = false): Promise<void> {
    const trial = this.#trial;
    const requests = this.#unread.splice(0);
    if (requests.length === 0) return;
    const { traces, endpoint } = await this.#collect(requests, waitsForAll);
    trial.state.hasUnreadTraces = undefined;

    // The tokens of whichever turns happened to arrive would read as those of the whole conversation.
    const asksTokens = ({ asked }: ReadTrace) => asked.includes("usage");
    const hasTokens = traces.filter(asksTokens).every(({ status, isAwaited }) => isAwaited || status === "complete");
    for (const trace of traces) recordSpans(trial, trace.tree, trace, hasTokens && asksTokens(trace));
    const withoutCalls = traces.flatMap((trace) => this.#recordGaps(trace, hasTokens, endpoint));
    for (const [turn, ofTurn] of Map.groupBy(traces, (trace) => trace.turn)) {
      const evidence = ofTurn.map((trace) => trace.evidence);
      recordEvidence(trial, turn, evidence);
    }
    const use = this.#hasVerdictToFind && withoutCalls[0] && otherUseOfCalls(trial);
    if (use) throw new Fault("agent_connection", `${use}, but ${withoutCalls[0]}.`);
  }

  async #collect(requests: TracedRequest[], waitsForAll: boolean) {
    const { state, scenario, io } = this.#trial;
    const isAwaited = ({ asked, turn }: TracedRequest) => {
      const wanted = neededForVerdict(this.#trial, turn);
      if (this.#options.hasBudget || wantsTokens(this.#trial)) wanted.push("usage");
      return asked.some((each) => waitsForAll || (this.#hasVerdictToFind && wanted.includes(each)));
    };
    const { traces: collected, endpoint } = await this.receiver.collect({
      agent: scenario.agent,
      traces: requests.map((request) => ({
        traceId: request.traceId,
        durationMs: request.durationMs,
        ageMs: io.now() - state.startedAt - request.startMs - request.durationMs,
        waitMs: isAwaited(request) ? this.#waitSeconds * 1000 : 0,
      })),
    });
    // A wait that was cut short says nothing of the agent.
    io.signal.throwIfAborted();
    const traces = requests.map((request, index): ReadTrace => {
      const { spans = [], status = "silent" } = collected[index] ?? {};
      const tree = new SpanTree(spans);
      return { ...request, spans, status, tree, evidence: evidenceOf(tree), isAwaited: isAwaited(request) };
    });
    return { traces, endpoint };
  }

  get #waitSeconds(): number {
    return agentOf(this.#trial).config.traces_wait_seconds ?? DEFAULT_WAIT_SECONDS;
  }

  /** A conversation that broke down has its verdict already, and a chat gets none. */
  get #hasVerdictToFind(): boolean {
    const { error, agentFault } = this.#trial.state;
    return !error && !agentFault && !this.#options.isInteractive;
  }

  /** Records what a trace proves, and marks its turn with what it does not. Returns why it shows no tool calls, if so. */
  #recordGaps(trace: ReadTrace, hasTokens: boolean, endpoint: string | undefined): string[] {
    const trial = this.#trial;
    const { state } = trial;
    const { turn, status, spans, asked, isAwaited, evidence } = trace;
    const describe = (cause: Gap["cause"]) =>
      describeGap(cause, { turn, spans: spans.length, waitSeconds: this.#waitSeconds, endpoint });
    const gaps = gapsOf(trace, agentOf(trial).config.reports ?? []);
    const isShown = (each: Capability) =>
      !gaps.some(({ capabilities }) => capabilities.includes(each)) &&
      (each !== "usage" || hasTokens) &&
      (each !== "sources" || evidence.sources !== undefined);
    addCapabilities(state, asked.filter(isShown));

    const unseen = gaps.flatMap(({ cause, capabilities: missing }) => {
      const capabilities = missing.filter((each) => asked.includes(each) && !this.#reported.has(each));
      return capabilities.length > 0 ? { capabilities, reason: describe(cause) } : [];
    });
    const record = state.turns.find((each) => each.turn === turn);
    if (record && unseen.length > 0) record.unseen = [...(record.unseen ?? []), ...unseen];
    // Where no error will tell of a wait that was in vain, a note does.
    const needed = this.#hasVerdictToFind ? neededForVerdict(trial, turn) : [];
    const isTold = unseen.some(({ capabilities }) => capabilities.some((each) => needed.includes(each)));
    if (status !== "complete" && isAwaited && !isTold && !state.notes.some(({ kind }) => kind === "incomplete_trace"))
      state.notes.push({ kind: "incomplete_trace", message: `Some spans are missing: ${describe(status)}.`, turn });
    return unseen.flatMap(({ capabilities, reason }) => (capabilities.includes("tool_calls") ? reason : []));
  }
}

/** What a trace does not show. `promised` is the agent's `reports`, by which a turn may really have needed no model. */
function gapsOf({ status, isAwaited, evidence }: ReadTrace, promised: Capability[]): Gap[] {
  if (status !== "complete") return [{ cause: isAwaited ? status : "not_awaited", capabilities: capability.options }];
  return evidence.gaps.map(({ cause, capabilities }) => ({
    cause,
    capabilities: capabilities.filter((each) => cause !== "no_model" || !promised.includes(each)),
  }));
}
