// Reads attribute values, for all conventions. Whatever has an unexpected shape counts as not recorded.
import type { OtlpSpan } from "../../../net/otlp/span.ts";
import type { Meaning, TracedCall } from "../../../net/traces-protocol.ts";
import type { Tokens } from "../../../types/usage.ts";
import { isObject, type Json, type JsonObject, tryParseJson } from "../../../util/json.ts";

/** Says what a span means in one convention, or nothing if it does not follow that convention. */
export type Convention = (span: OtlpSpan) => Meaning | undefined;

type Value = Json | undefined;

/** What OpenInference writes in place of content that it is told to hide. */
const HIDDEN = "__REDACTED__";

export function textOf(value: Value): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function textsOf(...values: Value[]): string[] {
  return [...new Set(values.flatMap((value) => textOf(value) ?? []))];
}

/** A value that may have been written as JSON text, since most SDKs allow no nested attributes. */
export function contentOf(value: Value): Value {
  if (value === HIDDEN || value === null) return undefined;
  if (typeof value !== "string") return value;
  const parsed = tryParseJson(value);
  return parsed === undefined ? value : parsed;
}

export function objectOf(value: Value): JsonObject | undefined {
  const content = contentOf(value);
  return isObject(content) ? content : undefined;
}

export function listOf(value: Value): Json[] | undefined {
  const content = contentOf(value);
  return Array.isArray(content) ? content : undefined;
}

export function objectsOf(value: Value): JsonObject[] | undefined {
  return listOf(value)?.map(objectOf).filter(isObject);
}

/** Collects `PREFIX.0.KEY`, `PREFIX.1.KEY` and so on into a list of objects, in the order of their numbers. */
export function flattenedList(attributes: JsonObject, prefix: string): JsonObject[] {
  const items = new Map<number, [string, Json][]>();
  for (const [key, value] of Object.entries(attributes)) {
    const [, index, rest] = (key.startsWith(prefix) && /^\.(\d+)\.(.+)/.exec(key.slice(prefix.length))) || [];
    if (rest === undefined) continue;
    const fields = items.get(Number(index)) ?? [];
    fields.push([rest, value]);
    items.set(Number(index), fields);
  }
  return [...items].sort(([a], [b]) => a - b).map(([, fields]) => Object.fromEntries(fields));
}

/** Half a count would read as the whole, so both are needed. */
export function tokensOf(input: Value, output: Value): Tokens | undefined {
  const [input_tokens, output_tokens] = [input, output].map(contentOf);
  const isCount = (value: Value): value is number => Number.isSafeInteger(value) && Number(value) >= 0;
  return isCount(input_tokens) && isCount(output_tokens) ? { input_tokens, output_tokens } : undefined;
}

/** A call, if it has a name. Arguments that are no JSON object, as when an SDK cut them short, count as not recorded. */
export function callOf(name: Value, id: Value, args: Value, result?: Value): TracedCall | undefined {
  const tool = textOf(name);
  if (tool === undefined) return undefined;
  return { id: textOf(id), name: tool, arguments: objectOf(args) ?? null, result: contentOf(result) };
}

export function toolMeaning(call: TracedCall | undefined): Meaning | undefined {
  return call && { type: "tool", call };
}

/** The results among the messages that end a model's input. Earlier ones were in the input of an earlier call. */
export function latestResults(messages: { id: Value; result: Value }[]): { id: string; result: Json }[] {
  const latest = messages.slice(messages.findLastIndex(({ id }) => !textOf(id)) + 1);
  return latest.flatMap(({ id, result }) => {
    const content = contentOf(result);
    return content === undefined ? [] : { id: String(id), result: content };
  });
}

/** What a model span says of tool calls, from the calls in its output if that was recorded, and why it stopped. */
export function toolRequests(calls: (TracedCall | undefined)[] | undefined, finishReasons: Value[]) {
  const reasons = textsOf(...finishReasons);
  const wantsTools = reasons.some((reason) => /tool|function/i.test(reason));
  const requested = calls?.filter((call) => call !== undefined);
  if (wantsTools) return { wantsTools, requested: requested?.length ? requested : undefined };
  // Other reasons, such as `completed` or Gemini's `STOP`, are also given for an answer that calls tools.
  const isAnswer = reasons.some((reason) => ["stop", "end_turn"].includes(reason));
  return { requested: requested ?? (isAnswer ? [] : undefined) };
}
