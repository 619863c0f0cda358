// Runs that ended before the gate judged the suite as a whole stored their trials, and not the gate's decisions. This
// is the rule that decided them, so that they still read as they were reported. It must never change.
import { type Evidence, FIRST_LOOK, type Finding, type GateRules } from "./evidence.ts";
import { changeOf, type Decision } from "./gate.ts";
import { againstMinPassRate } from "./min-pass-rate.ts";
import { binomialPValue, fisherPValue, judged, passRate } from "./statistics.ts";

export function olderDecision(evidence: Evidence, rules: GateRules): Decision {
  const { candidate, baseline, minPassRate } = evidence;
  const level = Math.min(0.01, 0.05 / rules.suiteSize);
  const known =
    judged(baseline) >= Math.min(FIRST_LOOK, rules.maxTrials, rules.baselineTrials) && passRate(baseline) < minPassRate;
  const isComparable = known || fisherPValue({ passed: 0, failed: rules.maxTrials }, baseline) <= level;
  const compared = rules.compares && isComparable ? "baseline" : "floor";
  const rule = evidence.critical || rules.failOnAny ? "any_failure" : compared;

  let finding: Finding;
  if (evidence.confirmedFailure) finding = "worse";
  else if (candidate.failed === 0) finding = "fine";
  else if (rule === "any_failure") finding = "worse";
  else if (rule === "floor") finding = againstMinPassRate(evidence, rules.maxTrials);
  else {
    finding = byFisher(evidence, level, rules.maxTrials);
    if (finding !== "worse" && judged(baseline) < rules.maxTrials)
      finding = withShortBaseline(evidence, known, level, rules.maxTrials) ?? finding;
  }

  const excused = known && rule === "baseline";
  const blocking = finding === "worse" || (finding === "open" && !excused && passRate(candidate) < minPassRate);
  return {
    rule,
    blocking,
    settled: finding !== "open",
    change: changeOf(evidence, known, blocking && (excused || !known)),
  };
}

function byFisher({ candidate, baseline }: Evidence, level: number, maxTrials: number): Finding {
  const left = Math.max(0, maxTrials - judged(candidate));
  if (fisherPValue({ passed: candidate.passed, failed: candidate.failed + left }, baseline) > level) return "fine";
  if (left > 0 && judged(candidate) < FIRST_LOOK) return "open";
  const chance = fisherPValue(candidate, baseline);
  if (chance <= level) return "worse";
  return chance > 0.3 || passRate(candidate) >= 0.75 * passRate(baseline) ? "fine" : "open";
}

function withShortBaseline(evidence: Evidence, known: boolean, level: number, maxTrials: number): Finding | undefined {
  const { candidate, baseline, minPassRate } = evidence;
  const hasTrialsLeft = judged(candidate) < maxTrials;
  if (known) {
    const stoppedPassing = candidate.passed === 0 && passRate(baseline) >= 0.5;
    return stoppedPassing ? (hasTrialsLeft ? "open" : "worse") : undefined;
  }
  if (judged(candidate) >= FIRST_LOOK && binomialPValue(candidate, minPassRate) <= level) return "worse";
  return hasTrialsLeft && passRate(candidate) < minPassRate ? "open" : undefined;
}
