import type { Json } from "../util/json.ts";

type Ending = "whole" | "length" | "content_filter" | "failure";

/** Servers word their reasons in many ways, such as `eos`, `model_length` and `content_filter: SAFETY`. */
const ENDINGS: [RegExp, Ending][] = [
  [/error|fail|malformed|unexpected|invalid|too_many|incomplete/i, "failure"],
  [/length|^max_|context_window|token_limit/i, "length"],
  [/filter|safety|sensitive|refusal|recitation|prohibited|blocklist|spii|guardrail|moderation/i, "content_filter"],
  [/^(stop|end|eo[st]|tool|function|complete|finish|done|normal|success|pause_turn)/i, "whole"],
];

/**
 * What a finish reason says of an answer. Undefined if it says nothing. A reason that is not known counts as the
 * provider's failure, since half an answer must not be graded as the agent's.
 */
export function endingOf(reason: Json | undefined): Ending | undefined {
  if (typeof reason !== "string" || /^(|null|none|unknown|.*unspecified)$/i.test(reason)) return undefined;
  return ENDINGS.find(([pattern]) => pattern.test(reason))?.[1] ?? "failure";
}
