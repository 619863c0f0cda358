import type { Comparison } from "../types/run.ts";
import { entriesOf, visibleTexts } from "../types/transcript.ts";
import type { TrialResult } from "../types/trial.ts";
import { tokenCount } from "../types/usage.ts";
import { digest } from "../util/digest.ts";
import { canonicalJson } from "../util/json.ts";
import { mean } from "../util/sums.ts";
import { isChangeInSpeed, provedChange } from "./noise.ts";

/** The agent's own tokens, cost and latency, for one conversation or on average. Null where unknown. */
export interface Measures {
  tokens: number | null;
  cost_usd: number | null;
  /** The mean time to the end of an answer. */
  latency_ms: number | null;
}

export function measuresOf({ usage: { agent }, turns, ended_by }: TrialResult): Measures {
  // A turn that timed out took at least that long. One that broke off at once says nothing of the agent's speed.
  const timed = turns.filter(({ unfinished }) => !unfinished || ended_by === "no_answer_in_time");
  return {
    tokens: agent ? tokenCount(agent) : null,
    cost_usd: agent?.cost_usd ?? null,
    latency_ms: timed.length > 0 ? mean(timed.map(({ last_ms }) => last_ms)) : null,
  };
}

/** The known values of each measure in a scenario's latest trials, oldest first. */
export type Samples = Record<keyof Measures, number[]>;

const MAX_SAMPLES = 30;

export function joinSamples(older: Samples | undefined, newer: Samples | undefined): Samples {
  return byMeasure((name) => [...(older?.[name] ?? []), ...(newer?.[name] ?? [])]);
}

/** Only the latest `count` samples of both kinds together. */
export function latestSamples({ samples, earlierSamples }: Omit<Measured, "measures">, count = MAX_SAMPLES) {
  const last = (values: number[], most: number) => (most > 0 ? values.slice(-most) : []);
  return {
    samples: samples && byMeasure((name) => last(samples[name], count)),
    earlierSamples:
      earlierSamples && byMeasure((name) => last(earlierSamples[name], count - (samples?.[name].length ?? 0))),
  };
}

function byMeasure<T>(make: (name: keyof Measures) => T): Record<keyof Measures, T> {
  return { tokens: make("tokens"), cost_usd: make("cost_usd"), latency_ms: make("latency_ms") };
}

/** One scenario in one run. */
export interface Measured {
  /** The means over its judged trials. */
  measures: Measures;
  /** Absent in older baselines. */
  samples?: Samples;
  /** In a stored baseline: those of the branch's runs before that one. */
  earlierSamples?: Samples;
}

type MeasuredPair = Record<"candidate" | "baseline", Measured>;

export function measuredOf(trials: Measures[]): Measured {
  const values = byMeasure((name) => trials.flatMap((trial) => trial[name] ?? []));
  return {
    measures: byMeasure((name) => (values[name].length > 0 ? mean(values[name]) : null)),
    // Baselines store these, so they are few and rounded.
    samples: byMeasure((name) => values[name].slice(-MAX_SAMPLES).map((value) => Number(value.toPrecision(4)))),
  };
}

/** The smallest change that is worth a reader's time: as a share of the smaller mean, and as an amount. */
const SMALLEST_CHANGES = {
  tokens: { share: 0.1, amount: 10 },
  cost_usd: { share: 0.1, amount: 0.00001 },
  // A run's first answers also wait for connections and for cold code, which a short run does not average out.
  latency_ms: { share: 0.25, amount: 150 },
};

const SLOWDOWN_BY_LOAD = { share: 0.15, amount: 50 };

/**
 * Each scenario's measures with its top-ups. Those are played many at once, which can slow every answer. If it did,
 * the latency stays that of the run's own trials, since later runs are played as those were.
 */
export function withTopUps(scenarios: { own: Measured; all: Measured }[]): Measured[] {
  const latency = (side: "own" | "all") => mean(scenarios.flatMap((one) => one[side].measures.latency_ms ?? []));
  const slowdown = latency("all") - latency("own");
  const isLoaded = slowdown >= Math.max(SLOWDOWN_BY_LOAD.amount, SLOWDOWN_BY_LOAD.share * latency("own"));
  return scenarios.map(({ own, all }) => {
    if (!isLoaded || !own.samples || !all.samples) return all;
    return {
      measures: { ...all.measures, latency_ms: own.measures.latency_ms },
      samples: { ...all.samples, latency_ms: own.samples.latency_ms },
    };
  });
}

/** Averages each side over the scenarios that were measured on both, so that a new scenario changes nothing. */
export function compareMeasures(pairs: MeasuredPair[]): Comparison {
  return byMeasure((name) => {
    const known = pairs.filter(
      (pair) => pair.candidate.measures[name] !== null && pair.baseline.measures[name] !== null,
    );
    if (known.length === 0) return undefined;
    const meanOf = (side: "candidate" | "baseline") => mean(known.map((pair) => pair[side].measures[name] as number));
    const [baseline, here] = [meanOf("baseline"), meanOf("candidate")];
    return { baseline, here, beyond_noise: isBeyondNoise(name, known, baseline, here) };
  });
}

function isBeyondNoise(name: keyof Measures, pairs: MeasuredPair[], before: number, now: number): boolean {
  const { share, amount } = SMALLEST_CHANGES[name];
  if (Math.abs(now - before) < Math.max(amount, share * Math.min(now, before))) return false;
  const valuesOf = ({ measures, samples }: Measured) => samples?.[name] ?? [measures[name] as number];
  const values = pairs.map(({ candidate, baseline }) => ({
    here: valuesOf(candidate),
    baseline: valuesOf(baseline),
    earlier: baseline.earlierSamples?.[name] ?? [],
  }));
  const change = provedChange(values, amount / 10);
  if (Math.sign(change) !== Math.sign(now - before)) return false;
  return name !== "latency_ms" || isChangeInSpeed(values, change);
}

/**
 * Short digests of each turn's answer, by turn, to tell later whether it has changed without keeping it. The first is
 * of its words, and the second of the data in its buttons, cards and sources. Earlier releases stored only the first.
 */
export function answerDigests({ transcript, turns }: TrialResult): Record<number, string> {
  const said = entriesOf(transcript, "agent");
  const digestsOn = (turn: number) => {
    const messages = said.filter((entry) => entry.turn === turn);
    const data = messages.flatMap(({ buttons = [], cards = [], sources = [] }) => [...buttons, ...cards, ...sources]);
    return [messages.flatMap(visibleTexts).join("\n"), canonicalJson(data)].map((part) => digest(part).slice(0, 8));
  };
  return Object.fromEntries(turns.map(({ turn }) => [turn, digestsOn(turn).join("")]));
}

/** Which turns' answers differ between two sets of `answerDigests`. */
export function compareAnswers(now: Record<number, string>, before: Record<number, string>) {
  const isSame = (a?: string, b?: string) => a !== undefined && b !== undefined && (a.startsWith(b) || b.startsWith(a));
  const turns = Object.keys({ ...before, ...now }).map(Number);
  return turns.map((turn) => ({ turn, changed: !isSame(now[turn], before[turn]) }));
}
