import { trialUrl } from "../core/types/links.ts";
import type { RunResult } from "../core/types/run.ts";
import type { Finding } from "./findings.ts";

/** The page of the trial that a finding describes, where a Worker hosts the run. */
export function findingUrl({ run_url, scenarios }: RunResult, { scenario, example }: Finding): string | undefined {
  return run_url ? trialUrl(run_url, scenarios.indexOf(scenario), scenario.trials.indexOf(example)) : undefined;
}
