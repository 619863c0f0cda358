import { memoize } from "../../core/util/memoize.ts";
import { foldText } from "../../core/util/text.ts";
import { type Range, readable } from "./direction.ts";

/** A quote matches regardless of case, Unicode form, quotation marks, spacing and Markdown's signs for emphasis. */
const comparable = (text: string) => foldText(text).replace(/[ *_~`|\p{Bidi_Control}]/gu, "");
const comparableLetter = memoize(comparable);

/** Where the judge's quotes are in a `readable` text, in order. Quotes that touch make one range. */
export function quotedRanges(text: string, quotes: string[]): Range[] {
  if (quotes.length === 0) return [];
  const plain = comparable(text);
  const found = quotes
    .map((quote) => comparable(readable(quote)).replace(/^"(.+)"$/, "$1"))
    .filter((quote) => quote !== "" && plain.includes(quote));
  if (found.length === 0) return [];
  // Folding changes lengths, so each folded character remembers the letter that it came from.
  let folded = "";
  const sources: Range[] = [];
  for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*|\p{M}+/gu)) {
    folded += comparableLetter(letter);
    while (sources.length < folded.length) sources.push({ start: index, end: index + letter.length });
  }
  const ranges = found.flatMap((quote) => {
    const at = folded.indexOf(quote);
    const [first, last] = [sources[at], sources[at + quote.length - 1]];
    return first && last ? { start: first.start, end: last.end } : [];
  });
  const merged: Range[] = [];
  for (const range of ranges.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && range.start <= last.end) last.end = Math.max(last.end, range.end);
    else merged.push(range);
  }
  return merged;
}
