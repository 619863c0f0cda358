import { type Evidence, type GateRules, isOutbreak, rule } from "./gate.ts";
import { FIRST_LOOK, nextLook, significanceLevel } from "./sequential.ts";
import { chanceOfSoFew, judged, passRate } from "./statistics.ts";
import { drift, startsAgain } from "./window.ts";

/** After this many errors on one side of a scenario, more trials would only be more errors. */
const MOST_ERRORS = 3;

export interface GatePolicy extends GateRules {
  /** The baseline is played as it is needed. */
  live: boolean;
  /** The run's trials will enter its branch's windows. */
  writesBaseline: boolean;
  /** How many trials may still be spent on short windows. */
  topUpBudget: number;
}

export interface Purchase {
  here: number;
  baseline: number;
}

const NOTHING: Purchase = { here: 0, baseline: 0 };
const buysNothing = ({ critical, here }: Evidence, market: GatePolicy) =>
  critical || market.failOnAny || judged(here) === 0 || here.errored >= MOST_ERRORS;

/** The next batch for one scenario whose trials have all finished. */
export function purchaseFor(evidence: Evidence, market: GatePolicy): Purchase {
  if (buysNothing(evidence, market)) return NOTHING;
  const played = judged(evidence.here);
  const open = !rule(evidence, market).settled || (market.writesBaseline && drift(evidence, market) === "open");
  return {
    here: open ? nextLook(played, market.maxTrials) - played : 0,
    baseline: market.live ? liveTrials(evidence, market) : 0,
  };
}

/** A live baseline is played for a scenario that fails, until it has shown either the difference or the same failure. */
function liveTrials(evidence: Evidence, market: GatePolicy): number {
  const { here, baseline, minPassRate } = evidence;
  const ruling = rule(evidence, market);
  // The net under a short baseline also blocks, but a live one need not stay short.
  const differs = ruling.blocking && chanceOfSoFew(here, baseline) <= significanceLevel(market.suiteSize);
  const decided = ruling.rule === "baseline" && ruling.settled && (differs || baseline.passed === 0);
  if (decided || passRate(here) >= minPassRate || baseline.errored >= MOST_ERRORS) return 0;
  return nextLook(judged(baseline), market.baselineTrials) - judged(baseline);
}

export interface Round {
  /** In the order of the scenarios. */
  purchases: Purchase[];
  kind: "evidence" | "top_up" | "outbreak";
}

/** What to play once nothing is left to play: trials that settle an answer, and last those that fill short windows. */
export function nextRound(scenarios: Evidence[], market: GatePolicy): Round {
  const purchases = scenarios.map((evidence) => purchaseFor(evidence, market));
  if (isOutbreak(scenarios, market))
    return { kind: "outbreak", purchases: scenarios.map((evidence) => firstLookOnly(evidence, market)) };
  if (purchases.some(({ here, baseline }) => here + baseline > 0) || !market.writesBaseline)
    return { kind: "evidence", purchases };
  return { kind: "top_up", purchases: topUp(scenarios, market).map((here) => ({ here, baseline: 0 })) };
}

/**
 * In an outbreak, only what says whose it is: a first look at a live baseline, or at a window that the outbreak is to
 * start again, without which every pull request would be blamed for its base branch.
 */
function firstLookOnly(evidence: Evidence, market: GatePolicy): Purchase {
  const { here, baseline } = purchaseFor(evidence, market);
  const mayRestart = market.writesBaseline && judged(evidence.here) < FIRST_LOOK && drift(evidence, market) === "open";
  return { here: mayRestart ? here : 0, baseline: judged(evidence.baseline) === 0 ? baseline : 0 };
}

/** Spends the budget on the shortest windows first, so that all of them grow together. */
function topUp(scenarios: Evidence[], market: GatePolicy): number[] {
  const sizes = scenarios.map((evidence) => {
    if (buysNothing(evidence, market) || evidence.here.errored > 0) return market.baselineTrials;
    return judged(evidence.here) + (startsAgain(evidence, market) ? 0 : judged(evidence.baseline));
  });
  const bought = sizes.map(() => 0);
  let budget = market.topUpBudget;
  for (let size = 1; size <= market.baselineTrials && budget > 0; size++) {
    for (const [index, before] of sizes.entries()) {
      if (before >= size || budget === 0) continue;
      bought[index] = size - before;
      budget--;
    }
  }
  return bought;
}
