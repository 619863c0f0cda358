import { durationUnderSeconds, latencyUnderMs } from "../../grade/assertions/limits.ts";
import { leafAssertions } from "../../grade/checks.ts";
import type { Completion, ModelRequest } from "../../llm/apis/model-api.ts";
import type { ModelConfig } from "../../llm/config.ts";
import type { RecordedAnswer, ReuseReport, ReuseRequest } from "../../net/gateway-protocol.ts";
import { differenceBetween } from "../../reuse/difference.ts";
import { type ConversationRecord, type ModelExchange, takeExchange } from "../../reuse/record.ts";
import { RequestLog } from "../../reuse/request-log.ts";
import type { Affected, PartValues, SeenRequest } from "../../types/reuse.ts";
import type { TrialResult, TurnRecord } from "../../types/trial.ts";
import type { Usage } from "../../types/usage.ts";
import { mapStrings } from "../../util/json.ts";
import type { CallerLine, CallerRequest } from "../caller/simulator.ts";
import { agentOf, currentTurn, type Trial } from "../state.ts";
import { divergedFault, heardPartsOf, promptPartsOf, type TrialReuse } from "./trial-reuse.ts";

const CHECKS_OF_TIME: string[] = [latencyUnderMs.name, durationUnderSeconds.name];

type Redact = <T>(value: T) => T;

/** Why the replay ended early. A difference is explained only once the trial's secrets are all known. */
type Mismatch = { turn: number } & ({ reason: string } | { recorded: SeenRequest; sent: SeenRequest });

/** Answers a conversation's model requests from a record, and ends the conversation at the first that is not in it. */
export class ConversationReplay implements TrialReuse {
  /**
   * Behind the gateway, a check of time needs the answers at their recorded pace. Only then does it show that the agent
   * has stopped streaming, or makes its calls one after another. Otherwise the model's time is just added to the turn's.
   */
  readonly isInstant: boolean;
  readonly #trial: Trial;
  readonly #record: ConversationRecord;
  readonly #ignore: string[];
  readonly #log: RequestLog;
  /** The exchanges that are still to be asked for. An agent may send its requests in any order. */
  readonly #unused: Pick<ConversationRecord, "agent" | "simulator">;
  readonly #values: PartValues = {};
  #hasToldGateway = false;
  #mismatch: Mismatch | undefined;

  constructor(trial: Trial, record: ConversationRecord, ignore: string[]) {
    const { conversationId } = trial.state;
    const isTimed = leafAssertions(trial.scenario).some(({ assertion }) => CHECKS_OF_TIME.includes(assertion.name));
    this.isInstant = !(isTimed && agentOf(trial).config.gateway);
    this.#trial = trial;
    this.#record = record;
    this.#ignore = ignore;
    this.#log = new RequestLog(conversationId, ignore);
    const { agent, simulator } = record;
    this.#unused = mapStrings({ agent, simulator }, (text) => text.replaceAll(record.conversationId, conversationId));
  }

  get hasDiverged(): boolean {
    return this.#mismatch !== undefined;
  }

  async askAgentModel(config: ModelConfig, request: ModelRequest) {
    const exchange = this.#take(this.#unused.agent, this.#log.add(promptPartsOf(config, request)));
    if (!exchange || this.#mismatch) throw divergedFault();
    const answer = exchange.answer as unknown as Required<Completion>;
    return { ...answer, firstOutputAt: this.#trial.io.now() - exchange.ms + answer.firstOutputAt };
  }

  async askCaller(request: CallerRequest) {
    const exchange = this.#take(this.#unused.simulator, this.#log.add(heardPartsOf(request)));
    if (!exchange) throw divergedFault();
    return exchange.answer as unknown as CallerLine;
  }

  openTurn(): ReuseRequest {
    const unsent = this.#hasToldGateway ? [] : this.#unused.agent;
    this.#hasToldGateway = true;
    const answers = unsent.map(({ request: { digest, shape }, answer }) => ({ request: { digest, shape }, answer }));
    return { ignore: this.#ignore, answers: answers as RecordedAnswer[], isPaced: !this.isInstant };
  }

  closeTurn({ exchanges, values }: ReuseReport): void {
    Object.assign(this.#values, values);
    for (const { request } of exchanges) this.#take(this.#unused.agent, request);
  }

  /** A request that is no longer made may have been a safeguard that this one conversation did not need. */
  beforeGrading(): void {
    const { state } = this.#trial;
    const [missing] = [...this.#unused.agent, ...this.#unused.simulator];
    if (!missing || state.error || state.agentFault) return;
    const reason = this.#unused.agent[0] ? "a model request that is no longer made" : "a conversation that ends sooner";
    this.#diverge({ turn: missing.turn, reason });
    state.error = { source: "engine", message: divergedFault().message };
  }

  /** What the replay has really cost. The judge is asked if the agent's code has changed the transcript. */
  paidUsage({ usage }: TrialResult): Usage {
    return this.#mismatch ? usage : { ...(usage.judge && { judge: usage.judge }) };
  }

  /** Why the scenario is affected, or nothing if it is unchanged. */
  affected({ status, checks, error }: TrialResult, redact: Redact): Affected | undefined {
    const mismatch = this.#mismatch;
    if (mismatch && "reason" in mismatch) return { kind: "request", ...mismatch };
    if (mismatch) {
      const sent = this.#log.masked(redact({ ...this.#values, ...this.#log.takeValues() }));
      const difference = differenceBetween(mismatch.recorded, mismatch.sent, {
        ...redact(this.#record.values),
        ...sent,
      });
      return redact({ kind: "request", turn: mismatch.turn, ...difference });
    }
    if (status === "passed") return undefined;
    const failed = checks.find((check) => check.status === "failed");
    return failed && !error
      ? { kind: "check", turn: failed.turn, reason: `${failed.file}:${failed.line}: ${failed.message}` }
      : { kind: "error", turn: error?.turn, reason: error?.message ?? "It had no verdict." };
  }

  #take(unused: ModelExchange[], sent: SeenRequest): ModelExchange | undefined {
    const turn = currentTurn(this.#trial.state);
    const exchange = takeExchange(unused, sent, "digest");
    if (!exchange) {
      const recorded = nearestRequest(unused, sent, turn);
      this.#diverge(recorded ? { turn, recorded, sent } : { turn, reason: "a model request that is new" });
    } else if (this.isInstant && exchange.ms > 0) this.#addToTurn(exchange.ms);
    return exchange;
  }

  #addToTurn(ms: number): void {
    const record = this.#trial.state.turns.at(-1) as TurnRecord;
    record.last_ms += ms;
    if (record.last_ms > agentOf(this.#trial).config.timeout_seconds * 1000)
      this.#diverge({ turn: record.turn, reason: "a turn that would take longer than the agent's timeout_seconds" });
  }

  #diverge(mismatch: Mismatch): void {
    if (this.#mismatch) return;
    this.#mismatch = mismatch;
    this.#trial.state.usage = {};
  }
}

/** Of the requests that were due by this turn, the first of those that share the most parts with the one that was sent. */
function nearestRequest(unused: ModelExchange[], sent: SeenRequest, turn: number): SeenRequest | undefined {
  const digests = new Set(sent.parts.map(({ digest }) => digest));
  const shared = ({ parts }: SeenRequest) => parts.filter(({ digest }) => digests.has(digest)).length;
  const due = unused.filter((exchange) => exchange.turn <= turn).map(({ request }) => request);
  return due.sort((a, b) => shared(b) - shared(a))[0];
}
