// Finds how long a rate limit lasts, when its response has no Retry-After.

const MINUTE_MS = 60_000;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: MINUTE_MS, h: 60 * MINUTE_MS };
const AMOUNT = /(\d{1,9}(?:\.\d+)?) ?(ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hours?)(?![a-z])/gi;
/** Google's `"retryDelay": "37s"`, and sentences such as "Please try again in 1m2.5s". */
const NAMED_WAIT = new RegExp(
  `(?:retryDelay\\W{1,12}|(?:try again|retry) (?:in|after) |wait )((?:${AMOUNT.source} ?)+)`,
  "gi",
);
/** A number above this is a time since 1970, and not a number of seconds to wait. */
const EPOCH_SECONDS = 1e9;

/** The wait that the error's text names, or else the one that the rate limit's headers imply. */
export function rateLimitWaitMs(headers: Headers, errorText: string, now: number): number | undefined {
  const named = Array.from(errorText.matchAll(NAMED_WAIT), ([, duration = ""]) => durationMs(duration));
  if (named.length === 0) return resetWaitMs(headers, now);
  // "Try again in 6ms" holds only while nobody else uses the key, so it says nothing of when the limit ends.
  return named.some((waitMs) => waitMs >= 1000) ? Math.max(...named) : undefined;
}

/** Reads headers such as `x-ratelimit-reset-tokens`, each with the `remaining` header of the same name. */
function resetWaitMs(headers: Headers, now: number): number | undefined {
  const limits = [...headers]
    .filter(([name]) => /rate-?limit.*reset/.test(name))
    .map(([name, value]) => ({
      waitMs: untilMs(value, now),
      isUsedUp: headers.get(name.replace("reset", "remaining")) === "0",
    }))
    .filter(({ waitMs }) => waitMs > 0);
  const usedUp = limits.filter(({ isUsedUp }) => isUsedUp);
  const waits = (usedUp.length > 0 ? usedUp : limits).map(({ waitMs }) => waitMs);
  // A header tells when the whole allowance is back, and one request may fit long before that.
  return waits.length > 0 ? Math.min(MINUTE_MS, Math.max(...waits)) : undefined;
}

/** Reads a duration, a number of seconds, a time since 1970 in seconds or milliseconds, or a date. */
function untilMs(value: string, now: number): number {
  const number = Number(value);
  if (Number.isNaN(number)) return durationMs(value) || Date.parse(value) - now;
  if (number < EPOCH_SECONDS) return number * 1000;
  return (number < EPOCH_SECONDS * 1000 ? number * 1000 : number) - now;
}

function durationMs(text: string): number {
  const amounts = Array.from(text.toLowerCase().matchAll(AMOUNT), ([, count, unit = ""]) => {
    return Number(count) * (UNIT_MS[/^(ms|milli)/.test(unit) ? "ms" : unit.charAt(0)] ?? 0);
  });
  return Math.round(amounts.reduce((sum, amount) => sum + amount, 0));
}
