import type { Stop } from "../types/run.ts";
import type { TrialResult } from "../types/trial.ts";

/** Fewer could be a fault of those scenarios alone. */
const SCENARIOS_IN_A_ROW = 8;
const TRIALS_IN_A_ROW = 40;

/** The scenarios of the latest trials in a row that got no answer at all out of the agent. */
export function nextOutage(outage: number[], scenario: number, result: TrialResult): number[] {
  return gotNoAnswer(result) ? [...outage, scenario] : [];
}

/** Whether a failed connection or provider kept the agent from answering even once. */
export function gotNoAnswer({ error, trace }: TrialResult): boolean {
  const cutOff = error?.source === "agent_connection" || error?.source === "provider";
  return cutOff && !trace.some(({ kind, fault }) => kind === "agent" && !fault);
}

/** The reason to stop, once the remaining trials can only be expected to end as `last` did. */
export function stopForOutage(outage: number[], { error }: TrialResult): Stop | undefined {
  if (!error || (new Set(outage).size < SCENARIOS_IN_A_ROW && outage.length < TRIALS_IN_A_ROW)) return undefined;
  return {
    reason: "fault",
    cause: "outage",
    trials: outage.length,
    source: error.source,
    message: `${outage.length} trials in a row got no answer. ${error.message}`,
  };
}
