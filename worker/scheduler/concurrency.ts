// How many trials to play at once under `parallelism: auto`. As in TCP's congestion control, the limit grows quickly
// while answers are fast, halves when a service throttles, and then grows slowly. Everything here is a pure function.
import type { TraceStep } from "../../core/types/trial.ts";
import type { RequestSample } from "./protocol.ts";
import type { RunnerLoad } from "./queue.ts";

const INITIAL_LIMIT = 4;
const MAX_LIMIT = 256;
/** Trials added for each answer. Three more for each makes four times as many after each round of requests. */
const FAST_GROWTH = 3;
const SLOW_GROWTH = 0.05;
/** Caps growth: an agent that serves one request at a time slows by at most this share of its timeout a round. */
const MAX_SLOWDOWN_PER_ROUND = 1 / 12;
/** The slowdowns (see `slowdownOf`) at which the limit stops growing, and at which it shrinks. */
const HOLD_AT = 0.15;
const SHRINK_AT = 0.3;
/** A service that needs this share of its timeout has no room for more load, even if it was never quicker. */
const NO_ROOM_AT = 0.6;
const SMOOTHING = 0.25;

/** A service's latency as a share of its timeout: under light load, and as a moving average. */
type Latency = { unloaded: number; recent: number };

/** What a run has learned about the load that its services can take. */
export interface Concurrency {
  /** Trials at once. It has a fraction, so that small steps add up. */
  limit: number;
  /** Counts the halvings. A request carries the count from when it was sent, so one burst of 429s halves only once. */
  backoffs: number;
  pausedUntil: number;
  /** The requests so far that were answered in time. */
  answered: number;
  latencies: Partial<Record<TraceStep["kind"], Latency>>;
}

export const INITIAL_CONCURRENCY: Concurrency = {
  limit: INITIAL_LIMIT,
  backoffs: 0,
  pausedUntil: 0,
  answered: 0,
  latencies: {},
};

/** Adapts the concurrency to one sample. `inPlay` is how many trials are leased. */
export function adapt(
  state: Concurrency,
  sample: RequestSample,
  { now, inPlay }: { now: number; inPlay: number },
): Concurrency {
  const { limit, backoffs } = state;
  if (sample.type === "pause") return { ...state, pausedUntil: Math.max(state.pausedUntil, now + sample.ms) };

  // 1. Throttling halves the limit, unless the request was sent before the last halving.
  const inUse = Math.min(limit, Math.max(1, inPlay));
  const isStale = sample.backoffs < backoffs;
  if (sample.type === "throttled")
    return isStale ? state : { ...state, limit: Math.max(1, inUse / 2), backoffs: backoffs + 1 };

  // 2. Update the service's latency. What is measured under the lightest load is its own speed, however slow.
  const known = state.latencies[sample.kind];
  const recent = known ? known.recent + (sample.share - known.recent) * SMOOTHING : sample.share;
  const unloaded = known && limit >= INITIAL_LIMIT + 1 ? Math.min(known.unloaded, recent) : recent;
  const latencies = { ...state.latencies, [sample.kind]: { unloaded, recent } };
  const next = { ...state, latencies, answered: state.answered + Number(sample.share < 1) };

  // 3. Shrink if that service has slowed down a lot, and hold if any service is slowing down or near its timeout.
  if (slowdownOf({ unloaded, recent }) > SHRINK_AT)
    return { ...next, limit: Math.max(Math.min(limit, INITIAL_LIMIT), inUse - 0.5) };
  const all = Object.values(latencies);
  if (!sample.primary || isStale || all.some((latency) => slowdownOf(latency) > HOLD_AT)) return next;
  const slowest = Math.max(sample.share, ...all.map((latency) => latency.recent));
  if (slowest > NO_ROOM_AT) return next;

  // 4. Otherwise grow, but not far above what is in play: such a limit would be untested.
  const growth = backoffs === 0 ? FAST_GROWTH : Math.max(SLOW_GROWTH, 1 / limit);
  const grown = limit + Math.min(growth, MAX_SLOWDOWN_PER_ROUND / slowest);
  return { ...next, limit: Math.max(limit, Math.min(grown, MAX_LIMIT, inPlay * (1 + FAST_GROWTH))) };
}

/** How much of the room between its unloaded latency and its timeout a service has used up, from 0 to 1. */
function slowdownOf({ unloaded, recent }: Latency): number {
  return recent > unloaded ? (recent - unloaded) / (1 - unloaded) : 0;
}

/** How soon a run with waiting trials needs to know of an answered request. Undefined if the limit cannot grow. */
export function reportWithinMs({ limit, backoffs }: Concurrency): number | undefined {
  if (limit >= MAX_LIMIT) return undefined;
  return backoffs === 0 ? 5 : 500;
}

/** The limit under a budget: as many trials as the rest of it pays for, and few while little is known of their cost. */
export function limitWithinBudget({ played, affordable }: { played: number; affordable: number }): number {
  return Math.max(1, Math.min(affordable, INITIAL_LIMIT + played * FAST_GROWTH));
}

/** Shares `limit` permits among Runners, in order. After the limit has shrunk, some get fewer than they hold trials. */
export function sharePermits(limit: number, loads: RunnerLoad[]): Map<number, number> {
  const permits = new Map<number, number>();
  let left = limit;
  for (const { runner, trials } of loads) {
    const share = Math.min(left, trials);
    permits.set(runner, share);
    left -= share;
  }
  return permits;
}
