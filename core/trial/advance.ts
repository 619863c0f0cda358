import { Fault } from "../fault.ts";
import { agentPhase, typeOfAgent } from "./agent-phase.ts";
import { callerPhase } from "./caller-phase.ts";
import { closeGrading, gradePhase, questionsOf, skipped } from "./grading.ts";
import { setupPhase, tearDownAbandoned, teardownPhase } from "./hooks.ts";
import { judgePhase } from "./judge-phase.ts";
import { retryDelay } from "./retry.ts";
import {
  agentOf,
  currentTurn,
  endConversation,
  newTrialState,
  type Phase,
  type Trial,
  type TrialState,
} from "./state.ts";
import { toolsPhase } from "./tools-phase.ts";
import { limitTranscript } from "./transcript-limit.ts";

const PHASES: Record<Exclude<Phase, "done">, (trial: Trial) => void | Promise<void>> = {
  setup: setupPhase,
  caller: callerPhase,
  agent: (trial) => trial.tools?.during(agentPhase) ?? agentPhase(trial),
  tools: toolsPhase,
  teardown: teardownPhase,
  grade: gradePhase,
  judge: judgePhase,
};

export interface StepOutcome {
  fault?: Fault;
  /** Set when the step is to be tried again after this long. */
  retryInMs?: number;
}

/** Plays a trial up to and including its next outside request, or to its end. It never throws. */
export async function advanceTrial(trial: Trial): Promise<StepOutcome> {
  const { state } = trial;
  const requests = state.trace.length;
  try {
    while (state.phase !== "done" && state.trace.length === requests) {
      if (state.abandoned) await tearDownAbandoned(trial, state.abandoned);
      else if (isToBeCancelled(trial)) cancel(trial);
      else await PHASES[state.phase](trial);
      limitTranscript(state);
    }
    state.setbacks = 0;
    return {};
  } catch (error) {
    if (isToBeCancelled(trial)) return {};
    const fault = error instanceof Fault ? error : new Fault("engine", `Tableread itself failed: ${String(error)}`);
    const spread = Number.parseInt(state.conversationId.slice(0, 2), 16) / 255 || 0;
    const retryInMs = retryDelay(fault.traits, state.setbacks++, spread);
    if (retryInMs === undefined) giveUp(trial, fault);
    return { fault, retryInMs };
  }
}

/** Whether saved state can be played on. A stateful agent may have had a turn that the state does not show. */
export function canResume(trial: Trial): boolean {
  const agent = agentOf(trial);
  return trial.state.endedBy !== undefined || typeOfAgent(agent).isStateless(agent.config);
}

/** A fresh start for saved state that cannot be played on. Its first step tears the old conversation down. */
export function restarted({ state, io }: Trial): TrialState {
  const { conversationId, session, cookies, credentials } = state;
  return {
    ...newTrialState(io),
    credentials,
    abandoned: state.abandoned ?? { conversationId, session, cookies },
  };
}

/** A stopped run still clears up, and grades what there is. */
function isToBeCancelled({ state, io }: Trial): boolean {
  return io.signal.aborted && !state.abandoned && state.phase !== "teardown" && state.phase !== "grade";
}

function cancel(trial: Trial): void {
  abandon(trial, "engine", "The run was stopped before this trial finished.");
  trial.state.endedBy = "cancelled";
}

function giveUp(trial: Trial, fault: Fault): void {
  const { state } = trial;
  const tries = state.setbacks > 1 ? ` (tried ${state.setbacks} times)` : "";
  state.setbacks = 0;
  if (fault.blame !== "agent") abandon(trial, fault.blame, fault.message + tries);
  else {
    state.agentFault = fault.message + tries;
    endConversation(state, fault.traits.timedOut ? "no_answer_in_time" : "agent_fault");
  }
}

function abandon(trial: Trial, source: Exclude<Fault["blame"], "agent">, message: string): void {
  const { state } = trial;
  state.error ??= { source, message, ...(state.endedBy === undefined && { turn: currentTurn(state) }) };
  state.abandoned = undefined;
  if (state.phase === "teardown") state.phase = "grade";
  else if (state.phase === "judge") closeGrading(trial, questionsOf(trial).map(skipped));
  else if (state.phase === "grade") state.phase = "done";
  else endConversation(state, "error");
}
