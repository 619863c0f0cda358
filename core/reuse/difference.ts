// Says where a request differs from the recorded one, and whether a timestamp or a random id explains that.
import type { Affected, PartValues, SeenRequest } from "../types/reuse.ts";
import { asText, type Json, own } from "../util/json.ts";
import { patternIgnoring, SYSTEM_PROMPT } from "./request-parts.ts";

type Part = SeenRequest["parts"][number];
type Difference = Omit<Affected, "kind" | "turn">;

/** What changes by itself, in a syntax that JavaScript and RE2 share. Each is tried on what those before it left. */
const VOLATILE = [
  /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g,
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?/g,
  /\d{4}-\d\d-\d\d/g,
  /\d\d?[/]\d\d?[/]\d{4}/g,
  /((Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(\d\d? [A-Z][a-z]+|[A-Z][a-z]+ \d\d?),? \d{4}/g,
  /\d\d?:\d\d:\d\d(\.\d+)?(\s[AP]M)?/g,
  /\b1\d{9}(\d{3}|\.\d+)?\b/g,
  /[0-9a-f]{12,}\b/g,
  /[A-Za-z0-9]{20,}/g,
];

const EXCERPT_LENGTH = 160;
const EXCERPT_LEAD = 60;

/** The first difference between two requests that are not the same. `values` holds the parts of both, without secrets. */
export function differenceBetween(recorded: SeenRequest, sent: SeenRequest, values: PartValues): Difference {
  const unpaired = [...recorded.parts];
  const pairs = sent.parts.map((after) => {
    const index = unpaired.findIndex(({ name }) => name === after.name);
    return { before: index < 0 ? undefined : unpaired.splice(index, 1)[0], after };
  });
  const changed = pairs.filter(({ before, after }) => before?.digest !== after.digest);
  const [[first], [gone]] = [changed, unpaired];
  if (!first) return { reason: gone ? `${gone.name}, which is no longer sent` : "the order of the tools or messages" };
  const { name } = first.after;
  if (!first.before) return { reason: `${name}, which is new` };

  const contentOf = (part: Part | undefined) => part && own(values, part.digest);
  const named = changed.map((pair) => pair.before && patternIgnoring(pair.after.name));
  const others = changed.filter((_, index) => !named[index]).map((pair) => [pair.before, pair.after].map(contentOf));
  const volatile = gone ? undefined : volatilePatterns(others);
  const patterns = volatile && [...named.flatMap((pattern) => pattern ?? []), ...volatile];
  const ignore = patterns?.length ? patterns : undefined;

  const [before, after] = [contentOf(first.before), contentOf(first.after)];
  if (before === undefined || after === undefined) return { reason: name, ignore };
  const leaves = firstDifferentLeaves(before, after);
  if (!leaves) return { reason: `a secret or the order of keys in ${name}` };
  return { ...firstDifferentLines(name, ...leaves), ignore };
}

/** The innermost values that differ, as text. One that is not a string is shown with its key. */
function firstDifferentLeaves(a: Json | undefined, b: Json | undefined, key?: string): [string, string] | undefined {
  if (a === b) return undefined;
  if (typeof a === "string" && typeof b === "string") return [a, b];
  if (a && b && typeof a === "object" && typeof b === "object" && Array.isArray(a) === Array.isArray(b)) {
    for (const inner of new Set([...Object.keys(a), ...Object.keys(b)])) {
      const [x, y] = [a, b].map((value) => own(value as Record<string, Json>, inner));
      const leaves = firstDifferentLeaves(x, y, Array.isArray(a) ? key : inner);
      if (leaves) return leaves;
    }
    return undefined;
  }
  const shown = (value: Json | undefined) =>
    value === undefined ? "" : (key ? `${key}: ` : "") + JSON.stringify(value);
  return [shown(a), shown(b)];
}

function firstDifferentLines(name: string, a: string, b: string): Difference {
  const [was, now] = [a.split("\n"), b.split("\n")];
  const line = firstDifferentIndex(was, now);
  const [before = "", after = ""] = [was[line], now[line]];
  const hasLines = name === SYSTEM_PROMPT || was.length > 1 || now.length > 1;
  const reason = hasLines ? `line ${line + 1} of ${name}` : name;
  if (before.trim() === after.trim()) return { reason: `white space in ${reason}` };
  const from = Math.max(before.length, after.length) > EXCERPT_LENGTH ? firstDifferentIndex(before, after) : 0;
  return { reason, before: excerpt(before, from), after: excerpt(after, from) };
}

function firstDifferentIndex(a: ArrayLike<string>, b: ArrayLike<string>): number {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return index;
}

function excerpt(line: string, around: number): string {
  const start = Math.max(0, around - EXCERPT_LEAD);
  const end = start + EXCERPT_LENGTH;
  return `${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
}

/** The patterns that would make all of these pairs of values equal, if there are such. */
function volatilePatterns(pairs: (Json | undefined)[][]): string[] | undefined {
  if (pairs.flat().includes(undefined)) return undefined;
  let sides = [0, 1].map((side) => pairs.map((pair) => asText(pair[side] as Json)).join("\n"));
  const needed = VOLATILE.filter((expression) => {
    const [before, after] = sides.map((text) => text.match(expression)?.join("\n"));
    sides = sides.map((text) => text.replace(expression, "\0"));
    return before !== after;
  });
  return sides[0] === sides[1] ? needed.map(({ source }) => source) : undefined;
}
