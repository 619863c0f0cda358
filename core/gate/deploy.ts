import type { DatasetSummary } from "../types/run.ts";
import { type Counts, judged, passRate } from "./statistics.ts";

/** What a deploy check needs to know of one scenario of a run. */
export interface DeployStatus {
  name: string;
  candidate: Counts;
  minPassRate: number;
  critical: boolean;
  confirmedFailure?: boolean;
  /** For a row of a dataset that is gated as a whole. Its pass rate counts in place of the row's. */
  dataset?: Pick<DatasetSummary, "name" | "pass_rate" | "min_pass_rate">;
}

/** Why a scenario blocks a deploy, if it does. Only its own trials count: a known failure blocks too. */
export function deployBlockerOf(status: DeployStatus, wantedTrials: number): string | undefined {
  const { name, candidate, minPassRate, critical, confirmedFailure, dataset } = status;
  const score = `${candidate.passed} of ${judged(candidate)} trials`;
  if (critical && candidate.failed > 0) return `${name} is critical, and passed only ${score}.`;
  if (dataset && dataset.pass_rate < dataset.min_pass_rate)
    return `${dataset.name} has a pass rate of ${Number(dataset.pass_rate.toFixed(4))}, under its min_dataset_pass_rate of ${dataset.min_pass_rate}.`;
  if (!dataset && passRate(candidate) < minPassRate)
    return `${name} passed ${score}, under its min_pass_rate of ${minPassRate}.`;
  if (confirmedFailure) return `${name} blocked its run before a retry, and a retry cannot undo that. Start a new run.`;
  if (judged(candidate) < wantedTrials)
    return `${name} was judged in ${judged(candidate)} of the ${wantedTrials} trials that it asks for.`;
  return undefined;
}
