import { SUITE_PROOF } from "../gate/comparison.ts";
import { PassRateModel } from "../gate/odds.ts";
import { type Counts, fisherPValue, judged, passRate, passRateInterval } from "../gate/statistics.ts";
import { RESULT_FORMAT, type RunResult, type RunSummary, type ScenarioResult } from "../types/run.ts";
import { type Measures, measuresOf } from "./measures.ts";

/** The accepted chance that two equal sides differ in some scenario, and the most of it that one scenario may take. */
const RISK = 0.05;
const MAX_SCENARIO_RISK = 0.01;

/** One side's results for one scenario. */
export interface Score extends Counts, Measures {
  errored: number;
  pass_rate: number | null;
  pass_rate_interval: [number, number] | null;
  /** Against the first side. Null for that side itself, and where either has no judged trial. */
  difference: { p_value: number; significant: "better" | "worse" | null } | null;
}

/** One side's results for all of its scenarios. */
export interface Total extends Counts {
  pass_rate: number | null;
  /** Against the first side, over the scenarios that both played. Null for that side itself. */
  difference: { significant: "better" | "worse" | null } | null;
}

/** The result of `tableread compare`. */
export interface SideBySide {
  format: typeof RESULT_FORMAT;
  sides: (Pick<RunSummary, "run_id" | "errored" | "stopped" | "status"> & { name: string })[];
  /** The one-sided p-value at or under which a difference is significant. */
  level: number;
  /** A score for each side, or null where that side did not play the scenario. */
  scenarios: { name: string; scores: (Score | null)[] }[];
  /** One for each side. */
  totals: Total[];
}

/** Compares every side with the first, scenario by scenario and as a whole. */
export function compareResults(sides: { name: string; result: RunResult }[]): SideBySide {
  const played = sides.map(
    ({ result }) => new Map(result.scenarios.filter(({ trials }) => trials.length > 0).map((one) => [one.name, one])),
  );
  const names = [...new Set(played.flatMap((scenarios) => [...scenarios.keys()]))];
  // Each pair is tested in both directions, and every test takes a share of the risk.
  const level = Math.min(MAX_SCENARIO_RISK, RISK / (2 * names.length * (sides.length - 1)));
  return {
    format: RESULT_FORMAT,
    sides: sides.map(({ name, result: { run_id, status, errored, stopped } }) => ({
      name,
      run_id,
      status,
      errored,
      stopped,
    })),
    level,
    scenarios: names.map((name) => {
      const found = played.map((scenarios) => scenarios.get(name));
      const scores = found.map((one, side) => (one ? scoreOf(one, side > 0 ? found[0] : undefined, level) : null));
      return { name, scores };
    }),
    totals: played.map((scenarios, side) => totalOf(scenarios, side > 0 ? played[0] : undefined)),
  };
}

function totalOf(scenarios: Map<string, ScenarioResult>, first: Map<string, ScenarioResult> | undefined): Total {
  const sum = (key: keyof Counts) => [...scenarios.values()].reduce((total, one) => total + countsOf(one)[key], 0);
  const counts = { passed: sum("passed"), failed: sum("failed") };
  const pairs = [...scenarios].flatMap(([name, one]) => {
    const other = first?.get(name);
    return other ? [{ candidate: countsOf(one), baseline: countsOf(other) }] : [];
  });
  const hasDeclined = (sides: typeof pairs) =>
    new PassRateModel(sides.map(({ baseline }) => baseline)).oddsOfDecline(sides) >= SUITE_PROOF;
  const worse = hasDeclined(pairs);
  const better = hasDeclined(pairs.map(({ candidate, baseline }) => ({ candidate: baseline, baseline: candidate })));
  // Both hold if some scenarios fell and others rose, which the rows show better than a total can.
  const significant = worse === better ? null : worse ? "worse" : "better";
  return {
    ...counts,
    pass_rate: judged(counts) > 0 ? passRate(counts) : null,
    difference: first ? { significant } : null,
  };
}

const countsOf = (scenario: ScenarioResult): Counts => ({
  passed: scenario.passed_trials,
  failed: scenario.failed_trials,
});

function scoreOf(scenario: ScenarioResult, first: ScenarioResult | undefined, level: number): Score {
  const counts = countsOf(scenario);
  const measured = scenario.trials.filter(({ status }) => status !== "errored").map(measuresOf);
  const mean = (name: keyof Measures) => {
    const known = measured.flatMap((measures) => measures[name] ?? []);
    return known.length > 0 ? known.reduce((sum, value) => sum + value) / known.length : null;
  };
  return {
    ...counts,
    errored: scenario.errored_trials,
    pass_rate: judged(counts) > 0 ? passRate(counts) : null,
    pass_rate_interval: judged(counts) > 0 ? passRateInterval(counts) : null,
    tokens: mean("tokens"),
    cost_usd: mean("cost_usd"),
    latency_ms: mean("latency_ms"),
    difference: first ? differenceOf(counts, countsOf(first), level) : null,
  };
}

function differenceOf(candidate: Counts, first: Counts, level: number): Score["difference"] {
  if (judged(candidate) === 0 || judged(first) === 0) return null;
  const [worse, better] = [fisherPValue(candidate, first), fisherPValue(first, candidate)];
  const p_value = Math.min(worse, better);
  return { p_value, significant: p_value > level ? null : worse < better ? "worse" : "better" };
}
