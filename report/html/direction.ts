// Right-to-left text: which way a text runs, which of its parts run their own way, and which controls it may keep.
import { printable } from "../text.ts";

export type Direction = "ltr" | "rtl";

/** A part of a text, by UTF-16 offsets. `end` is the first that is left out. */
export interface Range {
  start: number;
  end: number;
}

/** The blocks of the right-to-left scripts, and the right-to-left mark. */
const RIGHT_TO_LEFT = /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** Tabs, and an isolate or embedding that closes on its line. None of these reorders outside text. */
const HARMLESS =
  /(\t+|[\u2066-\u2068][^\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]*\u2069|[\u202a\u202b][^\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]*\u202c)/u;

const CODE_OR_ADDRESS = /[\d@/]|^[^\p{Ll}\p{Lo}]+$/u;

/** A code such as 12-AB, whose halves would change places among right-to-left words. */
const CODE_FROM_DIGIT = /(?<![\w./-]|[a-z] )\d+(?:[./-]\d+)*[./_-][a-z][a-z\d]*(?:[./_-][a-z\d]+)*/gi;

/** A phone number, a card number or a date: seven digits or more, in groups that would change places too. */
const DIGIT_GROUPS = /(?<![\w./-]|[a-z] )\+?\(?\d(?:[ ()-]{0,2}\d){6,}(?![\w-])/gi;

const LEFT_TO_RIGHT_PART = new RegExp(`${CODE_FROM_DIGIT.source}|${DIGIT_GROUPS.source}`, "gi");

/** A price as `Intl` writes it for Arabic or Hebrew: from its mark to the next ordinary space, without punctuation. */
const MARKED_PRICE = /\u200f[^ "]{0,40}[^ ".,:;!?)]/g;

/** Like `printable`, but keeps what right-to-left text needs. Overrides and unclosed controls are still spelled out. */
export function readable(text: string): string {
  if (!HARMLESS.test(text)) return printable(text);
  return text
    .split(HARMLESS)
    .map((part, at) => (at % 2 === 1 ? part : printable(part)))
    .join("");
}

/**
 * The direction of most of a text's words, or undefined if nothing in it runs right to left. A browser goes by the
 * first letter, which is wrong for Arabic that opens with a booking code. Codes, addresses and quotations do not count.
 */
export function directionOf(text: string): Direction | undefined {
  if (!RIGHT_TO_LEFT.test(text)) return undefined;
  const quoted = quotations(text);
  const starts = [0, ...quoted.flatMap(({ start, end }) => [start, end])];
  const unquoted = starts.map((start, at) => (at % 2 === 0 ? text.slice(start, starts[at + 1]) : "")).join(" ");
  // With no words of its own, it is either JSON, or a price whose only sign of direction is a mark.
  return majority(unquoted) ?? (quoted.length > 0 ? "ltr" : "rtl");
}

/** The share of right-to-left words that is enough. Such text borrows Latin names far more often than the reverse. */
const ENOUGH = 0.4;

function majority(text: string): Direction | undefined {
  const words = text.split(/[\s\p{Bidi_Control}]+/u).filter((word) => /\p{L}/u.test(word));
  const rightToLeft = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  const others = words.filter((word) => !RIGHT_TO_LEFT.test(word) && !CODE_OR_ADDRESS.test(word)).length;
  if (rightToLeft + others === 0) return undefined;
  return rightToLeft / (rightToLeft + others) >= ENOUGH ? "rtl" : "ltr";
}

/** The direction of one part of a text that has both. A part with no letters, such as a number, goes with the `whole`. */
export function directionWithin(part: string, whole: Direction): Direction {
  return directionOf(part) ?? majority(part) ?? whole;
}

/** What is between each pair of double quotes: a quotation in one of our messages, or a string in JSON. */
function quotations(text: string): Range[] {
  const found: Range[] = [];
  let start: number | undefined;
  // Hebrew writes abbreviations with a double quote between two letters, which is skipped like an escaped one.
  for (const { 0: sign, index } of text.matchAll(/\\.|[\u05d0-\u05ea]"(?=[\u05d0-\u05ea])|["\n]/g)) {
    if (sign === "\n") start = undefined;
    if (sign !== '"') continue;
    if (start !== undefined) found.push({ start, end: index });
    start = start === undefined ? index + 1 : undefined;
  }
  return found;
}

/** The parts of a text that must be laid out apart from it, in order: its lines, or a line's quotations, codes or prices. */
export function isolatedParts(text: string, direction: Direction): (Range & { direction: Direction })[] {
  const matches = (pattern: RegExp) =>
    [...text.matchAll(pattern)].map(({ 0: found, index }) => ({ start: index, end: index + found.length }));
  const sliceOf = ({ start, end }: Range) => text.slice(start, end);
  if (text.includes("\n")) {
    return matches(/[^\n]+/g)
      .filter((line) => direction === "rtl" || RIGHT_TO_LEFT.test(sliceOf(line)))
      .map((line) => ({ ...line, direction: directionWithin(sliceOf(line), direction) }));
  }
  // An isolate of ours that cut through one of the text's own would leave that one unclosed.
  if (/[\u202a-\u202c\u2066-\u2069]/.test(text)) return [];
  if (direction === "rtl") return matches(LEFT_TO_RIGHT_PART).map((code) => ({ ...code, direction: "ltr" }));
  const quoted = quotations(text).flatMap((quotation) => {
    const own = directionOf(sliceOf(quotation));
    return own ? { ...quotation, direction: own } : [];
  });
  return quoted.length > 0 ? quoted : matches(MARKED_PRICE).map((price) => ({ ...price, direction: "rtl" }));
}
