import { againstBaseline, againstSuiteBaseline, type ScenarioComparison } from "./comparison.ts";
import { assessDatasets, type DatasetFinding, failuresIn } from "./datasets.ts";
import {
  type CheckEvidence,
  type Evidence,
  FIRST_LOOK,
  type Finding,
  type GateRules,
  hasHistory,
  isKnownFailure,
  isUnchanged,
} from "./evidence.ts";
import { againstMinPassRate } from "./min-pass-rate.ts";
import { PassRateModel } from "./odds.ts";
import { fisherPValue, flipped, judged, passRate } from "./statistics.ts";

/** The gate's decision on one scenario. A run that is over stores it. */
export interface Decision {
  /** What the scenario had to meet: no failure at all, its baseline, or its `min_pass_rate` ("floor" in results). */
  rule: "any_failure" | "baseline" | "floor";
  blocking: boolean;
  /** False while more trials could change it. */
  settled: boolean;
  change: "new" | "same" | "regressed" | "fixed" | "known_failure";
  /** Set if it blocks on account of the whole run or of its dataset, and not by its own rule. */
  blockedBy?: "suite" | "nothing_passed" | "dataset";
  /** The checks that regressed, if the scenario was already failing. */
  regressedChecks?: CheckEvidence[];
}

/** What the gate makes of a run's trials so far. */
export interface Assessment {
  /** In the order of the scenarios. */
  decisions: Decision[];
  /** How each scenario compares with its baseline, whether or not that is its rule. Absent without enough history. */
  comparisons: (ScenarioComparison | undefined)[];
  /** Whether the scenarios that do not block by themselves have declined together. */
  suite: Finding;
  datasets: DatasetFinding[];
  /** For each scenario, whether it needs more trials of its own. A row's decision may instead wait for its dataset's. */
  open: boolean[];
}

/** The p-value at which a known failure counts as fixed. That blocks nothing, so it can be lax. */
const FIXED_RISK = 0.05;
/** How many scenarios a decline of the suite is pinned on, besides those that never passed. */
const FELL_MOST = 5;

export function modelOf(scenarios: Evidence[]): PassRateModel {
  return new PassRateModel(scenarios.map(({ baseline }) => baseline));
}

/** Decides which scenarios block a run, given the trials so far. A `model` can be used again until a baseline changes. */
export function assess(scenarios: Evidence[], rules: GateRules, model = modelOf(scenarios)): Assessment {
  // 1. Judge each scenario by itself.
  // An unchanged scenario cannot be red by chance, so it does not raise the bar for the others.
  const ownRules = { ...rules, suiteSize: rules.suiteSize - scenarios.filter(isUnchanged).length };
  const comparisons = scenarios.map((one) =>
    hasHistory(one, rules) ? againstBaseline(one, model, ownRules) : undefined,
  );
  const judgements = scenarios.map((evidence, index) => {
    const comparison = comparisons[index];
    return { evidence, decision: decideAlone(evidence, comparison, rules) };
  });

  // 2. A dataset's pass rate decides for its rows.
  const datasets = assessDatasets(scenarios, model, rules);
  const openRows = new Map<number, boolean>();
  for (const dataset of datasets.filter(({ status }) => status !== "known_failure")) {
    for (const index of dataset.rows) {
      const row = judgements[index] as (typeof judgements)[number];
      if (row.decision.rule === "any_failure" || row.evidence.confirmedFailure) continue;
      openRows.set(index, isRowOpen(row.evidence, row.decision, dataset));
      row.decision = decideByDataset(row.evidence, row.decision, dataset, rules);
    }
  }

  // 3. Judge the rest together. One broken scenario is left out, so that it does not pass for a broad decline.
  const rest = judgements.filter(
    ({ evidence, decision }) => isInSuiteTest(evidence, rules) && !(decision.blocking && decision.settled),
  );
  const suite = againstSuiteBaseline(
    rest.map(({ evidence }) => evidence),
    model,
  );
  if (suite === "worse") {
    for (const { decision } of fellMost(rest, model))
      Object.assign(decision, { blocking: true, change: "regressed", blockedBy: "suite" });
  }

  // 4. No baseline excuses a run in which nothing passed. A scenario that has passed before first gets more trials.
  const neverPassed = scenarios.filter(({ candidate }) => candidate.passed === 0 && candidate.failed > 0);
  if (rules.compares && neverPassed.length === rules.suiteSize) {
    for (const { evidence, decision } of judgements) {
      if (decision.blocking || judged(evidence.candidate) === 0) continue;
      const settled = evidence.baseline.passed === 0 || judged(evidence.candidate) >= rules.maxTrials;
      Object.assign(decision, { blocking: true, settled: settled && decision.settled, blockedBy: "nothing_passed" });
    }
  }
  const decisions = judgements.map(({ decision }) => decision);
  const open = decisions.map(({ settled, blockedBy }, index) =>
    blockedBy === "nothing_passed" ? !settled : (openRows.get(index) ?? !settled),
  );
  return { decisions, comparisons, suite, datasets, open };
}

/** A row blocks if it is among the failures that put its dataset under its pass rate. `alone` is what its own rule says. */
function decideByDataset(evidence: Evidence, alone: Decision, dataset: DatasetFinding, rules: GateRules): Decision {
  if (dataset.status === "missed" && failuresIn(evidence, dataset.rounds) > 0)
    return { ...alone, blocking: true, settled: !dataset.needsRound, blockedBy: "dataset" };
  const change = alone.settled ? alone.change : changeOf(evidence, isKnownFailure(evidence, rules), false);
  return { rule: alone.rule, blocking: false, settled: true, change };
}

/** A row is played again to tell whether it regressed or, in a dataset that misses its rate, whether it always fails. */
function isRowOpen({ candidate }: Evidence, alone: Decision, { status }: DatasetFinding): boolean {
  if (alone.rule === "baseline" && !alone.settled) return true;
  return status === "missed" && candidate.passed === 0 && judged(candidate) < FIRST_LOOK;
}

/**
 * Whether a scenario counts towards the suite's pass rate. With a live baseline all do, played on it yet or not.
 * The rows of a dataset that has a pass rate of its own do not.
 */
export function isInSuiteTest({ candidate, baseline, critical, dataset }: Evidence, rules: GateRules): boolean {
  return !dataset && !critical && !rules.failOnAny && judged(candidate) > 0 && (rules.live || judged(baseline) > 0);
}

function decideAlone(evidence: Evidence, comparison: ScenarioComparison | undefined, rules: GateRules): Decision {
  const { candidate, minPassRate } = evidence;
  const known = isKnownFailure(evidence, rules);
  const anyFailure = evidence.critical || rules.failOnAny;
  const compared = rules.compares && !anyFailure ? comparison : undefined;

  let finding = compared?.finding ?? againstMinPassRate(evidence, rules.maxTrials);
  if (anyFailure) finding = candidate.failed > 0 ? "worse" : "fine";
  if (evidence.confirmedFailure) finding = "worse";
  // A stop, errors or a mass failure can leave a scenario unsettled. It then blocks if it looks broken so far.
  const looksBroken = compared ? compared.suspectsBreak : passRate(candidate) < minPassRate;
  const blocking = finding === "worse" || (finding === "open" && looksBroken);

  const isWorse = blocking && (!known || comparison?.finding === "worse" || compared?.suspectsBreak === true);
  const regressedChecks = isWorse && known ? comparison?.worseChecks : undefined;
  return {
    rule: anyFailure ? "any_failure" : compared ? "baseline" : "floor",
    blocking,
    settled: finding !== "open",
    change: changeOf(evidence, known, isWorse),
    ...(regressedChecks?.length && { regressedChecks }),
  };
}

export function changeOf(evidence: Evidence, known: boolean, isWorse: boolean): Decision["change"] {
  const { candidate, baseline, minPassRate } = evidence;
  if (judged(baseline) === 0) return "new";
  if (isWorse) return "regressed";
  if (!known) return "same";
  const better = baseline.passed === 0 || fisherPValue(flipped(candidate), flipped(baseline)) <= FIXED_RISK;
  return better && passRate(candidate) >= minPassRate ? "fixed" : "known_failure";
}

/** The scenarios that a decline is pinned on: those likeliest to have fallen, and the healthy ones that never passed. */
function fellMost<Scenario extends { evidence: Evidence }>(scenarios: Scenario[], model: PassRateModel): Scenario[] {
  return scenarios
    .filter(({ evidence }) => evidence.candidate.failed > 0)
    .map((scenario) => ({ scenario, odds: model.oddsOfDecline([scenario.evidence]) }))
    .sort((a, b) => b.odds - a.odds)
    .map(({ scenario }) => scenario)
    .filter(({ evidence: { candidate, baseline, minPassRate } }, rank) => {
      const hasFallen = passRate(candidate) < passRate(baseline);
      const hasStopped = candidate.passed === 0 && passRate(baseline) >= minPassRate;
      return rank === 0 || (hasFallen && (rank < FELL_MOST || hasStopped));
    });
}
