// The rule for a scenario that is not compared with a baseline: it has to reach its `min_pass_rate`.
import { type Evidence, FIRST_LOOK, type Finding } from "./evidence.ts";
import { binomialPValue, judged, passRate } from "./statistics.ts";

/** The accepted chance that a scenario exactly at its `min_pass_rate` is called worse before `max_trials`. */
export const SCENARIO_RISK = 0.02;
const SUITE_RISK = 0.001;

/** Tests whether a scenario passes less often than its `min_pass_rate`. */
export function againstMinPassRate({ candidate, minPassRate }: Evidence, maxTrials: number): Finding {
  if (candidate.failed === 0 || passRate(candidate) >= minPassRate) return "fine";
  const atBest = { passed: candidate.passed + Math.max(0, maxTrials - judged(candidate)), failed: candidate.failed };
  return passRate(atBest) < minPassRate ||
    (judged(candidate) >= FIRST_LOOK && binomialPValue(candidate, minPassRate) <= SCENARIO_RISK)
    ? "worse"
    : "open";
}

/** Whether more of these scenarios are under their `min_pass_rate` than chance explains. */
export function tooManyUnderMinPassRate(scenarios: Evidence[]): boolean {
  const failed = scenarios.filter(({ candidate, minPassRate }) => passRate(candidate) < minPassRate).length;
  const expected = scenarios.reduce((sum, { minPassRate }) => sum + minPassRate, 0) / scenarios.length;
  return binomialPValue({ passed: scenarios.length - failed, failed }, expected) <= SUITE_RISK;
}
