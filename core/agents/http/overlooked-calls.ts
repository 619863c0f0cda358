// Signs that `response.tool_calls` is wrong. Without them, a wrong path would look like an agent that called no tool.
import { distance } from "fastest-levenshtein";
import { isObject, type Json } from "../../util/json.ts";
import type { Payload, Selector } from "./mapping.ts";

const NAME_WORDS = /\b(name|tool|function|action)\b/;
const CALL_WORDS = /\b(tool|function|(call|invocation|action|step|result)s?|called|used|arguments|args|output)\b/;
/** These mark a tool's definition, or a call that was not made. */
const NOT_CALLED_WORDS =
  /\b(description|schema|available|proposal|proposed|pending|planned|suggested|approval|denied|rejected|blocked|skipped)\b/;

/** Splits an identifier, so that `toolUse` and `tool_use` both give "tool use". */
const asWords = (identifier: string) =>
  identifier
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();

const isIdentifier = (value: Json): value is string => typeof value === "string" && /^[\w.-]+$/.test(value);

/** The names in the parts of a value that look like tool calls. `label` is the key or event that it came under. */
export function calledNamesIn(value: Json, label = ""): string[] {
  if (typeof value !== "object" || NOT_CALLED_WORDS.test(asWords(label))) return [];
  if (Array.isArray(value)) {
    const listsCalls = CALL_WORDS.test(asWords(label));
    return value.flatMap((item) => (listsCalls && isIdentifier(item) ? [item] : calledNamesIn(item, label)));
  }
  if (!isObject(value)) return [];
  const entries = Object.entries(value);
  const isName = (key: string) => NAME_WORDS.test(asWords(key));
  const scalars = entries.filter(([, item]) => typeof item !== "object");
  // A name says nothing about its object: a tool may be called `skipped_orders`.
  const values = scalars.flatMap(([key, item]) => (!isName(key) && isIdentifier(item) ? [item] : []));
  const marks = scalars.flatMap(([key, item]) => (item === false ? [] : [key]));
  if (NOT_CALLED_WORDS.test(asWords([...marks, ...values].join(" ")))) return [];
  const isCall = CALL_WORDS.test(asWords([label, ...Object.keys(value), ...values].join(" ")));
  return entries.flatMap(([key, item]) =>
    isCall && isName(key) && isIdentifier(item) ? [item] : calledNamesIn(item, key),
  );
}

/** The keys and texts of a JSON value, at any depth. */
export function wordsIn(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(wordsIn);
  return isObject(value) ? [...Object.keys(value), ...Object.values(value).flatMap(wordsIn)] : [];
}

/**
 * A key or a value in the selector that looks misspelt: the payload lacks it, and has a word that is one letter off.
 */
export function misspellingIn({ path = "$", when, event }: Selector, payload: Payload) {
  const present = new Set([payload.event ?? "", ...wordsIn(payload.value)]);
  for (const written of [...(path.match(/[\w-]+/g) ?? []), ...wordsIn(when), event ?? ""]) {
    if (written.length < 3 || present.has(written)) continue;
    const isNear = (word: string) =>
      Math.abs(word.length - written.length) <= 1 && distance(word.toLowerCase(), written.toLowerCase()) <= 1;
    const meant = [...present].find(isNear);
    if (meant) return { written, meant };
  }
  return undefined;
}
