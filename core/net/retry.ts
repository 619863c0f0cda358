import type { FaultTraits } from "../types/fault.ts";

const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 20_000;
const LONGEST_CROWDED_WAIT_MS = 3000;
const LONGEST_RETRY_AFTER_MS = 300_000;

function mostRetries({ throttled, timedOut }: FaultTraits): number {
  if (throttled) return 7;
  return timedOut ? 2 : 4;
}

/** How long to wait before a step is tried again, or undefined to give up. `spread` from 0 to 1 keeps trials apart. */
export function retryDelay(traits: FaultTraits, retriesSoFar: number, spread: number): number | undefined {
  if (!traits.transient || traits.endsRun || retriesSoFar >= mostRetries(traits)) return undefined;
  if ((traits.retryAfterMs ?? 0) > LONGEST_RETRY_AFTER_MS) return undefined;
  const backOff = Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** retriesSoFar);
  return Math.round((traits.retryAfterMs ?? backOff * 0.75) + backOff * 0.25 * spread);
}

/** The least wait after `refusals` in a row. It grows even when they cost the trial no retry. */
export function throttledDelay(refusals: number, spread: number): number {
  return Math.round(Math.min(LONGEST_CROWDED_WAIT_MS, FIRST_WAIT_MS * 2 ** (refusals - 1)) * (0.5 + spread / 2));
}
