import { sumTokens } from "../../llm/token-counts.ts";
import type { Tokens } from "../../types/usage.ts";

/** The usage in one event of a stream. */
export interface UsageEvent {
  tokens: Tokens;
  /** The event's name and shape. */
  kind: string;
  hasText: boolean;
}

interface ModelCall extends UsageEvent {
  /** Whether its counts have come in more than one event. */
  isRunning?: boolean;
}

/**
 * Adds up the usage in a stream. An event reports another model call, unless it updates the counts of the last call or
 * repeats the sum of those so far. Where that is in doubt it counts as a call, so that no limit is passed by mistake.
 */
export function streamedTokens(events: UsageEvent[]): Tokens | undefined {
  let earlier: Tokens | undefined;
  let last: ModelCall | undefined;
  for (const event of events) {
    const sum = sumTokens([earlier, last?.tokens]);
    if (earlier && sum && isSame(sum, event.tokens)) continue;
    if (last && updates(event, last)) {
      last = { ...event, tokens: { ...last.tokens, output_tokens: event.tokens.output_tokens }, isRunning: true };
    } else [earlier, last] = [sum, event];
  }
  return sumTokens([earlier, last?.tokens]);
}

/** While one call streams, its input stays the same or is left out, and its output grows. */
function updates({ tokens, kind, hasText }: UsageEvent, call: ModelCall): boolean {
  // Two events of one kind that hold only the same counts may be two calls.
  if (isSame(tokens, call.tokens)) return call.isRunning === true || hasText || kind !== call.kind;
  const { input_tokens: input, output_tokens: output } = call.tokens;
  return input > 0 && [0, input].includes(tokens.input_tokens) && tokens.output_tokens > output;
}

function isSame(a: Tokens, b: Tokens): boolean {
  return a.input_tokens === b.input_tokens && a.output_tokens === b.output_tokens;
}
