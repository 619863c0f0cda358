import { foldText } from "../../../core/util/text.ts";
import { printable } from "../../text.ts";

const WEB_ADDRESS = /^https?:\/\/[^\s\p{C}]+$/iu;
const ONE_LINE_CHARACTERS = 100;

/** Any JSON value, as text. A web address is a link that shows where it goes, and nothing is loaded from it. */
export function Value({ of, quotes }: { of: unknown; quotes: string[] }) {
  if (typeof of === "string") {
    const text = <Quoted text={of} quotes={quotes} />;
    return WEB_ADDRESS.test(of) ? (
      <a href={of} rel="noopener noreferrer nofollow">
        {text}
      </a>
    ) : (
      text
    );
  }
  const brief = JSON.stringify(of);
  return (
    <code>
      <Quoted text={brief.length > ONE_LINE_CHARACTERS ? JSON.stringify(of, null, 2) : brief} quotes={quotes} />
    </code>
  );
}

/** A text with the judge's quotes highlighted. */
export function Quoted({ text, quotes }: { text: string; quotes: string[] }) {
  return (
    <span class="text">
      {passages(text, quotes).map(({ words, marked }) => (marked ? <mark>{printable(words)}</mark> : printable(words)))}
    </span>
  );
}

/** A quote matches regardless of case, Unicode form, quotation marks and spacing. */
const comparable = (text: string) => foldText(text).replaceAll(" ", "");

function passages(text: string, quotes: string[]): { words: string; marked: boolean }[] {
  const found = quotes
    .map((quote) => comparable(quote).replace(/^"(.+)"$/, "$1"))
    .filter((quote) => quote !== "" && comparable(text).includes(quote));
  if (found.length === 0) return [{ words: text, marked: false }];
  const letters = text.match(/\P{M}\p{M}*|\p{M}+/gu) ?? [];
  const folded = letters.map(comparable);
  const letterAt = folded.flatMap((letter, at) => new Array<number>(letter.length).fill(at));
  const whole = folded.join("");
  const marked = letters.map(() => false);
  for (const wanted of found) {
    const start = whole.indexOf(wanted);
    if (start >= 0) marked.fill(true, letterAt[start], (letterAt[start + wanted.length - 1] ?? 0) + 1);
  }
  const runs: { words: string; marked: boolean }[] = [];
  for (const [at, letter] of letters.entries()) {
    const last = runs.at(-1);
    if (last && last.marked === marked[at]) last.words += letter;
    else runs.push({ words: letter, marked: marked[at] === true });
  }
  return runs;
}
