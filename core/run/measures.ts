import type { Comparison } from "../types/run.ts";
import { entriesOf, visibleTexts } from "../types/transcript.ts";
import type { TrialResult } from "../types/trial.ts";
import { tokenCount } from "../types/usage.ts";
import { digest } from "../util/digest.ts";

/** What the agent itself took for one conversation, or on average. Null where it is not known. */
export interface Measures {
  tokens: number | null;
  cost_usd: number | null;
  /** To the end of an answer, per turn. */
  latency_ms: number | null;
}

export function measuresOf({ usage: { agent }, turns }: TrialResult): Measures {
  return {
    tokens: agent ? tokenCount(agent) : null,
    cost_usd: agent?.cost_usd ?? null,
    latency_ms: turns.length > 0 ? turns.reduce((sum, turn) => sum + turn.last_ms, 0) / turns.length : null,
  };
}

/** Means over the scenarios that were measured on both sides, so that a new scenario moves nothing. */
export function compareMeasures(pairs: { here: Measures; baseline: Measures }[]): Comparison {
  const compare = (name: keyof Measures) => {
    const known = pairs.filter(({ here, baseline }) => here[name] !== null && baseline[name] !== null);
    const mean = (side: "here" | "baseline") =>
      known.reduce((sum, pair) => sum + (pair[side][name] ?? 0), 0) / known.length;
    return known.length > 0 ? { baseline: mean("baseline"), here: mean("here") } : undefined;
  };
  return { tokens: compare("tokens"), cost_usd: compare("cost_usd"), latency_ms: compare("latency_ms") };
}

/** A short digest of each turn's answer, by turn, to tell later whether it has changed without keeping its words. */
export function answerDigests({ transcript, turns }: TrialResult): Record<number, string> {
  const said = entriesOf(transcript, "agent");
  const answerOn = (turn: number) => said.filter((entry) => entry.turn === turn).flatMap(visibleTexts);
  return Object.fromEntries(turns.map(({ turn }) => [turn, digest(answerOn(turn).join("\n")).slice(0, 8)]));
}

export function compareAnswers(now: Record<number, string>, before: Record<number, string>) {
  const turns = Object.keys({ ...before, ...now }).map(Number);
  return turns.map((turn) => ({ turn, changed: now[turn] !== before[turn] }));
}
