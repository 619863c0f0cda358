// Decides from when on a trial is saved. Until then a crash makes it begin again, which costs less than saving each step.
import { hooksOf } from "../../core/play/phases/setup-teardown.ts";
import { agentTypeOf, type Trial } from "../../core/play/state.ts";
import type { TraceStep } from "../../core/types/trial.ts";
import { tokenCount, totalSpending } from "../../core/types/usage.ts";

/** A crash loses less than this of a trial's answered requests. */
const MAX_LOST = { ms: 5000, tokens: 2000 };
/** Any other request, such as a `setup` or a live mock's, may have changed something. */
const REPEATABLE: TraceStep["kind"][] = ["agent", "simulator", "judge"];

/** Whether a conversation must be ended properly, even if a crash cuts off its very first request. */
export function needsCleanUp(trial: Trial): boolean {
  const { hangUp, release } = agentTypeOf(trial);
  return hooksOf(trial, "teardown").length > 0 || hangUp !== undefined || release !== undefined;
}

/** Whether a trial has done so little that it may as well do it again. */
export function isCheapToRestart({ state: { trace, usage } }: Trial): boolean {
  const ms = trace.reduce((sum, step) => sum + step.duration_ms, 0);
  const tokens = tokenCount(totalSpending(usage));
  return ms < MAX_LOST.ms && tokens < MAX_LOST.tokens && trace.every(({ kind }) => REPEATABLE.includes(kind));
}
