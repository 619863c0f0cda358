import type { AgentInput } from "../agents/agent-type.ts";
import { askClient } from "../net/ask-client.ts";
import {
  CLOSE_TURN_PATH,
  type CloseTurnRequest,
  closeTurnResponse,
  OPEN_TURN_PATH,
  type OpenTurnRequest,
  openTurnResponse,
  type TurnProblem,
} from "../net/gateway-protocol.ts";
import { Fault, MidTurnFault } from "../types/fault.ts";
import { entriesOf } from "../types/transcript.ts";
import { own } from "../util/json.ts";
import { recordModelCalls } from "./model-calls.ts";
import { divergedFault } from "./reuse/trial-reuse.ts";
import { addCapabilities, agentTypeOf, currentTurn, type Trial } from "./state.ts";
import { ProxiedCalls } from "./tool-calls/proxied.ts";
import type { ServedTools } from "./tool-calls/served.ts";

const WHO = "The model gateway";
/** To close a turn, the gateway may wait for its last model calls, and for a few other turns to show that it is used. */
const closeTimeoutMs = (turnTimeoutMs: number) => Math.ceil(4 * turnTimeoutMs) + 30_000;

/** A trial's side of the model gateway. ../net/gateway-protocol.ts describes the exchange. It lives in memory only. */
export class TrialGateway {
  readonly calls: ProxiedCalls;
  /** Set when a model request may have belonged to this conversation or to another. The trial is then played again. */
  isInDoubt = false;
  readonly #trial: Trial;
  readonly #callsPath: string;
  #turn = { openedAt: 0, timeoutMs: 0 };

  constructor(trial: Trial, tools: ServedTools, callsPath: string) {
    this.#trial = trial;
    this.#callsPath = callsPath;
    this.calls = new ProxiedCalls(trial, tools);
  }

  /** Resolves when the turn may be sent to the agent. */
  async openTurn({ message, timeoutMs }: AgentInput, traceId: string): Promise<void> {
    const { state, scenario, io } = this.#trial;
    const request: OpenTurnRequest = {
      agent: scenario.agent,
      trial: io.trialKey ?? state.conversationId,
      conversation: state.conversationId,
      turn: currentTurn(state),
      traceId,
      message: message?.text ?? "",
      timeoutMs,
      callsPath: this.#callsPath,
      reuse: this.#trial.reuse?.openTurn(),
    };
    const { heldBack, bypassed } = await askClient(io, WHO, OPEN_TURN_PATH, request, openTurnResponse);
    if (bypassed) throw faultOf({ kind: "bypassed", message: bypassed, endsRun: true });
    if (heldBack && !state.notes.some(({ kind }) => kind === "held_back"))
      state.notes.push({ kind: "held_back", message: heldBack });
    this.#turn = { openedAt: io.now(), timeoutMs };
  }

  /**
   * Records what the gateway saw of the turn, and returns whether that included the tokens. Throws a `Fault` if the
   * turn proves nothing about the agent.
   */
  async closeTurn(outcome: CloseTurnRequest["outcome"]): Promise<{ hasTokens: boolean }> {
    const { state, scenario, io } = this.#trial;
    const { openedAt, timeoutMs } = this.#turn;
    const request: CloseTurnRequest = { agent: scenario.agent, conversation: state.conversationId, outcome };
    // It is sent even if the trial has been stopped, since other turns may be waiting for this one.
    const signal = AbortSignal.timeout(closeTimeoutMs(timeoutMs));
    const { modelCalls, inputs, results, reuse, problem } = await askClient(
      { ...io, signal },
      WHO,
      CLOSE_TURN_PATH,
      request,
      closeTurnResponse,
    );
    if (inputs.length > 0) state.modelInputs = [...(state.modelInputs ?? []), ...inputs];
    if (reuse) this.#trial.reuse?.closeTurn(reuse);
    const hasDiverged = this.#trial.reuse?.hasDiverged;
    const counted = modelCalls.filter(({ isRecorded }) => !(hasDiverged && isRecorded));
    recordModelCalls(
      this.#trial,
      counted.map(({ startMs, durationMs, isRecorded: _, ...call }) => ({
        ...call,
        start_ms: openedAt - state.startedAt + startMs,
        duration_ms: durationMs,
      })),
    );
    if (modelCalls.length > 0) addCapabilities(state, ["tool_calls", "handoff", "usage"]);
    this.isInDoubt ||= problem?.kind === "unattributed";
    await this.calls.finishTurn(results);
    if (agentTypeOf(this.#trial).handsOffInTools) noteHiddenHandoff(this.#trial);
    if (hasDiverged) throw divergedFault();
    if (problem) {
      // The agent's own error may quote the provider's, with a key that only the gateway knows and hides.
      const step = state.trace.findLast(({ kind }) => kind === "agent");
      if (step?.fault && problem.kind === "provider") step.fault = problem.message;
      throw faultOf(problem);
    }
    return { hasTokens: modelCalls.length > 0 };
  }
}

/** Marks the turn if the gateway answered a call that has no mock of its own, since that tool might have handed off. */
function noteHiddenHandoff({ state, scenario }: Trial): void {
  const record = state.turns.at(-1);
  const unrun = entriesOf(state.transcript, "tool").find(
    ({ turn, gateway, origin, name }) =>
      turn === record?.turn && gateway && ["blocked", "mocked"].includes(origin) && !own(scenario.mocks, name),
  );
  if (!record || !unrun) return;
  const reason = `${unrun.name} did not run, and might have handed off. List it in \`real_tools\`, or give it a mock of its own`;
  record.unseen = [{ capabilities: ["handoff"], reason }];
}

function faultOf({ kind, message, ...traits }: TurnProblem): Fault {
  if (kind === "provider") return new MidTurnFault(message, traits, traits.throttled);
  return new Fault("agent_connection", message, traits);
}
