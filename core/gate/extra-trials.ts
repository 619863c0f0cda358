import { MAX_SUITE_TRIALS } from "./comparison.ts";
import { driftOf } from "./drift.ts";
import {
  type Evidence,
  FIRST_LOOK,
  type GateRules,
  hasHistory,
  isKnownFailure,
  MAX_ERRORS,
  played,
  takesExtraTrials,
} from "./evidence.ts";
import { type Assessment, type Decision, isInSuiteTest } from "./gate.ts";
import { tooManyUnderMinPassRate } from "./min-pass-rate.ts";
import { judged, passRate } from "./statistics.ts";

const SMALLEST_MASS_FAILURE = 5;
/** The most first trials of an affected scenario, and the most that they may cost, as a share of the replayed scenarios. */
const MAX_FIRST_TRIALS = 3;
const FIRST_TRIALS_SHARE = 0.75;

/** The gate's rules for a run, and which extra trials it may play. A run stores it. */
export interface GatePolicy extends GateRules {
  /** The run's trials will enter its branch's windows. */
  writesBaseline: boolean;
  /** How many trials may still be played to fill short windows. */
  topUpBudget: number;
}

/** How many more trials of one scenario to play on each side. */
export interface ExtraTrials {
  candidate: number;
  baseline: number;
}

export interface Round {
  /** In the order of the scenarios. */
  extraTrials: ExtraTrials[];
  /** Whether trials were left out because the run is red whatever they show. */
  massFailure: boolean;
}

const NONE: ExtraTrials = { candidate: 0, baseline: 0 };

export function trialCount(extraTrials: ExtraTrials[]): number {
  return extraTrials.reduce((sum, { candidate, baseline }) => sum + candidate + baseline, 0);
}

/** What to play once the queue is empty: trials that settle a scenario, then a dataset, and then the suite. */
export function nextRound(scenarios: Evidence[], assessment: Assessment, policy: GatePolicy): Round {
  const extraTrials = scenarioTrials(scenarios, assessment, policy);
  if (isMassFailure(scenarios, assessment, policy)) {
    const needed = scenarios.map((evidence, index) => {
      const extra = extraTrials[index] as ExtraTrials;
      return assessment.decisions[index]?.blocking ? firstLookOnly(evidence, extra, policy) : extra;
    });
    return { extraTrials: needed, massFailure: true };
  }
  if (trialCount(extraTrials) === 0) {
    const rounds = datasetTrials(scenarios, assessment, policy);
    if (trialCount(rounds) > 0) return { extraTrials: rounds, massFailure: false };
  }
  const isSuitesTurn = trialCount(extraTrials) === 0 && assessment.suite === "open";
  return { extraTrials: isSuitesTurn ? suiteTrials(scenarios, assessment, policy) : extraTrials, massFailure: false };
}

/** The next batch of trials for each scenario that is not settled. */
export function scenarioTrials(scenarios: Evidence[], assessment: Assessment, policy: GatePolicy): ExtraTrials[] {
  const drift = policy.writesBaseline ? driftOf(scenarios, assessment, policy) : [];
  const firstTrials = firstTrialsOfAffected(scenarios, policy);
  return scenarios.map((evidence, index) => {
    if (evidence.replay === "affected" && played(evidence.candidate) === 0)
      return { candidate: Math.max(evidence.trials ?? 1, firstTrials), baseline: 0 };
    if (!takesExtraTrials(evidence, policy)) return NONE;
    const decision = assessment.decisions[index] as Decision;
    const isOpen = assessment.open[index] === true;
    return {
      candidate: isOpen || drift[index] === "open" ? trialsToNextLook(judged(evidence.candidate), policy.maxTrials) : 0,
      baseline: needsLiveTrials(evidence, isOpen && decision.blockedBy !== "nothing_passed", policy)
        ? trialsToNextLook(judged(evidence.baseline), policy.baselineTrials)
        : 0,
    };
  });
}

/** One first trial misses a fall to 20% one time in five. So a part of what reuse saves goes to the affected scenarios. */
function firstTrialsOfAffected(scenarios: Evidence[], { failOnAny, maxTrials }: GatePolicy): number {
  if (failOnAny) return 1;
  const replayed = scenarios.filter(({ replay }) => replay);
  const affected = replayed.filter(({ replay }) => replay === "affected");
  return Math.min(MAX_FIRST_TRIALS, maxTrials, Math.floor((FIRST_TRIALS_SHARE * replayed.length) / affected.length));
}

/** A scenario is examined after 4, 6, 9, 14, 21, … trials. The trials in between are played at the same time. */
function trialsToNextLook(trials: number, max: number): number {
  return Math.max(0, Math.min(max, trials < FIRST_LOOK ? FIRST_LOOK : Math.ceil(trials * 1.5)) - trials);
}

/** Whether a failing scenario needs more of a live baseline to show either a difference or the same failure. */
function needsLiveTrials(evidence: Evidence, isOpen: boolean, policy: GatePolicy): boolean {
  const { candidate, baseline, minPassRate } = evidence;
  if (!policy.live || baseline.errored >= MAX_ERRORS) return false;
  return hasHistory(evidence, policy) ? isOpen : passRate(candidate) < minPassRate;
}

/** One more round of each dataset that may be under its pass rate by chance, and as many of a live baseline. */
function datasetTrials(scenarios: Evidence[], { datasets }: Assessment, policy: GatePolicy): ExtraTrials[] {
  const extraTrials = scenarios.map(() => NONE);
  for (const { rows, rounds } of datasets.filter(({ needsRound }) => needsRound)) {
    for (const index of rows) {
      const evidence = scenarios[index] as Evidence;
      if (takesExtraTrials(evidence, policy)) extraTrials[index] = trialsUpTo(rounds + 1, evidence, policy);
    }
  }
  return extraTrials;
}

function trialsUpTo(wanted: number, { candidate, baseline }: Evidence, policy: GatePolicy): ExtraTrials {
  const playsBaseline = policy.live && baseline.errored < MAX_ERRORS;
  return {
    candidate: Math.max(0, wanted - judged(candidate)),
    baseline: playsBaseline ? Math.max(0, Math.min(wanted, policy.baselineTrials) - judged(baseline)) : 0,
  };
}

/** One more trial of the scenarios that have had the fewest, and as many of a live baseline. */
function suiteTrials(scenarios: Evidence[], { decisions }: Assessment, policy: GatePolicy): ExtraTrials[] {
  const takesPart = (evidence: Evidence, index: number) =>
    isInSuiteTest(evidence, policy) && takesExtraTrials(evidence, policy) && !decisions[index]?.blocking;
  const fewest = scenarios
    .filter(takesPart)
    .reduce((least, { candidate }) => Math.min(least, judged(candidate)), Infinity);
  const wanted = Math.min(fewest + 1, MAX_SUITE_TRIALS, policy.maxTrials);
  return scenarios.map((evidence, index) => (takesPart(evidence, index) ? trialsUpTo(wanted, evidence, policy) : NONE));
}

/** Whether at least half of the scenarios that should pass are failing, by more than chance explains. */
function isMassFailure(scenarios: Evidence[], { suite, datasets }: Assessment, rules: GateRules): boolean {
  // Many rows may fail in a dataset that is not known to miss its pass rate.
  const mayPass = datasets.filter(({ status, needsRound }) => status !== "missed" || needsRound);
  const tolerated = new Set(mayPass.flatMap(({ rows }) => rows));
  const healthy = scenarios.filter(
    (one, index) => judged(one.candidate) > 0 && !isKnownFailure(one, rules) && !tolerated.has(index),
  );
  const failing = healthy.filter(({ candidate, minPassRate }) => passRate(candidate) < minPassRate).length;
  if (failing < SMALLEST_MASS_FAILURE || failing * 2 < healthy.length) return false;
  return suite === "worse" || tooManyUnderMinPassRate(healthy.filter((one) => !hasHistory(one, rules)));
}

/**
 * A blocking scenario's extra trials in a mass failure: only a first look that shows which side is broken. That is a
 * first batch of a live baseline, or enough trials to make a new baseline of. Without them, every pull request would be
 * blamed for a failure of its base branch.
 */
function firstLookOnly({ candidate, baseline }: Evidence, extra: ExtraTrials, policy: GatePolicy): ExtraTrials {
  return {
    candidate: policy.writesBaseline && judged(candidate) < FIRST_LOOK ? extra.candidate : 0,
    baseline: judged(baseline) === 0 ? extra.baseline : 0,
  };
}

/**
 * How many trials of each scenario fill the baselines, within the policy's budget. `sizes` says how many trials each
 * baseline would have without them. The shortest go first, so that all of them grow together.
 */
export function topUpTrials(scenarios: Evidence[], sizes: number[], policy: GatePolicy): number[] {
  const fillable = [...scenarios.entries()]
    .filter(([, one]) => takesExtraTrials(one, policy) && one.candidate.errored === 0 && !one.serviceDown)
    .map(([index]) => ({ index, before: sizes[index] as number }));
  const added = scenarios.map(() => 0);
  let budget = policy.topUpBudget;
  for (let size = 1; size <= policy.baselineTrials && budget > 0; size++) {
    for (const { index, before } of fillable) {
      if (before >= size || budget === 0) continue;
      added[index] = size - before;
      budget--;
    }
  }
  return added;
}
