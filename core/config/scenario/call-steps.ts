import type { Problems } from "../yaml/problems.ts";
import type { WrittenStep } from "./script.ts";

const CALL_KEYS = ["silence", "dtmf", "interrupt"] as const;

export function checkChannel(steps: WrittenStep[], channel: string | undefined, problems: Problems): void {
  for (const { keys, where } of channel === "voice" ? [] : steps) {
    for (const key of CALL_KEYS.filter((one) => keys[one] !== undefined))
      problems.at(where.at(key), `"${key}" is for calls, and this scenario's channel is text`, 'add "channel: voice"');
  }
}

/** Gives an `interrupt` that stands alone to the step after it, and checks that each has an answer to cut into. */
export function joinInterrupts(turns: WrittenStep[], agentOpens: boolean, problems: Problems): WrittenStep[] {
  const joined: WrittenStep[] = [];
  let alone: WrittenStep | undefined;
  for (const step of turns) {
    const { interrupt, reference: _, expect, ...action } = step.keys;
    if (Object.keys(action).length === 0) {
      if (expect) problems.at(step.where, "this step has nothing to say", 'put "expect" in the step that cuts in');
      if (alone) problems.at(step.where, 'this "interrupt" follows another', "remove one of them");
      alone = step;
      continue;
    }
    const cutting = interrupt ? step : alone;
    const at = cutting?.where.at("interrupt");
    if (at && action.silence !== undefined) problems.at(at, "a silence cannot cut into an answer");
    if (at && joined.length === 0 && !agentOpens)
      problems.at(at, "there is no answer yet to cut into", 'put a step before it, or add "first_turn: agent"');
    joined.push(cutting ? { ...step, keys: { ...step.keys, interrupt: cutting.keys.interrupt } } : step);
    alone = undefined;
  }
  if (alone) problems.at(alone.where, 'this "interrupt" has no words to cut in with', 'add "caller" to it');
  return joined;
}
