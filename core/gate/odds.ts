// The gate's statistical model. Each scenario has a true pass rate, drawn from a distribution that is fitted to the
// suite's own baselines. "Odds" are Bayes factors: how many times likelier the trials are if a pass rate fell than if
// it stayed the same. docs/project/gate-statistics.md explains the method and measures it.
import { sum } from "../util/sums.ts";
import type { Sides } from "./evidence.ts";
import { type Counts, judged } from "./statistics.ts";

/** The pass rates that the model considers. They are closer together near 0 and 1, where a small step matters more. */
const RATE_COUNT = 32;
const RATES = Array.from(
  { length: RATE_COUNT },
  (_, step) => Math.sin((Math.PI / 2) * ((step + 0.5) / RATE_COUNT)) ** 2,
);

/** The fit pretends that the suite has half a scenario more, of any pass rate, so that it rules none out. */
const IMAGINED_SCENARIOS = 0.5;
const FITTING_STEPS = 30;

/** The logarithms of the chances to pass and to fail at each of `RATES`, if only `kept` of that rate is left. */
function chancesKeeping(kept: number) {
  return RATES.map((rate) => ({ pass: Math.log(rate * kept), fail: Math.log(1 - rate * kept) }));
}
type Chances = ReturnType<typeof chancesKeeping>;

const UNCHANGED = chancesKeeping(1);
/** One scenario may break completely, or lose four fifths or half of its pass rate. */
export const LARGE_FALLS = [0.001, 0.2, 0.5].map(chancesKeeping);
/** Every scenario may lose a tenth, a fifth or two fifths of its pass rate. */
export const SMALL_FALLS = [0.9, 0.8, 0.6].map(chancesKeeping);

/** The logarithm of the sum of numbers that are given as logarithms, and may be too small to write out. */
function logSum(logs: number[]): number {
  const largest = Math.max(...logs);
  return largest + Math.log(logs.reduce((total, log) => total + Math.exp(log - largest), 0));
}

/** The mean of odds that are given as logarithms. */
function meanOdds(logs: number[]): number {
  return Math.exp(logSum(logs)) / logs.length;
}

/** For each rate: the logarithm of the chance of these trials, plus that rate's entry in `before`. */
function logChances({ passed, failed }: Counts, chances: Chances, before: number[] = []): number[] {
  return chances.map(({ pass, fail }, step) => (before[step] ?? 0) + passed * pass + failed * fail);
}

const keyOf = ({ passed, failed }: Counts) => `${passed}/${failed}`;

/** Finds how common each of `RATES` is among scenarios with these baselines, by expectation-maximisation. */
function fitRates(baselines: Counts[]): number[] {
  const groups = [...Map.groupBy(baselines, keyOf).values()].map((alike) => {
    const logs = logChances(alike[0] as Counts, UNCHANGED);
    const total = logSum(logs);
    return { scenarios: alike.length, chances: logs.map((log) => Math.exp(log - total)) };
  });
  let weights = RATES.map(() => 1);
  for (let step = 0; step < FITTING_STEPS; step++) {
    const next = RATES.map(() => IMAGINED_SCENARIOS / RATE_COUNT);
    for (const { scenarios, chances } of groups) {
      const joint = (rate: number) => (weights[rate] as number) * (chances[rate] as number);
      let total = 0;
      for (let rate = 0; rate < RATE_COUNT; rate++) total += joint(rate);
      for (let rate = 0; rate < RATE_COUNT; rate++)
        next[rate] = (next[rate] as number) + (scenarios * joint(rate)) / total;
    }
    weights = next;
  }
  return weights;
}

/** Computes the odds that pass rates fell, for a suite with the given baselines. */
export class PassRateModel {
  readonly #baselines: Counts[];
  #logWeights: number[] | undefined;
  /** Many scenarios have the same counts, so each result is worked out once. */
  readonly #known = new Map<Chances[], Map<string, number[]>>();

  constructor(baselines: Counts[]) {
    this.#baselines = baselines.filter((baseline) => judged(baseline) > 0);
  }

  /** The odds that one scenario, or one check, passes much less often than in its baseline. */
  oddsOfFall(sides: Sides): number {
    return meanOdds(this.#logOdds(sides, LARGE_FALLS));
  }

  /** The odds that all of these scenarios pass less often than in their baselines, by one of `falls`. */
  oddsOfDecline(scenarios: Sides[], falls = SMALL_FALLS): number {
    const terms = scenarios.map((scenario) => this.#logOdds(scenario, falls));
    // The fit treats the baselines' overall level as exact. Scaling by their share of the trials allows for its error.
    const trialsOf = (side: keyof Sides) => sum(scenarios.map((scenario) => judged(scenario[side])));
    const share = trialsOf("baseline") / (trialsOf("baseline") + trialsOf("candidate") || 1);
    return meanOdds(falls.map((_, fall) => share * sum(terms.map((term) => term[fall] as number))));
  }

  /** The logarithm of the odds for each of `falls`. */
  #logOdds({ candidate, baseline }: Sides, falls: Chances[]): number[] {
    const known = this.#known.get(falls) ?? new Map<string, number[]>();
    const key = `${keyOf(candidate)} ${keyOf(baseline)}`;
    const found = known.get(key);
    if (found) return found;

    this.#logWeights ??= fitRates(this.#baselines).map(Math.log);
    const afterBaseline = logChances(baseline, UNCHANGED, this.#logWeights);
    const unchanged = logSum(logChances(candidate, UNCHANGED, afterBaseline));
    const logOdds = falls.map((fall) => logSum(logChances(candidate, fall, afterBaseline)) - unchanged);
    this.#known.set(falls, known.set(key, logOdds));
    return logOdds;
  }
}
