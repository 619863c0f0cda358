import type { Tokens } from "../types/usage.ts";
import { isObject, type Json } from "../util/json.ts";

const INPUT = ["input_tokens", "prompt_tokens", "inputTokens", "promptTokens", "promptTokenCount"];
const OUTPUT = ["output_tokens", "completion_tokens", "outputTokens", "completionTokens", "candidatesTokenCount"];
const TOTAL = ["total_tokens", "totalTokens", "totalTokenCount"];
/** Anthropic gives no total, and leaves these out of `input_tokens`. */
const CACHED_INPUT = ["cache_read_input_tokens", "cache_creation_input_tokens"];

/**
 * Reads the usage of one model call, as an API or an agent reports it. Undefined if it has no counts or an invalid one.
 * Some providers count reasoning only in the total. They bill it as output, so the rest of a total is added there.
 */
export function readTokens(usage: Json | undefined): Tokens | undefined {
  if (!isObject(usage)) return undefined;
  const counts = [INPUT, OUTPUT, TOTAL].map((names) => names.map((name) => usage[name]).find((count) => count != null));
  if (!counts.every((count) => count === undefined || isCount(count)) || !counts.some(isCount)) return undefined;
  const [input = 0, output = 0, total] = counts;
  const leavesCacheOut = total === undefined && usage.prompt_tokens === undefined;
  const cached = leavesCacheOut ? CACHED_INPUT.map((name) => usage[name]).filter(isCount) : [];
  return {
    input_tokens: cached.reduce((sum, count) => sum + count, input),
    output_tokens: Math.max(output, (total ?? 0) - input),
  };
}

/** Adds up the usage of several model calls. Undefined if none of them has any. */
export function sumTokens(calls: (Tokens | undefined)[]): Tokens | undefined {
  const counted = calls.filter((call) => call !== undefined);
  if (counted.length === 0) return undefined;
  return {
    input_tokens: counted.reduce((sum, call) => sum + call.input_tokens, 0),
    output_tokens: counted.reduce((sum, call) => sum + call.output_tokens, 0),
  };
}

function isCount(value: Json | undefined): value is number {
  return typeof value === "number" && value >= 0;
}
