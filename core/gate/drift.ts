// Whether a branch's run differs from that branch's own baseline, and what the baseline should make of that.
import { againstBaseline, hasDeclined, SUITE_PROOF } from "./comparison.ts";
import { type Evidence, FIRST_LOOK, type Finding, type GateRules, isKnownFailure, type Sides } from "./evidence.ts";
import { type Assessment, isInSuiteTest } from "./gate.ts";
import { LARGE_FALLS, PassRateModel } from "./odds.ts";
import { flipped, judged, passRate } from "./statistics.ts";
import { latest, tallyOf, type Window } from "./window.ts";

/** One scenario that breaks is a regression, however small its suite. */
const SMALLEST_INCIDENT = 2;

const flippedSides = <T extends Sides>(sides: T): T => ({
  ...sides,
  candidate: { ...sides.candidate, ...flipped(sides.candidate) },
  baseline: { ...sides.baseline, ...flipped(sides.baseline) },
});

/**
 * For each scenario, whether its baseline no longer describes the agent ("worse"), so that it has to start again from
 * this run. A baseline that is too good would blame every pull request, and one that is too bad would excuse them.
 */
export function driftOf(
  scenarios: Evidence[],
  { comparisons, decisions, suite }: Assessment,
  rules: GateRules,
): Finding[] {
  // A rise in passes is a fall in failures, so the same tests find it.
  const model = new PassRateModel(scenarios.map(({ baseline }) => flipped(baseline)));
  // Known failures are left out, so that fixing one does not pass for an improvement of all.
  const inSuite = scenarios.filter((one) => isInSuiteTest(one, rules) && !isKnownFailure(one, rules));
  // A wrong restart costs every scenario its history, so a rise needs far higher odds than a decline.
  const suiteRose =
    inSuite.some(({ baseline }) => baseline.failed > 0) &&
    model.oddsOfDecline(inSuite.map(flippedSides), LARGE_FALLS) >= SUITE_PROOF * inSuite.length;

  return scenarios.map((evidence, index) => {
    if (suite === "worse" && isInSuiteTest(evidence, rules)) return "worse";
    // A baseline without failures cannot be too bad.
    if (suiteRose && isInSuiteTest(evidence, rules) && evidence.baseline.failed > 0) return "worse";
    // Such a run plays no extra trials to prove a fix. With the old baseline, the same break would not block again.
    if (rules.failOnAny && decisions[index]?.change === "fixed") return "worse";
    const fell = comparisons[index]?.finding ?? "fine";
    return fell === "fine" && isKnownFailure(evidence, rules) ? riseOf(evidence, model, rules) : fell;
  });
}

/** Tests whether a known failure, or one of the checks that it fails, passes more often than in its baseline. */
function riseOf(evidence: Evidence, model: PassRateModel, rules: GateRules): Finding {
  const failing = evidence.failedChecks?.filter(({ baseline }) => passRate(baseline) < evidence.minPassRate);
  return againstBaseline({ ...flippedSides(evidence), failedChecks: failing?.map(flippedSides) }, model, rules).finding;
}

/**
 * The scenarios of an incident, by index. That is a run in which most of those with a healthy baseline block at once, or
 * in which the suite declined. Unless the run `isComplete`, the scenarios that it did not reach may have failed too.
 */
export function incidentOf(
  scenarios: Evidence[],
  { decisions, suite }: Assessment,
  rules: GateRules,
  isComplete: boolean,
): number[] {
  const indexesOf = (test: (one: Evidence) => boolean) => scenarios.flatMap((one, index) => (test(one) ? index : []));
  const healthy = indexesOf((one) => judged(one.candidate) > 0 && passRate(one.baseline) >= one.minPassRate);
  const failing = healthy.filter((index) => decisions[index]?.blocking);
  if (failing.length >= (isComplete ? SMALLEST_INCIDENT : 1) && failing.length * 2 > healthy.length) return failing;
  return suite === "worse" ? indexesOf((one) => isInSuiteTest(one, rules)) : [];
}

/**
 * Whether an incident began while top-ups were played: most healthy scenarios have stopped passing, or the suite has
 * declined. Only the latest top-ups count, since the first may have been played before it began.
 */
export function isIncidentInTopUps(scenarios: { earlier: Window; topUps: Window; minPassRate: number }[]): boolean {
  const recent = (trials: number) =>
    scenarios
      .filter(({ topUps }) => topUps.window.length > 0)
      .map(({ earlier, topUps, minPassRate }) => ({
        baseline: tallyOf(earlier),
        candidate: tallyOf(latest(topUps, trials)),
        minPassRate,
      }));
  const healthy = recent(2 * FIRST_LOOK).filter(({ baseline, minPassRate }) => passRate(baseline) >= minPassRate);
  const stopped = healthy.filter(({ candidate }) => candidate.passed === 0 && candidate.failed >= FIRST_LOOK).length;
  return (stopped >= SMALLEST_INCIDENT && stopped * 2 > healthy.length) || hasDeclined(recent(FIRST_LOOK));
}

/** For each scenario, whether it has certainly done worse than its baseline. */
export function fallsOf(scenarios: Evidence[], { comparisons, decisions }: Assessment, rules: GateRules): boolean[] {
  return scenarios.map((evidence, index) => {
    const { blockedBy, change } = decisions[index] ?? {};
    const comparison = evidence.critical || rules.failOnAny || blockedBy === "suite" ? undefined : comparisons[index];
    return comparison ? comparison.finding === "worse" : change === "regressed";
  });
}
