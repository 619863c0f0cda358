// Whether a change in the agent's tokens, cost or latency is more than chance. It never affects the gate.
//
// It is a t-test on logarithms, paired by scenario. Logarithms make each scenario count alike, however long it is, and
// keep one very slow answer from deciding the result.
import { mean, sum } from "../util/sums.ts";

/** One measure of one scenario, trial by trial, in the order in which they were played. */
export interface PairedValues {
  here: number[];
  /** The trials of the baseline's last run. */
  baseline: number[];
  /** Those of its earlier runs. They show how much the measure varies, and fill in if the last run had few. */
  earlier: number[];
}

/** The accepted chance, for each measure, that equal agents seem to differ. */
const RISK = 0.002;
/** A few trials may agree by chance, so a measure is taken to vary by at least this share. */
const MIN_DEVIATION = 0.02;
const FILLED_TO = 5;

/**
 * The logarithm of the factor by which a typical scenario's values changed, or 0 if chance explains it.
 * `unit` is added to every value, since 0 has no logarithm.
 */
export function provedChange(scenarios: PairedValues[], unit: number): number {
  const logs = (values: number[]) => values.map((value) => Math.log(value + unit));
  const pairs = scenarios.map((values) => {
    const [now, then] = [logs(values.here), logs(comparedWith(values))];
    return {
      difference: mean(now) - mean(then),
      // The variance of that difference, as a multiple of one trial's.
      scale: 1 / now.length + 1 / then.length,
      steps: [...steps(now), ...steps(logs([...values.earlier, ...values.baseline]))],
    };
  });
  const change = mean(pairs.map(({ difference }) => difference));

  // One trial's variance shows in how trials differ from their neighbours, and in how the scenarios' changes differ.
  const allSteps = pairs.flatMap((pair) => pair.steps);
  const squares =
    STEP_FREEDOM * sum(allSteps.map((step) => step ** 2 / 2)) +
    sum(pairs.map(({ difference, scale }) => (difference - change) ** 2 / scale));
  const freedom = STEP_FREEDOM * allSteps.length + pairs.length - 1;
  if (freedom < 1) return 0;
  const variance = Math.max(squares / freedom, MIN_DEVIATION ** 2);
  const error = Math.sqrt(variance * sum(pairs.map(({ scale }) => scale))) / pairs.length;
  return twoSidedPValue(change / error, Math.floor(freedom)) <= RISK ? change : 0;
}

function comparedWith({ baseline, earlier }: PairedValues): number[] {
  return [...earlier, ...baseline].slice(-Math.max(baseline.length, FILLED_TO));
}

const MIN_TIMED_TRIALS = 3;
const MIN_TYPICAL_FACTOR = 1.25;
const MIN_FASTEST_FACTOR = 1.1;
const MIN_FASTEST_MS = 50;

/**
 * Whether a proved `change` in time is the agent's own. Any answer can stall, and load can slow a run, or
 * most of it. Both only ever add time, so even the fastest trials of the slower side must be slower.
 */
export function isChangeInSpeed(scenarios: PairedValues[], change: number): boolean {
  const [now, then] = [scenarios.map(({ here }) => here), scenarios.map(comparedWith)];
  const [slower, faster] = change > 0 ? [now, then] : [then, now];
  const fastest = mean(slower.map((values) => Math.min(...values)));
  // What the fastest of as many trials would be on the other side.
  const usual = mean(faster.map((values, index) => quantile(values, 1 / ((slower[index]?.length ?? 0) + 1))));
  return (
    Math.min(now.flat().length, then.flat().length) >= MIN_TIMED_TRIALS &&
    Math.abs(change) >= Math.log(MIN_TYPICAL_FACTOR) &&
    fastest >= Math.max(usual * MIN_FASTEST_FACTOR, usual + MIN_FASTEST_MS)
  );
}

/** Neighbouring steps share a trial, so each is worth about this many degrees of freedom. */
const STEP_FREEDOM = 2 / 3;

/** The differences between neighbours. A real change in the baseline's past is then one large step, and not much noise. */
function steps(values: number[]): number[] {
  return values.slice(1).map((value, index) => value - (values[index] as number));
}

/** Of Student's t distribution, by its finite series for whole degrees of freedom. */
export function twoSidedPValue(t: number, freedom: number): number {
  const angle = Math.atan(Math.abs(t) / Math.sqrt(freedom));
  const isOdd = freedom % 2 === 1;
  let series = 0;
  let term = isOdd ? Math.cos(angle) : 1;
  for (let power = isOdd ? 1 : 0; power <= freedom - 2; power += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (power + 1)) / (power + 2);
  }
  const within = Math.sin(angle) * series;
  return 1 - (isOdd ? (2 / Math.PI) * (angle + within) : within);
}

function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(share * values.length)] as number;
}
