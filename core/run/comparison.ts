import { hasDeclined, provedFalls } from "../gate/comparison.ts";
import type { Sides } from "../gate/evidence.ts";
import { type Counts, fisherPValue, judged, passRate, passRateInterval } from "../gate/statistics.ts";
import { RESULT_FORMAT, type RunResult, type RunSummary, type ScenarioResult } from "../types/run.ts";
import { type Measures, measuredOf, measuresOf } from "./measures.ts";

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
  /** The mean of the scenarios' rates, so that extra trials of one do not skew it. */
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
  scenarios: {
    name: string;
    /** For a row: the name that its rows share. */
    dataset?: string;
    scores: (Score | null)[];
  }[];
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
  const findings = played.map((scenarios, side) => gateFindings(scenarios, side > 0 ? played[0] : undefined));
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
      for (const [side, score] of scores.entries())
        if (score?.difference) score.difference.significant ??= findings[side]?.get(name) ?? null;
      return { name, dataset: found.find(Boolean)?.row?.dataset, scores };
    }),
    totals: played.map((scenarios, side) => totalOf(scenarios, side > 0 ? played[0] : undefined)),
  };
}

type Played = Map<string, ScenarioResult>;

/** The counts of the scenarios that both sides played, by name. */
function pairsOf(scenarios: Played, first: Played | undefined): Map<string, Sides> {
  return new Map(
    [...scenarios].flatMap(([name, one]) => {
      const other = first?.get(name);
      return other ? [[name, { candidate: countsOf(one), baseline: countsOf(other) }] as const] : [];
    }),
  );
}

const swapped = ({ candidate, baseline }: Sides): Sides => ({ candidate: baseline, baseline: candidate });

/** The scenarios that the gate would call worse than on the first side, or the other way round. */
function gateFindings(scenarios: Played, first: Played | undefined): Map<string, "better" | "worse" | null> {
  const pairs = pairsOf(scenarios, first);
  const [worse, better] = [provedFalls([...pairs.values()]), provedFalls([...pairs.values()].map(swapped))];
  return new Map(
    [...pairs.keys()].map((name, index) => [name, worse[index] ? "worse" : better[index] ? "better" : null]),
  );
}

function totalOf(scenarios: Played, first: Played | undefined): Total {
  const sum = (key: keyof Counts) => [...scenarios.values()].reduce((total, one) => total + countsOf(one)[key], 0);
  const counts = { passed: sum("passed"), failed: sum("failed") };
  const rates = [...scenarios.values()].flatMap(({ pass_rate }) => pass_rate ?? []);
  const pairs = [...pairsOf(scenarios, first).values()];
  const [worse, better] = [hasDeclined(pairs), hasDeclined(pairs.map(swapped))];
  // Both hold if some scenarios fell and others rose, which the rows show better than a total can.
  const significant = worse === better ? null : worse ? "worse" : "better";
  return {
    ...counts,
    pass_rate: rates.length > 0 ? rates.reduce((total, rate) => total + rate) / rates.length : null,
    difference: first ? { significant } : null,
  };
}

const countsOf = (scenario: ScenarioResult): Counts => ({
  passed: scenario.passed_trials,
  failed: scenario.failed_trials,
});

function scoreOf(scenario: ScenarioResult, first: ScenarioResult | undefined, level: number): Score {
  const counts = countsOf(scenario);
  const { measures } = measuredOf(scenario.trials.filter(({ status }) => status !== "errored").map(measuresOf));
  return {
    ...counts,
    errored: scenario.errored_trials,
    pass_rate: judged(counts) > 0 ? passRate(counts) : null,
    pass_rate_interval: judged(counts) > 0 ? passRateInterval(counts) : null,
    ...measures,
    difference: first ? differenceOf(counts, countsOf(first), level) : null,
  };
}

function differenceOf(candidate: Counts, first: Counts, level: number): Score["difference"] {
  if (judged(candidate) === 0 || judged(first) === 0) return null;
  const [worse, better] = [fisherPValue(candidate, first), fisherPValue(first, candidate)];
  const p_value = Math.min(worse, better);
  return { p_value, significant: p_value > level ? null : worse < better ? "worse" : "better" };
}
