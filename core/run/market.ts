import type { Market } from "../gate/purchases.ts";
import type { GateSettings } from "../language/config-schema.ts";
import type { StartRequest } from "./request.ts";

/** How a run is gated, from its request and its config. */
export function marketOf(request: Omit<StartRequest, "secrets">, settings: GateSettings, suiteSize: number): Market {
  const live = request.baseline !== undefined;
  const compares = live || request.base !== undefined;
  const writesBaseline =
    request.write_baseline && !compares && request.branch !== undefined && !request.dirty && !request.regrade_of;
  const isBaseBranch =
    request.branch === request.default_branch || settings.base_branches.includes(request.branch ?? "");
  return {
    compares,
    live,
    writesBaseline,
    failOnAny: request.fail_on_any,
    maxTrials: settings.max_trials,
    baselineTrials: settings.baseline_trials,
    suiteSize,
    topUpBudget: writesBaseline && isBaseBranch && !isFiltered(request) ? settings.top_up_trials : 0,
  };
}

export function isFiltered({ paths, tags, names }: Pick<StartRequest, "paths" | "tags" | "names">): boolean {
  return [paths, tags, names].some((filter) => filter?.length);
}
