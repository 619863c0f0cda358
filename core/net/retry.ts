import type { FaultTraits } from "../types/fault.ts";

const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 20_000;
const LONGEST_THROTTLED_WAIT_MS = 3000;
const LONGEST_RETRY_AFTER_MS = 300_000;
/** A named wait between these says little about when a per-minute limit ends: some services always name one second. */
const VAGUE_WAIT_MS = { from: 1000, to: LONGEST_WAIT_MS };

/** Enough for the growing waits to add up to 79 seconds at least, which outlasts a per-minute limit. */
export const RATE_LIMIT_RETRIES = 11;
const MID_TURN_RETRIES = 3;
const LONGEST_MID_TURN_WAIT_MS = 10_000;
/** The waits before each new playing of a trial. Those for a rate limit add up to more than a minute too. */
const RESTART_WAITS_MS = { rateLimit: [2000, 10_000, 25_000, 45_000], other: [200, 1000] };

/** Whether this may be a per-minute limit whose end the response does not give. */
function isOpenEndedLimit({ throttled, overloaded, retryAfterMs = VAGUE_WAIT_MS.from }: FaultTraits): boolean {
  return Boolean(throttled) && !overloaded && retryAfterMs >= VAGUE_WAIT_MS.from && retryAfterMs < VAGUE_WAIT_MS.to;
}

function maxRetries(traits: FaultTraits): number {
  if (traits.throttled) return isOpenEndedLimit(traits) ? RATE_LIMIT_RETRIES : 7;
  return traits.timedOut ? 2 : 4;
}

function mayPass({ transient, endsRun, retryAfterMs = 0 }: FaultTraits): boolean {
  return Boolean(transient) && !endsRun && retryAfterMs <= LONGEST_RETRY_AFTER_MS;
}

/**
 * How long to wait before a step is tried again, or undefined to give up.
 * `jitter`, from 0 to 1, keeps trials from retrying at the same moment.
 */
export function retryDelay(traits: FaultTraits, retriesSoFar: number, jitter: number): number | undefined {
  if (!mayPass(traits) || retriesSoFar >= maxRetries(traits)) return undefined;
  const backOff = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** retriesSoFar);
  const named = traits.retryAfterMs ?? backOff * 0.75;
  const least = isOpenEndedLimit(traits) ? Math.max(named, backOff * 0.75) : named;
  return Math.round(least + backOff * 0.25 * jitter);
}

/** As `retryDelay`, for a request that the agent is waiting for in the middle of a turn. It gives up sooner. */
export function midTurnDelay(traits: FaultTraits, retriesSoFar: number, jitter: number): number | undefined {
  const wait = retriesSoFar < MID_TURN_RETRIES ? retryDelay(traits, retriesSoFar, jitter) : undefined;
  return wait !== undefined && wait <= LONGEST_MID_TURN_WAIT_MS ? wait : undefined;
}

/** How long to wait before a trial that such a request cut short is played again, or undefined to give up. */
export function restartDelay(traits: FaultTraits, restartsSoFar: number): number | undefined {
  const wait = RESTART_WAITS_MS[isOpenEndedLimit(traits) ? "rateLimit" : "other"][restartsSoFar];
  return mayPass(traits) && wait !== undefined ? Math.max(wait, traits.retryAfterMs ?? 0) : undefined;
}

/** The shortest wait after being throttled this many times in a row. It grows even when no retry is counted. */
export function throttledDelay(timesThrottled: number, jitter: number): number {
  return Math.round(
    Math.min(LONGEST_THROTTLED_WAIT_MS, FIRST_WAIT_MS * 2 ** (timesThrottled - 1)) * (0.5 + jitter / 2),
  );
}
