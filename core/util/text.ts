import { distance } from "fastest-levenshtein";

/** The form in which texts are compared: without letter case, Unicode form, curly quotes, kinds of hyphen or runs of spaces. */
export function foldText(text: string): string {
  return (
    text
      .normalize("NFKC")
      // By way of upper case, so that ß equals SS. Lowering gives σ another form at the end of a word.
      .toLowerCase()
      .toUpperCase()
      .toLowerCase()
      .replaceAll("ς", "σ")
      .normalize("NFKC")
      .replace(/[‘’‚‛ʼ]/g, "'")
      .replace(/[“”„‟]/g, '"')
      .replace(/[\u2010\u2012]/g, "-")
      .replace(/\s+/g, " ")
      .trim()
  );
}

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  const close = [...candidates]
    .map((candidate) => ({ candidate, edits: distance(typed, candidate.toLowerCase()) }))
    .filter(({ candidate, edits }) => isClose(typed, candidate.toLowerCase(), edits));
  return close.sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

function isClose(a: string, b: string, edits: number): boolean {
  const [shorter, longer] = a.length < b.length ? [a, b] : [b, a];
  const isPart = shorter.length >= 4 && (longer.startsWith(shorter) || longer.endsWith(shorter));
  // Two swapped letters are one slip but two edits.
  const isSwap = edits === 2 && [...a].sort().join("") === [...b].sort().join("");
  return isPart || isSwap || edits <= longer.length * 0.4;
}

/** An accented letter can be stored as one character or two, and nobody can see which. Other values are unchanged. */
export function composed<T>(value: T): T {
  return typeof value === "string" ? (value.normalize() as T) : value;
}
