import type { Comparison } from "../types/run.ts";
import { entriesOf, visibleTexts } from "../types/transcript.ts";
import type { TrialResult } from "../types/trial.ts";
import { tokenCount } from "../types/usage.ts";
import { digest } from "../util/digest.ts";

/** The agent's own tokens, cost and latency, for one conversation or on average. Null where unknown. */
export interface Measures {
  tokens: number | null;
  cost_usd: number | null;
  /** The mean time to the end of an answer. */
  latency_ms: number | null;
}

export function measuresOf({ usage: { agent }, turns }: TrialResult): Measures {
  return {
    tokens: agent ? tokenCount(agent) : null,
    cost_usd: agent?.cost_usd ?? null,
    latency_ms: turns.length > 0 ? turns.reduce((sum, turn) => sum + turn.last_ms, 0) / turns.length : null,
  };
}

/** Averages each side over the scenarios that were measured on both, so that a new scenario changes nothing. */
export function compareMeasures(pairs: { candidate: Measures; baseline: Measures }[]): Comparison {
  const compare = (name: keyof Measures) => {
    const known = pairs.filter(({ candidate, baseline }) => candidate[name] !== null && baseline[name] !== null);
    const mean = (side: "candidate" | "baseline") =>
      known.reduce((sum, pair) => sum + (pair[side][name] ?? 0), 0) / known.length;
    return known.length > 0 ? { baseline: mean("baseline"), here: mean("candidate") } : undefined;
  };
  return { tokens: compare("tokens"), cost_usd: compare("cost_usd"), latency_ms: compare("latency_ms") };
}

/** A short digest of each turn's answer, by turn, to tell later whether it has changed without keeping its words. */
export function answerDigests({ transcript, turns }: TrialResult): Record<number, string> {
  const said = entriesOf(transcript, "agent");
  const answerOn = (turn: number) => said.filter((entry) => entry.turn === turn).flatMap(visibleTexts);
  return Object.fromEntries(turns.map(({ turn }) => [turn, digest(answerOn(turn).join("\n")).slice(0, 8)]));
}

/** Which turns' answers differ between two sets of `answerDigests`. */
export function compareAnswers(now: Record<number, string>, before: Record<number, string>) {
  const turns = Object.keys({ ...before, ...now }).map(Number);
  return turns.map((turn) => ({ turn, changed: now[turn] !== before[turn] }));
}
