import type { GateSettings } from "../config/schema/config.ts";
import type { GatePolicy } from "../gate/extra-trials.ts";
import type { StartRequest } from "./request.ts";

/** How a run is gated, from its request and its config. */
export function gatePolicyOf(
  request: Omit<StartRequest, "secrets">,
  settings: GateSettings,
  suiteSize: number,
): GatePolicy {
  const live = request.baseline !== undefined;
  const compares = live || request.base !== undefined;
  const writesBaseline =
    request.write_baseline && !compares && request.branch !== undefined && !request.dirty && !request.regrade_of;
  const isBaseBranch =
    request.branch === request.default_branch || settings.base_branches.includes(request.branch ?? "");
  const topsUp = request.top_up ?? (isBaseBranch && !isFiltered(request));
  return {
    compares,
    live,
    writesBaseline,
    failOnAny: request.fail_on_any,
    maxTrials: settings.max_trials,
    baselineTrials: settings.baseline_trials,
    suiteSize,
    topUpBudget: writesBaseline && topsUp ? settings.top_up_trials : 0,
  };
}

/** Whether a request selects only a part of its suite. */
export function isFiltered({ paths, tags, names }: Pick<StartRequest, "paths" | "tags" | "names">): boolean {
  return [paths, tags, names].some((filter) => filter?.length);
}
