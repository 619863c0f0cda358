// Compares two texts: which words changed, and whether a number or a code did.
import { diffArrays } from "diff";

/** A run of a text. A renderer must escape it. */
export interface Passage {
  text: string;
  /** Whether the other text lacks it. */
  changed: boolean;
}

export type Sides<T> = [before: T, after: T];

/** The work is limited in steps and not in time, so that a result always gives the same report. */
const MAX_EDITS = 200;
const MAX_CHARACTERS = 4000;
const LEAD_CHARACTERS = 200;

/** Such as -5, -$5 or $-5. A hyphen straight after a word or a figure, as in 9-17, is no sign. */
const NEGATIVE = /(?<![^\s([:=*"'“])(?:[-−]\p{Sc}?|\p{Sc}[-−])\p{N}+(?:[.,:]\p{N}+)*/u;
/** Words stay whole, since a mark inside an Arabic word would break its letters apart. Chinese and Japanese have no spaces. */
const UNSIGNED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\p{N}+(?:[.,:]\p{N}+)+|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+/u;
const WORD = new RegExp(`${NEGATIVE.source}|${UNSIGNED.source}|\\s+|.`, "gsu");
const LONG_PASSAGE = /^(.{60}).{20,}(.{60})$/su;
const LIST_NUMBER = /^[ \t]*\d+[.)] /gm;

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

/**
 * Both texts, with the words that changed marked or, given `only`, just those words.
 * Long texts are cut around their first difference.
 */
export function markWords(texts: Sides<string>, only?: Sides<string[]>): Sides<Passage[]> {
  const [before, after] = texts;
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  const cut = (side: 0 | 1) => {
    const first = only ? positionOf(texts[side], only[side][0] ?? "") : shared;
    const isLong = Math.max(before.length, after.length) > MAX_CHARACTERS && before !== after;
    return wordsOf(slice(texts[side], isLong ? Math.max(0, first - LEAD_CHARACTERS) : 0));
  };
  const words: Sides<string[]> = [cut(0), cut(1)];
  const changes = only ? undefined : diffArrays(...words, { maxEditLength: MAX_EDITS });
  const mark = (side: 0 | 1): Passage[] =>
    changes
      ? changes
          .filter(({ added, removed }) => !(side === 0 ? added : removed))
          .map(({ value, added, removed }) => ({ text: value.join(""), changed: added || removed }))
      : words[side].map((text) => ({ text, changed: only?.[side].includes(text) ?? true }));
  return [joined(mark(0)), joined(mark(1))];
}

/** A text without the middle of its long unchanged passages, so that what changed is not lost in it. */
export function shortened(passages: Passage[]): Passage[] {
  return passages.map(({ text, changed }) => ({
    text: changed ? text : text.replace(LONG_PASSAGE, "$1 … $2"),
    changed,
  }));
}

function slice(text: string, start: number): string {
  const end = start + MAX_CHARACTERS;
  return (start > 0 ? "…" : "") + text.slice(start, end).replace(/\p{Cs}/gu, "") + (text.length > end ? "…" : "");
}

/** Joins neighbours of one kind. A space between two changed words is part of one changed phrase. */
function joined(passages: Passage[]): Passage[] {
  const runs: Passage[] = [];
  for (const [index, { text, changed }] of passages.entries()) {
    const last = runs.at(-1);
    const isInsidePhrase = text === " " && last?.changed && passages[index + 1]?.changed;
    if (last && (last.changed === changed || isInsidePhrase)) last.text += text;
    else runs.push({ text, changed });
  }
  return runs;
}

/**
 * The numbers and codes that each text has and the other lacks, if both have some. One that only one text has is no
 * change, since the other may spell it out or leave it unsaid.
 */
export function changedFigures([before, after]: Sides<string>): Sides<string[]> | undefined {
  const [old, now] = [figuresOf(before), figuresOf(after)];
  const lacking = (own: Map<string, string>, other: Map<string, string>) =>
    [...own].flatMap(([value, written]) => (other.has(value) ? [] : written));
  const figures: Sides<string[]> = [lacking(old, now), lacking(now, old)];
  return figures.every((some) => some.length > 0) ? figures : undefined;
}

/** Each figure as it is written, by its value: 1,200 and 1200.00 are one, and so are -$5 and −5. */
function figuresOf(text: string): Map<string, string> {
  const figures = wordsOf(text.replace(LIST_NUMBER, "")).filter((word) => /\p{N}/u.test(word));
  const plain = (word: string) => word.replace(/[.,:]00$|,(?=\d{3}\b)|\p{Sc}/gu, "").replace("−", "-");
  return new Map(figures.map((word) => [plain(word).toLowerCase(), word]));
}

/** Whether a text has this name or value as a whole word. */
export function mentions(text: string, word: string): boolean {
  return positionOf(text, word) >= 0;
}

/** Where a text first has this as a whole word, or -1. */
function positionOf(text: string, word: string): number {
  const isWordPart = (character = "") => /[\p{L}\p{N}_]/u.test(character);
  if (word === "") return -1;
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1))
    if (!isWordPart(text[at - 1]) && !isWordPart(text[at + word.length])) return at;
  return -1;
}
