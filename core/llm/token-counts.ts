import type { Tokens } from "../types/usage.ts";
import { isObject, type Json, type JsonObject } from "../util/json.ts";
import { foldKey } from "../util/text.ts";

const namesOf = (...names: string[]) => names.map(foldKey);

const INPUT = namesOf(
  ...["input_tokens", "prompt_tokens", "request_tokens", "total_input_tokens", "tokens_in"],
  ...["input_token_count", "prompt_token_count", "prompt_eval_count"],
);
const OUTPUT = namesOf(
  ...["output_tokens", "completion_tokens", "response_tokens", "total_output_tokens", "tokens_out", "generated_tokens"],
  ...["output_token_count", "candidates_token_count", "response_token_count", "eval_count"],
  ...["generation_token_count", "generated_token_count"],
);
const TOTAL = namesOf("total_tokens", "total_token_count");
/** Words that could mean anything alone. They are read only as a pair of counts. */
const SHORT_NAMES = [
  ["input", "output", "total"],
  ["prompt", "completion", "total"],
];
/** Without a total, these are not in the other counts: Anthropic's and Bedrock's cache, and Gemini's thinking. */
const FURTHER_INPUT = namesOf(
  ...["cache_read_input_tokens", "cache_creation_input_tokens", "cache_write_input_tokens"],
  "tool_use_prompt_token_count",
);
const FURTHER_OUTPUT = namesOf("thoughts_token_count");
/** The keys under which Cohere, LangChain and Gemini hold the counts. */
const WRAPPERS = namesOf("tokens", "billed_units", "token_usage", "usage_metadata");

/**
 * Reads the usage of one model call, as an API or an agent reports it. Undefined if it has no counts or an invalid one.
 * Some providers count reasoning only in the total. They bill it as output, so the rest of a total is added there.
 */
export function readTokens(usage: Json | undefined): Tokens | undefined {
  if (!isObject(usage)) return undefined;
  const fields = fieldsOf(usage);
  const counts = countsIn(fields);
  if (counts.every((count) => count === undefined))
    return WRAPPERS.map((name) => readTokens(fields.get(name))).find(Boolean);
  if (!counts.every((count) => count === undefined || isCount(count))) return undefined;
  const [input = 0, output = 0, total] = counts;
  if (total !== undefined) return { input_tokens: input, output_tokens: Math.max(output, total - input) };
  if (counts.slice(0, 2).includes(undefined) && hasUnknownCount(fields)) return undefined;
  const sumOf = (names: string[]) =>
    names.map((name) => fields.get(name)).reduce<number>((sum, count) => sum + (isCount(count) ? count : 0), 0);
  return {
    // OpenAI's `prompt_tokens` includes the cache.
    input_tokens: input + (fields.has("prompttokens") ? 0 : sumOf(FURTHER_INPUT)),
    output_tokens: output + sumOf(FURTHER_OUTPUT),
  };
}

function fieldsOf(usage: JsonObject): Map<string, Json> {
  const fields = new Map<string, Json>();
  for (const [name, value] of Object.entries(usage)) if (value !== null) fields.set(foldKey(name), value);
  return fields;
}

/** The input, the output and the total, where they are given. */
function countsIn(fields: Map<string, Json>): (Json | undefined)[] {
  const named = [INPUT, OUTPUT, TOTAL].map((names) => {
    const count = names.map((name) => fields.get(name)).find((value) => value !== undefined);
    // The AI SDK's providers break each count down, beside its `total`.
    return isObject(count) ? (count.total ?? count) : count;
  });
  const short = SHORT_NAMES.map((names) => names.map((name) => fields.get(name))).find(
    ([input, output]) => Number.isInteger(input) && Number.isInteger(output),
  );
  return named.map((count, index) => count ?? short?.[index]);
}

/** Whether tokens are counted under a name that is not known. It may be the count that is missing. */
function hasUnknownCount(fields: Map<string, Json>): boolean {
  const known = [...INPUT, ...OUTPUT, ...FURTHER_INPUT, ...FURTHER_OUTPUT];
  const isUnknown = (name: string) => name.includes("token") && !known.includes(name) && !/cache|reasoning/.test(name);
  return [...fields].some(([name, count]) => isUnknown(name) && isCount(count) && count > 0);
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
