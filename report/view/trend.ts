// How a measure that is taken for each scenario changes from run to run.
import { mean } from "../../core/util/sums.ts";

/** One run's measure of each scenario, by name. Each is already the mean of that scenario's trials. */
export type Measured = Map<string, number>;

export interface TrendPoint {
  /** Absent if the run did not measure it. */
  value: number | undefined;
  /** Whether it can be compared with the measured point before it. */
  continues: boolean;
}

/** From the run at position `since` on, the measure has been `ratio` times what it was. */
export interface Step {
  since: number;
  ratio: number;
}

/** A step has to be this large as a share, and clear of this many runs before it. */
const MIN_STEP = 0.2;
const RUNS_BEFORE_STEP = 5;
/** A step in the latest run alone has to be this many times the usual move from one run to the next. */
const USUAL_MOVES = 4;

function median(values: number[]): number {
  const middle = (values.length - 1) / 2;
  return mean(values.toSorted((a, b) => a - b).slice(Math.floor(middle), Math.ceil(middle) + 1));
}

/** Each run's mean over its scenarios. A run that has other scenarios than the one before does not continue it. */
export function meansOf(runs: Measured[]): TrendPoint[] {
  let before: Measured | undefined;
  return runs.map((run) => {
    if (run.size === 0) return { value: undefined, continues: false };
    const continues = before?.size === run.size && [...before.keys()].every((name) => run.has(name));
    before = run;
    return { value: mean([...run.values()]), continues };
  });
}

/**
 * The newest run's mean, and each earlier run's scaled from the next by the scenarios that both have. So adding a slow
 * scenario, or removing one, moves no point against its neighbours.
 */
export function likeForLike(runs: Measured[]): TrendPoint[] {
  const points = meansOf(runs);
  let later: { run: Measured; point: TrendPoint } | undefined;
  for (const [at, point] of [...points.entries()].reverse()) {
    const run = runs[at] as Measured;
    if (point.value === undefined) continue;
    if (later) {
      const ratio = sharedRatio(run, later.run);
      later.point.continues = Number.isFinite(ratio);
      if (later.point.continues) point.value = (later.point.value ?? 0) * ratio;
    }
    later = { run, point };
  }
  return points;
}

/** Not a finite number if the runs share no scenario, or `b` measured zero. */
function sharedRatio(a: Measured, b: Measured): number {
  const shared = [...a.keys()].filter((name) => b.has(name));
  const meanOf = (run: Measured) => mean(shared.map((name) => run.get(name) ?? 0));
  return meanOf(a) / meanOf(b);
}

/** The latest step up or down that has lasted until now. A difference of less than `noise` is never one. */
export function lastingStep(points: TrendPoint[], noise: number): Step | undefined {
  const measured = points.flatMap(({ value, continues }, at) => (value === undefined ? [] : { value, continues, at }));
  const line = measured.slice(measured.findLastIndex(({ continues }) => !continues));
  const values = line.map(({ value }) => value);
  const steps = line.flatMap(({ at }, split) => {
    const ratio = split > 0 ? clearRatio(values.slice(0, split), values.slice(split), noise) : undefined;
    return ratio === undefined ? [] : { since: at, ratio, rose: ratio > 1 };
  });
  // The points just after a step may stand out too, and it began at the first of them.
  const latest = steps.at(-1);
  return steps.find(({ since, rose }) => rose === latest?.rose && since > latest.since - RUNS_BEFORE_STEP);
}

/** The ratio of the medians, if every value `after` lies clearly above, or clearly below, the last of those `earlier`. */
function clearRatio(earlier: number[], after: number[], noise: number): number | undefined {
  const before = earlier.slice(-RUNS_BEFORE_STEP);
  const usual = median(before);
  const moves = earlier.slice(1).map((value, at) => Math.abs(value - (earlier[at] as number)));
  // The fewer runs a step has lasted, the likelier it is to be chance.
  const chance = moves.length > 0 ? (USUAL_MOVES * median(moves)) / after.length : 0;
  const margin = Math.max(noise, usual * MIN_STEP, chance);
  // With enough runs on both sides, one odd run hides no step.
  const odd = Math.min(before.length, after.length) >= 3 ? 1 : 0;
  const range = before.toSorted((a, b) => a - b).slice(odd, before.length - odd);
  const rose = Math.min(...after) > Math.max(usual + margin, ...range);
  // A first run is often slow, because the agent starts cold.
  const fell = before.length > 1 && Math.max(...after) < Math.min(usual - margin, ...range);
  return (rose || fell) && usual > 0 ? median(after) / usual : undefined;
}
