import type { GateSettings, HistorySettings } from "../config/schema/config.ts";
import type { StartRequest } from "./request.ts";

export interface Retention {
  days: number;
  /** Whether `days` holds for the config's other runs too. */
  setsRetention: boolean;
}

/** Only a config that has reached the default branch, or is on no branch at all, may shorten the history. */
export function retentionOf(
  { branch, base, commit, dirty, default_branch, write_baseline, regrade_of }: Omit<StartRequest, "secrets">,
  { gate, history }: { gate: GateSettings; history: HistorySettings },
): Retention {
  const settledBranches = default_branch === undefined ? gate.base_branches : [default_branch];
  const isSettled = branch === undefined ? commit === undefined : settledBranches.includes(branch);
  const speaksForBranch = write_baseline && base === undefined && !dirty && !regrade_of;
  return { days: history.keep_days, setsRetention: isSettled && speaksForBranch };
}
