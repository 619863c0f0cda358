import { type Answer, againstBaseline, againstFloor, FIRST_LOOK, isThin, significanceLevel } from "./sequential.ts";
import { type Counts, chanceAtRate, chanceOfSoFew, flipped, judged, passRate } from "./statistics.ts";

export interface Tally extends Counts {
  errored: number;
}

/** What the gate knows of one scenario. */
export interface Evidence {
  here: Tally;
  /** From the base branch's window, or played live. With no trials it is absent. */
  baseline: Tally;
  minPassRate: number;
  critical: boolean;
  /** It was settled as blocking before a retry, which no later trial undoes. */
  convicted?: boolean;
}

export interface GateRules {
  /** A pull request or a live baseline: a scenario is held to its baseline and not to the floor. */
  compares: boolean;
  failOnAny: boolean;
  maxTrials: number;
  baselineTrials: number;
  /** How many scenarios the run plays. */
  suiteSize: number;
}

export interface Ruling {
  rule: "any_failure" | "baseline" | "floor";
  blocking: boolean;
  /** False while more trials could change it. */
  settled: boolean;
  change: "new" | "same" | "regressed" | "fixed" | "known_failure";
}

/** A pass rate that differs from a known failure's by this much is called a fix. It blocks nothing, so it can be lax. */
const FIXED_RISK = 0.05;
const OUTBREAK_RISK = 0.001;
const SMALLEST_OUTBREAK = 5;

/** One or two unlucky trials make no known failure, since that would excuse any break. */
export function isKnownFailure({ baseline, minPassRate }: Evidence, rules: GateRules): boolean {
  return (
    judged(baseline) >= Math.min(FIRST_LOOK, rules.maxTrials, rules.baselineTrials) && passRate(baseline) < minPassRate
  );
}

function ruleFor(evidence: Evidence, rules: GateRules): Ruling["rule"] {
  if (evidence.critical || rules.failOnAny) return "any_failure";
  if (!rules.compares) return "floor";
  const thin = isThin(evidence.baseline, significanceLevel(rules.suiteSize), rules.maxTrials);
  return thin && !isKnownFailure(evidence, rules) ? "floor" : "baseline";
}

function answerUnder(rule: Ruling["rule"], evidence: Evidence, rules: GateRules): Answer {
  const { here, baseline, minPassRate } = evidence;
  if (evidence.convicted) return "worse";
  if (rule === "any_failure") return here.failed > 0 ? "worse" : "fine";
  if (rule === "floor") return againstFloor(here, minPassRate, rules.maxTrials);
  const answer = againstBaseline(here, baseline, significanceLevel(rules.suiteSize), rules.maxTrials);
  return answer === "worse" || judged(baseline) >= rules.maxTrials ? answer : (safetyNet(evidence, rules) ?? answer);
}

/** A short baseline cannot show most differences, and must not excuse a scenario that is plainly broken. */
function safetyNet(evidence: Evidence, rules: GateRules): Answer | undefined {
  const { here, baseline, minPassRate } = evidence;
  const hasTrialsLeft = judged(here) < rules.maxTrials;
  if (here.failed === 0) return undefined;
  if (isKnownFailure(evidence, rules)) {
    const stoppedPassing = here.passed === 0 && passRate(baseline) >= 0.5;
    return stoppedPassing ? (hasTrialsLeft ? "open" : "worse") : undefined;
  }
  if (judged(here) >= FIRST_LOOK && chanceAtRate(here, minPassRate) <= significanceLevel(rules.suiteSize))
    return "worse";
  return hasTrialsLeft && passRate(here) < minPassRate ? "open" : undefined;
}

export function rule(evidence: Evidence, rules: GateRules): Ruling {
  const { here, minPassRate } = evidence;
  const applied = ruleFor(evidence, rules);
  const answer = answerUnder(applied, evidence, rules);
  const known = isKnownFailure(evidence, rules);
  const excused = known && applied === "baseline";
  // What was left open, by a stop, by errors or by an outbreak, gets no benefit of the doubt.
  const blocking = answer === "worse" || (answer === "open" && !excused && passRate(here) < minPassRate);
  return {
    rule: applied,
    blocking,
    settled: answer !== "open",
    change: changeOf(evidence, known, blocking && (excused || !known)),
  };
}

function changeOf({ here, baseline, minPassRate }: Evidence, known: boolean, worse: boolean): Ruling["change"] {
  if (judged(baseline) === 0) return "new";
  if (worse) return "regressed";
  if (!known) return "same";
  const better = baseline.passed === 0 || chanceOfSoFew(flipped(here), flipped(baseline)) <= FIXED_RISK;
  return better && passRate(here) >= minPassRate ? "fixed" : "known_failure";
}

/** Whether half of the scenarios that should pass are failing, which chance does not explain and no trial will change. */
export function isOutbreak(scenarios: Evidence[], rules: GateRules): boolean {
  const healthy = scenarios.filter((one) => judged(one.here) > 0 && !isKnownFailure(one, rules));
  const failing = healthy.filter(({ here, minPassRate }) => passRate(here) < minPassRate).length;
  if (failing < SMALLEST_OUTBREAK || failing * 2 < healthy.length) return false;
  // One imagined trial at the floor keeps a short clean baseline from promising 100%.
  const expected = healthy.map(({ baseline, minPassRate }) => (baseline.passed + minPassRate) / (judged(baseline) + 1));
  const rate = expected.reduce((sum, one) => sum + one) / healthy.length;
  return chanceAtRate({ passed: healthy.length - failing, failed: failing }, rate) <= OUTBREAK_RISK;
}
