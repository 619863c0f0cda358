// Sequential tests: a scenario is examined after each batch of trials (a "look") until its result is clear.
import { binomialPValue, type Counts, fisherPValue, judged, passRate } from "./statistics.ts";

/**
 * The accepted chance that a harmless run fails, shared among its scenarios. Fisher's test is conservative, so the real
 * chance is lower.
 */
const RUN_RISK = 0.05;
const MAX_SCENARIO_RISK = 0.01;
/** The accepted chance that a scenario exactly at its `min_pass_rate` is called worse before `max_trials`. */
const MIN_PASS_RATE_RISK = 0.02;
/** A scenario that reaches this share of its baseline's pass rate gets no more trials. */
const RECOVERED = 0.75;
/** A scenario whose p-value against its baseline is above this gets no more trials. */
const UNREMARKABLE = 0.3;
/** The number of trials at the first look. No test is significant on fewer. */
export const FIRST_LOOK = 4;

/** The result of a look. "open" means that more trials are needed. */
export type Finding = "worse" | "fine" | "open";

/** The p-value at or under which one scenario of a suite counts as worse. */
export function significanceLevel(suiteSize: number): number {
  return Math.min(MAX_SCENARIO_RISK, RUN_RISK / suiteSize);
}

/** How many trials there are at the next look: 4, 6, 9, 14, 21, … */
export function nextLook(trials: number, max: number): number {
  return Math.min(max, trials < FIRST_LOOK ? FIRST_LOOK : Math.ceil(trials * 1.5));
}

/** Tests whether a scenario passes less often than its `min_pass_rate`. */
export function againstMinPassRate(candidate: Counts, minPassRate: number, maxTrials: number): Finding {
  if (candidate.failed === 0 || passRate(candidate) >= minPassRate) return "fine";
  const atBest = { passed: candidate.passed + Math.max(0, maxTrials - judged(candidate)), failed: candidate.failed };
  return passRate(atBest) < minPassRate ||
    (judged(candidate) >= FIRST_LOOK && binomialPValue(candidate, minPassRate) <= MIN_PASS_RATE_RISK)
    ? "worse"
    : "open";
}

/** Tests whether a scenario passes less often than its baseline. */
export function againstBaseline(candidate: Counts, baseline: Counts, level: number, maxTrials: number): Finding {
  if (candidate.failed === 0) return "fine";
  const left = Math.max(0, maxTrials - judged(candidate));
  if (fisherPValue({ passed: candidate.passed, failed: candidate.failed + left }, baseline) > level) return "fine";
  if (left > 0 && judged(candidate) < FIRST_LOOK) return "open";
  const chance = fisherPValue(candidate, baseline);
  if (chance <= level) return "worse";
  return chance > UNREMARKABLE || passRate(candidate) >= RECOVERED * passRate(baseline) ? "fine" : "open";
}

/** Whether a baseline is so short that not even `maxTrials` failures in a row would be significant against it. */
export function isTooShort(baseline: Counts, level: number, maxTrials: number): boolean {
  return fisherPValue({ passed: 0, failed: maxTrials }, baseline) > level;
}
