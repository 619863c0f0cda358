import type { FaultTraits } from "../types/fault.ts";

const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 20_000;
const LONGEST_THROTTLED_WAIT_MS = 3000;
const LONGEST_RETRY_AFTER_MS = 300_000;

function maxRetries({ throttled, timedOut }: FaultTraits): number {
  if (throttled) return 7;
  return timedOut ? 2 : 4;
}

/**
 * How long to wait before a step is tried again, or undefined to give up.
 * `jitter`, from 0 to 1, keeps trials from retrying at the same moment.
 */
export function retryDelay(traits: FaultTraits, retriesSoFar: number, jitter: number): number | undefined {
  if (!traits.transient || traits.endsRun || retriesSoFar >= maxRetries(traits)) return undefined;
  if ((traits.retryAfterMs ?? 0) > LONGEST_RETRY_AFTER_MS) return undefined;
  const backOff = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** retriesSoFar);
  return Math.round((traits.retryAfterMs ?? backOff * 0.75) + backOff * 0.25 * jitter);
}

/** The shortest wait after being throttled this many times in a row. It grows even when no retry is counted. */
export function throttledDelay(timesThrottled: number, jitter: number): number {
  return Math.round(
    Math.min(LONGEST_THROTTLED_WAIT_MS, FIRST_WAIT_MS * 2 ** (timesThrottled - 1)) * (0.5 + jitter / 2),
  );
}
