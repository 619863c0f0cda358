// The one driver of a trial, for `run`, `chat` and `audit` alike: it plays a conversation step by step, then grades it.

import { checksOf } from "../grade/checks.ts";
import { type Grade, grade, type Judge } from "../grade/grade.ts";
import type { Judgement } from "../grade/judge/criterion.ts";
import { askJudge, type JudgeRequest } from "../grade/judge/judge.ts";
import { retryDelay } from "../net/retry.ts";
import type { Conversation } from "../types/conversation.ts";
import { Fault, faultOf, MidTurnFault, sourceOf } from "../types/fault.ts";
import type { TrialError } from "../types/trial.ts";
import { runDueChecks } from "./code-checks.ts";
import { agentPhase } from "./phases/agent.ts";
import { callerPhase } from "./phases/caller.ts";
import { setupPhase, tearDownAbandoned, teardownPhase } from "./phases/setup-teardown.ts";
import { toolsPhase } from "./phases/tools.ts";
import { conversationOf } from "./result.ts";
import { withRulings } from "./reuse/rulings.ts";
import { stateChecksOf } from "./scenario-requests.ts";
import {
  agentOf,
  agentTypeOf,
  currentTurn,
  endConversation,
  limitTranscript,
  newTrialState,
  type Phase,
  type Trial,
  type TrialState,
} from "./state.ts";
import { recordUsage, traced } from "./trace.ts";

/** How one attempt at a step went. A step is the work up to and including one outside request. */
export interface StepOutcome {
  fault?: Fault;
  /** Set when the step is to be tried again after this long. */
  retryInMs?: number;
}

/** How a host takes part in a trial. */
export interface TrialHooks {
  /** Runs each attempt at a step, so that a scheduler can hold it back, time it, or lengthen the wait before a retry. */
  schedule?(attempt: () => Promise<StepOutcome>): Promise<StepOutcome>;
  /** Called after each outside request, and when the trial is done, so that the state can be saved or shown. */
  onProgress?(): void | Promise<void>;
}

type PlayingPhase = Exclude<Phase, "grade" | "done">;

const PHASES: Record<PlayingPhase, (trial: Trial) => Promise<void>> = {
  setup: setupPhase,
  caller: callerPhase,
  agent: (trial) => trial.tools?.during(trial, agentPhase) ?? agentPhase(trial),
  tools: toolsPhase,
  teardown: teardownPhase,
};

const CANCELLED: TrialError = { source: "engine", message: "The run was stopped before this trial finished." };

/** Plays a trial from wherever its state stands, and grades it. `resultOf` then gives its result. */
export async function runTrial(trial: Trial, hooks: TrialHooks = {}): Promise<void> {
  const { state, scenario } = trial;
  if (state.phase === "done") return;
  await play(trial, hooks);
  trial.reuse?.beforeGrading?.();
  // A conversation that was played earlier has had no teardown phase, in which the check functions run.
  if (!state.hasEndState && !state.error)
    await tryStep(
      trial,
      hooks,
      () => runDueChecks(trial),
      (fault) => {
        state.error = errorOf(fault);
      },
    );
  const judge = withRulings(trial, judgeOf(trial, hooks));
  state.grade = await grade(conversationOf(trial), checksOf(scenario), judge, trial).catch(
    (error): Grade => ({ status: "errored", checks: [], error: errorOf(faultOf(error)), notes: [] }),
  );
  state.phase = "done";
  await hooks.onProgress?.();
}

/** Plays a conversation to its end, teardown included. A fault ends the conversation, and is not thrown. */
export async function play(trial: Trial, hooks: TrialHooks = {}): Promise<Conversation> {
  await playUntil(trial, hooks, () => false);
  return conversationOf(trial);
}

/** As `play`, but it also returns as soon as `shouldPause` holds. A later call goes on from there. */
export async function playUntil(trial: Trial, hooks: TrialHooks, shouldPause: () => boolean): Promise<void> {
  const { state } = trial;
  const goesOn = () => state.phase !== "grade" && state.phase !== "done" && !shouldPause();
  const step = async () => {
    const requests = state.trace.length;
    while (goesOn() && state.trace.length === requests) await playPhase(trial);
  };
  while (goesOn()) await tryStep(trial, hooks, step, (fault) => endWithFault(state, fault));
}

/**
 * Whether saved state can be played on. A stateful agent may have had a turn that the state does not show, and a
 * gateway keeps the conversation's mocked calls only in its memory, as a receiver does its spans. A service that is
 * still to be read may have been restarted too, and have lost what the conversation wrote.
 */
export function canResume(trial: Trial): boolean {
  const { config } = agentOf(trial);
  const { hasUnreadTraces, hasEndState, phase } = trial.state;
  const isPlaying = !hasEndState && phase !== "grade" && phase !== "done";
  if (hasUnreadTraces || (isPlaying && stateChecksOf(trial.scenario).length > 0)) return false;
  return trial.state.endedBy !== undefined || (agentTypeOf(trial).isStateless(config) && !config.gateway);
}

/** A fresh start for saved state that cannot be played on. Its first step tears the old conversation down. */
export function restartedState({ state, io }: Trial): TrialState {
  const { conversationId, session, cookies, teardownsDone, credentials, abandoned, notes } = state;
  return {
    ...newTrialState(io),
    credentials,
    abandoned: abandoned ?? { conversationId, session, cookies, teardownsDone },
    notes: abandoned ? notes : [],
  };
}

async function playPhase(trial: Trial): Promise<void> {
  const { state } = trial;
  if (state.abandoned) await tearDownAbandoned(trial, state.abandoned);
  else if (isCancelled(trial)) {
    endWithError(state, CANCELLED);
    state.endedBy = "cancelled";
  } else await PHASES[state.phase as PlayingPhase](trial);
  limitTranscript(state);
}

/** Whether the run has been stopped. A teardown is still sent. */
function isCancelled({ state, io }: Trial): boolean {
  return io.signal.aborted && !state.abandoned && state.phase !== "teardown";
}

/** Makes one attempt at a step. After a fault it waits until the next attempt is due, or calls `giveUp` if none is. */
async function tryStep(
  trial: Trial,
  { schedule = (attempt) => attempt(), onProgress }: TrialHooks,
  step: () => Promise<void>,
  giveUp: (fault: Fault) => void,
): Promise<void> {
  const { state, io } = trial;
  const requests = state.trace.length;
  const { retryInMs } = await schedule(async () => {
    try {
      await step();
      state.retries = 0;
      return {};
    } catch (error) {
      if (isCancelled(trial)) return {};
      const fault = faultOf(error);
      // The conversation's id is random, so trials that failed together do not all retry together.
      const jitter = Number.parseInt(state.conversationId.slice(0, 2), 16) / 255 || 0;
      const retryInMs = retryDelay(fault.traits, state.retries++, jitter);
      if (retryInMs === undefined) {
        const attempts = failedAttempts(state);
        const tries = state.retries > 1 && attempts > 1 ? ` (tried ${attempts} times)` : "";
        state.retries = 0;
        if (fault instanceof MidTurnFault) trial.cutShortBy = fault.requestTraits;
        giveUp(new Fault(fault.blame, fault.message + tries, fault.traits));
      }
      return { fault, retryInMs };
    }
  });
  if (state.trace.length > requests) await onProgress?.();
  // A stop cuts the wait short, and the next attempt ends the trial.
  if (retryInMs) await io.sleep(retryInMs).catch(() => {});
}

/** How often in a row the last request has failed. `retries` cannot tell, since a scheduler may raise or lower it. */
function failedAttempts({ trace }: TrialState): number {
  const { kind, name } = trace.at(-1) ?? {};
  return trace.length - 1 - trace.findLastIndex((step) => !step.fault || step.kind !== kind || step.name !== name);
}

function errorOf(fault: Fault): TrialError {
  const { endsRun, code } = fault.traits;
  return { source: sourceOf(fault), message: fault.message, ...(endsRun && { fatal: true }), ...(code && { code }) };
}

function endWithFault(state: TrialState, fault: Fault): void {
  if (fault.blame === "agent") {
    state.agentFault = fault.message;
    endConversation(state, fault.traits.timedOut ? "no_answer_in_time" : "agent_fault");
  } else endWithError(state, errorOf(fault));
}

function endWithError(state: TrialState, error: TrialError): void {
  state.error ??= { ...error, ...(state.endedBy === undefined && { turn: currentTurn(state) }) };
  state.abandoned = undefined;
  if (state.phase !== "teardown") endConversation(state, "error");
  else if (state.hasEndState) state.phase = "grade";
  // Gathering the end state failed, and the teardown is still to be sent.
  else state.hasEndState = true;
}

/** The plan's judge. Its requests are steps of the trial: scheduled, retried, traced and paid for like any other. */
function judgeOf(trial: Trial, hooks: TrialHooks): Judge {
  return async (request) => {
    let answer: Awaited<ReturnType<Judge>> | undefined;
    const step = async () => {
      if (isCancelled(trial)) {
        trial.state.endedBy = "cancelled";
        answer = { error: CANCELLED };
      } else {
        const judgements = await requestJudgements(trial, request);
        answer = judgements && { judgements };
      }
    };
    const giveUp = (fault: Fault) => {
      answer = { error: { ...errorOf(fault), code: "judge_failed" } };
    };
    // The judge's last answer is saved with the grade that it leads to.
    const onProgress = () => (answer ? undefined : hooks.onProgress?.());
    while (!answer) await tryStep(trial, { ...hooks, onProgress }, step, giveUp);
    return answer;
  };
}

/** One request to the judge. It gives nothing if the answer was unusable and the judge is to be asked again. */
async function requestJudgements(trial: Trial, request: JudgeRequest): Promise<Judgement[] | undefined> {
  const { state, plan, io } = trial;
  const model = plan.models.judge;
  if (!model) throw new Error("the plan has no judge");
  const shown = { ...request, files: plan.attachments, pools: plan.examples };
  const asked = await traced(trial, { kind: "judge" }, () => askJudge(model, shown, state.askState, io));
  recordUsage(trial, "judge", asked.tokens);
  if ("fault" in asked) throw asked.fault;
  state.askState = "again" in asked ? asked.again : undefined;
  return "value" in asked ? asked.value : undefined;
}
