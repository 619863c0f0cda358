import type { TraceStep } from "../../core/types/trial.ts";

const FIRST_LIMIT = 4;
const HIGHEST_LIMIT = 256;
/** Three more trials for each answer make four times as many after each round of calls. */
const FASTEST_GROWTH = 3;
const GENTLE_GROWTH = 0.05;
/** Growth is such that an agent which serves one request at a time gets slower by this share of its timeout a round. */
const RISK_PER_ROUND = 1 / 12;
/** Shares of the room between a service's early latency and its timeout. */
const HOLD_AT = 0.15;
const SHRINK_AT = 0.3;
/** A service that needs this share of its timeout has no room for more load, even if it was never quicker. */
const NO_ROOM_AT = 0.6;
const SMOOTHING = 0.25;

/** One outside request that was answered, timed out, or was turned away with 429 or 503. */
export type Call =
  | {
      type: "timed";
      kind: TraceStep["kind"];
      /** How much of its timeout it took. */
      share: number;
      /** An answer of the service under test. A quick simulator says nothing of what the agent can bear. */
      leads: boolean;
      burst: number;
    }
  | { type: "throttled"; burst: number }
  | { type: "pause"; ms: number };

type Latency = { early: number; recent: number };

/** How hard a run may press its services. */
export interface Pace {
  /** Trials at once under `parallelism: auto`. It has a fraction, so that small steps add up. */
  limit: number;
  /** Counts the back-offs. A call carries the count at its start, so that one burst of refusals halves only once. */
  burst: number;
  pausedUntil: number;
  /** The calls so far that were answered in time. */
  answered: number;
  latencies: Partial<Record<TraceStep["kind"], Latency>>;
}

export const FIRST_PACE: Pace = { limit: FIRST_LIMIT, burst: 0, pausedUntil: 0, answered: 0, latencies: {} };

export function nextPace(pace: Pace, call: Call, { now, inPlay }: { now: number; inPlay: number }): Pace {
  if (call.type === "pause") return { ...pace, pausedUntil: Math.max(pace.pausedUntil, now + call.ms) };
  const inUse = Math.min(pace.limit, Math.max(1, inPlay));
  if (call.type === "throttled")
    return call.burst < pace.burst ? pace : { ...pace, limit: Math.max(1, inUse / 2), burst: pace.burst + 1 };

  const known = pace.latencies[call.kind];
  const recent = known ? known.recent + (call.share - known.recent) * SMOOTHING : call.share;
  // What is measured under the lightest load is the service's own speed, however slow.
  const early = known && pace.limit >= FIRST_LIMIT + 1 ? Math.min(known.early, recent) : recent;
  const latencies = { ...pace.latencies, [call.kind]: { early, recent } };
  const next = { ...pace, latencies, answered: pace.answered + Number(call.share < 1) };

  if (strainOf({ early, recent }) > SHRINK_AT)
    return { ...next, limit: Math.max(Math.min(pace.limit, FIRST_LIMIT), inUse - 0.5) };
  const all = Object.values(latencies);
  if (!call.leads || call.burst < pace.burst || all.some((latency) => strainOf(latency) > HOLD_AT)) return next;
  const slowest = Math.max(call.share, ...all.map((latency) => latency.recent));
  if (slowest > NO_ROOM_AT) return next;
  const eagerness = pace.burst === 0 ? FASTEST_GROWTH : Math.max(GENTLE_GROWTH, 1 / pace.limit);
  const grown = pace.limit + Math.min(eagerness, RISK_PER_ROUND / slowest);
  // A limit far above what is in play has not been put to the test.
  return { ...next, limit: Math.max(pace.limit, Math.min(grown, HIGHEST_LIMIT, inPlay * (1 + FASTEST_GROWTH))) };
}

function strainOf({ early, recent }: Latency): number {
  return recent > early ? (recent - early) / (1 - early) : 0;
}

/** How soon a run with trials waiting wants to hear of an answered call. Undefined when it would change nothing. */
export function reportWithinMs({ limit, burst }: Pace): number | undefined {
  if (limit >= HIGHEST_LIMIT) return undefined;
  return burst === 0 ? 5 : 500;
}

/** Under a budget, as many trials as what is left will pay for, and few while little is known of their cost. */
export function limitWithinBudget(played: number, affordable: number): number {
  return Math.max(1, Math.min(affordable, FIRST_LIMIT + played * FASTEST_GROWTH));
}
