import {
  againstBaseline,
  againstMinPassRate,
  FIRST_LOOK,
  type Finding,
  isTooShort,
  significanceLevel,
} from "./sequential.ts";
import { binomialPValue, type Counts, fisherPValue, flipped, judged, passRate } from "./statistics.ts";

/** How many trials passed, failed, or errored and so were not judged. */
export interface Tally extends Counts {
  errored: number;
}

/** What the gate knows of one scenario. */
export interface Evidence {
  /** The trials of the agent under test. Results call this side `here`. */
  candidate: Tally;
  /** The trials stored for the base branch, or played live. All zero if there is no baseline. */
  baseline: Tally;
  minPassRate: number;
  critical: boolean;
  /** The scenario was settled as blocking before a retry. No later trial undoes that. */
  confirmedFailure?: boolean;
  /** The agent's service broke or hung in most trials. They will not enter the baseline, so it is not topped up. */
  serviceDown?: boolean;
}

/** The settings that decide a scenario. A run stores them, so renaming a key needs a migration. */
export interface GateRules {
  /** True for a pull request or a live baseline: scenarios are compared with their baseline, not `min_pass_rate`. */
  compares: boolean;
  failOnAny: boolean;
  maxTrials: number;
  baselineTrials: number;
  /** How many scenarios the run plays. */
  suiteSize: number;
}

/** The gate's decision on one scenario. */
export interface Decision {
  /** What the scenario had to meet: no failure at all, its baseline, or its `min_pass_rate` ("floor" in results). */
  rule: "any_failure" | "baseline" | "floor";
  blocking: boolean;
  /** False while more trials could change it. */
  settled: boolean;
  change: "new" | "same" | "regressed" | "fixed" | "known_failure";
}

/** The p-value at which a known failure counts as fixed. That blocks nothing, so it can be lax. */
const FIXED_RISK = 0.05;
const MASS_FAILURE_RISK = 0.001;
const SMALLEST_MASS_FAILURE = 5;

/**
 * Whether the baseline itself is under `min_pass_rate`. One or two unlucky trials are not enough, since a known failure
 * does not block and could hide a real break.
 */
export function isKnownFailure({ baseline, minPassRate }: Evidence, rules: GateRules): boolean {
  return (
    judged(baseline) >= Math.min(FIRST_LOOK, rules.maxTrials, rules.baselineTrials) && passRate(baseline) < minPassRate
  );
}

function ruleFor(evidence: Evidence, rules: GateRules): Decision["rule"] {
  if (evidence.critical || rules.failOnAny) return "any_failure";
  if (!rules.compares) return "floor";
  const tooShort = isTooShort(evidence.baseline, significanceLevel(rules.suiteSize), rules.maxTrials);
  return tooShort && !isKnownFailure(evidence, rules) ? "floor" : "baseline";
}

function findingUnder(rule: Decision["rule"], evidence: Evidence, rules: GateRules): Finding {
  const { candidate, baseline, minPassRate } = evidence;
  if (evidence.confirmedFailure) return "worse";
  if (rule === "any_failure") return candidate.failed > 0 ? "worse" : "fine";
  if (rule === "floor") return againstMinPassRate(candidate, minPassRate, rules.maxTrials);
  const finding = againstBaseline(candidate, baseline, significanceLevel(rules.suiteSize), rules.maxTrials);
  return finding === "worse" || judged(baseline) >= rules.maxTrials
    ? finding
    : (shortBaselineCheck(evidence, rules) ?? finding);
}

/** Blocks a scenario that clearly fails even though its baseline is too short to prove a difference. */
function shortBaselineCheck(evidence: Evidence, rules: GateRules): Finding | undefined {
  const { candidate, baseline, minPassRate } = evidence;
  const hasTrialsLeft = judged(candidate) < rules.maxTrials;
  if (candidate.failed === 0) return undefined;
  if (isKnownFailure(evidence, rules)) {
    const stoppedPassing = candidate.passed === 0 && passRate(baseline) >= 0.5;
    return stoppedPassing ? (hasTrialsLeft ? "open" : "worse") : undefined;
  }
  if (judged(candidate) >= FIRST_LOOK && binomialPValue(candidate, minPassRate) <= significanceLevel(rules.suiteSize))
    return "worse";
  return hasTrialsLeft && passRate(candidate) < minPassRate ? "open" : undefined;
}

/** Decides whether a scenario blocks the run, given its trials so far. */
export function decide(evidence: Evidence, rules: GateRules): Decision {
  const { candidate, minPassRate } = evidence;
  const applied = ruleFor(evidence, rules);
  const finding = findingUnder(applied, evidence, rules);
  const known = isKnownFailure(evidence, rules);
  const excused = known && applied === "baseline";
  // A stop, errors or a mass failure can leave a scenario unsettled. It then blocks if it is under `min_pass_rate`.
  const blocking = finding === "worse" || (finding === "open" && !excused && passRate(candidate) < minPassRate);
  return {
    rule: applied,
    blocking,
    settled: finding !== "open",
    change: changeOf(evidence, known, blocking && (excused || !known)),
  };
}

function changeOf({ candidate, baseline, minPassRate }: Evidence, known: boolean, worse: boolean): Decision["change"] {
  if (judged(baseline) === 0) return "new";
  if (worse) return "regressed";
  if (!known) return "same";
  const better = baseline.passed === 0 || fisherPValue(flipped(candidate), flipped(baseline)) <= FIXED_RISK;
  return better && passRate(candidate) >= minPassRate ? "fixed" : "known_failure";
}

/**
 * Whether at least half of the scenarios that should pass are failing, by more than chance explains. More trials would
 * only confirm it.
 */
export function isMassFailure(scenarios: Evidence[], rules: GateRules): boolean {
  const healthy = scenarios.filter((one) => judged(one.candidate) > 0 && !isKnownFailure(one, rules));
  const failing = healthy.filter(({ candidate, minPassRate }) => passRate(candidate) < minPassRate).length;
  if (failing < SMALLEST_MASS_FAILURE || failing * 2 < healthy.length) return false;
  // Adding one imaginary trial at `min_pass_rate` keeps a short baseline without failures from predicting 100%.
  const expected = healthy.map(({ baseline, minPassRate }) => (baseline.passed + minPassRate) / (judged(baseline) + 1));
  const rate = expected.reduce((sum, one) => sum + one) / healthy.length;
  return binomialPValue({ passed: healthy.length - failing, failed: failing }, rate) <= MASS_FAILURE_RISK;
}
