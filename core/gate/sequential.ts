import { type Counts, chanceAtRate, chanceOfSoFew, judged, passRate } from "./statistics.ts";

/** Of a harmless run being red, shared among its scenarios. Fisher's test is cautious, so the real chance is lower. */
const RUN_RISK = 0.05;
const MOST_SCENARIO_RISK = 0.01;
/** Of calling a scenario at the floor under it before `max_trials`. */
const FLOOR_RISK = 0.02;
/** Back at this share of its baseline's pass rate, a scenario is worth no more trials. */
const RECOVERED = 0.75;
/** Nor is one whose result the baseline explains this easily. */
const UNREMARKABLE = 0.3;
/** No question is settled on fewer trials than this. */
export const FIRST_LOOK = 4;

export type Answer = "worse" | "fine" | "open";

export function significanceLevel(suiteSize: number): number {
  return Math.min(MOST_SCENARIO_RISK, RUN_RISK / suiteSize);
}

/** How many trials there are at the next look: 4, 6, 9, 14, 21, … */
export function nextLook(trials: number, most: number): number {
  return Math.min(most, trials < FIRST_LOOK ? FIRST_LOOK : Math.ceil(trials * 1.5));
}

export function againstFloor(here: Counts, floor: number, maxTrials: number): Answer {
  if (here.failed === 0 || passRate(here) >= floor) return "fine";
  const atBest = { passed: here.passed + Math.max(0, maxTrials - judged(here)), failed: here.failed };
  return passRate(atBest) < floor || (judged(here) >= FIRST_LOOK && chanceAtRate(here, floor) <= FLOOR_RISK)
    ? "worse"
    : "open";
}

export function againstBaseline(here: Counts, baseline: Counts, level: number, maxTrials: number): Answer {
  if (here.failed === 0) return "fine";
  const left = Math.max(0, maxTrials - judged(here));
  if (chanceOfSoFew({ passed: here.passed, failed: here.failed + left }, baseline) > level) return "fine";
  if (left > 0 && judged(here) < FIRST_LOOK) return "open";
  const chance = chanceOfSoFew(here, baseline);
  if (chance <= level) return "worse";
  return chance > UNREMARKABLE || passRate(here) >= RECOVERED * passRate(baseline) ? "fine" : "open";
}

/** Not even `maxTrials` failures in a row would be significant against it. */
export function isThin(baseline: Counts, level: number, maxTrials: number): boolean {
  return chanceOfSoFew({ passed: 0, failed: maxTrials }, baseline) > level;
}
