// Detects that the agent is unreachable, so that a large run stops early and does not fail every trial the same way.
import type { Stop } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";

/** A streak in fewer scenarios could be a problem of those scenarios alone. */
const SCENARIOS_IN_A_ROW = 8;
const TRIALS_IN_A_ROW = 40;

/** The scenario of each of the latest trials in a row that got no answer from the agent. */
export type Streak = number[];

/** Whether a failed connection or provider kept the agent from answering even once in a trial. */
export function isOutageResult({ error, trace }: TrialResult): boolean {
  const unreachable = error?.source === "agent_connection" || error?.source === "provider";
  return unreachable && !trace.some(({ kind, fault }) => kind === "agent" && !fault);
}

export function nextStreak(streak: Streak, scenario: number, result: TrialResult): Streak {
  return isOutageResult(result) ? [...streak, scenario] : [];
}

/** The reason to stop the run, once the streak is so long that the remaining trials would end as its last one did. */
export function outageStop(streak: Streak, { error }: TrialResult): Stop | undefined {
  if (!error || (new Set(streak).size < SCENARIOS_IN_A_ROW && streak.length < TRIALS_IN_A_ROW)) return undefined;
  return {
    reason: "fault",
    cause: "outage",
    trials: streak.length,
    source: error.source,
    message: `${streak.length} trials in a row got no answer. ${error.message}`,
  };
}
