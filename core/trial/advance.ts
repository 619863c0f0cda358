import { Fault } from "../fault.ts";
import { agentPhase, typeOfAgent } from "./agent-phase.ts";
import { callerPhase } from "./caller-phase.ts";
import { closeGrading, gradePhase, questionsOf, skipped } from "./grading.ts";
import { judgePhase } from "./judge-phase.ts";
import { retryDelay } from "./retry.ts";
import { agentOf, currentTurn, endConversation, type Phase, type Trial } from "./state.ts";
import { toolsPhase } from "./tools-phase.ts";

const PHASES: Record<Exclude<Phase, "done">, (trial: Trial) => void | Promise<void>> = {
  caller: callerPhase,
  agent: agentPhase,
  tools: toolsPhase,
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
  const { state, io } = trial;
  const requests = state.trace.length;
  try {
    while (state.phase !== "done" && state.trace.length === requests) {
      if (io.signal.aborted && state.phase !== "grade") cancel(trial);
      else await PHASES[state.phase](trial);
    }
    state.setbacks = 0;
    return {};
  } catch (error) {
    if (io.signal.aborted && state.phase !== "grade") return {};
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
  if (state.phase === "judge") closeGrading(trial, questionsOf(trial).map(skipped));
  else if (state.phase === "grade") state.phase = "done";
  else endConversation(state, "error");
}
