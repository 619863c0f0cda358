import { decide, type Evidence, type GateRules, isMassFailure } from "./gate.ts";
import { FIRST_LOOK, nextLook, significanceLevel } from "./sequential.ts";
import { fisherPValue, judged, passRate } from "./statistics.ts";
import { drift, shouldResetWindow } from "./window.ts";

/** After this many errors on one side of a scenario, more trials would only be more errors. */
const MAX_ERRORS = 3;

/** The gate's rules for a run, and which extra trials it may play. A run stores it. */
export interface GatePolicy extends GateRules {
  /** The baseline is played in this run, for the scenarios that need it. */
  live: boolean;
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

const NONE: ExtraTrials = { candidate: 0, baseline: 0 };
const takesNoExtraTrials = ({ critical, candidate }: Evidence, policy: GatePolicy) =>
  critical || policy.failOnAny || judged(candidate) === 0 || candidate.errored >= MAX_ERRORS;

/** The next batch of trials for one scenario whose trials have all finished. */
export function extraTrialsFor(evidence: Evidence, policy: GatePolicy): ExtraTrials {
  if (takesNoExtraTrials(evidence, policy)) return NONE;
  const played = judged(evidence.candidate);
  const open = !decide(evidence, policy).settled || (policy.writesBaseline && drift(evidence, policy) === "open");
  return {
    candidate: open ? nextLook(played, policy.maxTrials) - played : 0,
    baseline: policy.live ? liveTrials(evidence, policy) : 0,
  };
}

/** How many more live baseline trials a failing scenario needs to show either a difference or the same failure. */
function liveTrials(evidence: Evidence, policy: GatePolicy): number {
  const { candidate, baseline, minPassRate } = evidence;
  const decision = decide(evidence, policy);
  // A scenario can also block because its baseline is short, but a live baseline can be made longer.
  const differs = decision.blocking && fisherPValue(candidate, baseline) <= significanceLevel(policy.suiteSize);
  const decided = decision.rule === "baseline" && decision.settled && (differs || baseline.passed === 0);
  if (decided || passRate(candidate) >= minPassRate || baseline.errored >= MAX_ERRORS) return 0;
  return nextLook(judged(baseline), policy.baselineTrials) - judged(baseline);
}

export interface Round {
  /** In the order of the scenarios. */
  extraTrials: ExtraTrials[];
  kind: "evidence" | "top_up" | "mass_failure";
}

/** What to play once the queue is empty: first trials that settle a decision, then trials that fill short windows. */
export function nextRound(scenarios: Evidence[], policy: GatePolicy): Round {
  const extraTrials = scenarios.map((evidence) => extraTrialsFor(evidence, policy));
  if (isMassFailure(scenarios, policy))
    return { kind: "mass_failure", extraTrials: scenarios.map((evidence) => firstLookOnly(evidence, policy)) };
  if (extraTrials.some(({ candidate, baseline }) => candidate + baseline > 0) || !policy.writesBaseline)
    return { kind: "evidence", extraTrials };
  return { kind: "top_up", extraTrials: topUp(scenarios, policy).map((candidate) => ({ candidate, baseline: 0 })) };
}

/**
 * The extra trials in a mass failure: only a first look that shows which side is broken. That is a first batch of a
 * live baseline, or enough trials to reset the branch's window. Without the reset, every pull request would be blamed
 * for a failure of its base branch.
 */
function firstLookOnly(evidence: Evidence, policy: GatePolicy): ExtraTrials {
  const { candidate, baseline } = extraTrialsFor(evidence, policy);
  const mayReset =
    policy.writesBaseline && judged(evidence.candidate) < FIRST_LOOK && drift(evidence, policy) === "open";
  return { candidate: mayReset ? candidate : 0, baseline: judged(evidence.baseline) === 0 ? baseline : 0 };
}

/** Spends the budget on the shortest windows first, so that all of them grow together. */
function topUp(scenarios: Evidence[], policy: GatePolicy): number[] {
  const sizes = scenarios.map((evidence) => {
    if (takesNoExtraTrials(evidence, policy) || evidence.candidate.errored > 0 || evidence.serviceDown)
      return policy.baselineTrials;
    return judged(evidence.candidate) + (shouldResetWindow(evidence, policy) ? 0 : judged(evidence.baseline));
  });
  const added = sizes.map(() => 0);
  let budget = policy.topUpBudget;
  for (let size = 1; size <= policy.baselineTrials && budget > 0; size++) {
    for (const [index, before] of sizes.entries()) {
      if (before >= size || budget === 0) continue;
      added[index] = size - before;
      budget--;
    }
  }
  return added;
}
