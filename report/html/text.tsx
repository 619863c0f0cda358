// Text from users, agents and models, as pages show it: in its own direction, and unable to reorder what is around it.
import { html } from "hono/html";
import type { Child } from "hono/jsx";
import { type Direction, directionOf, isolatedParts, type Range, readable } from "./direction.ts";
import { quotedRanges } from "./quotes.ts";

/** A text with its line breaks, and with the judge's `quotes` highlighted. */
export function Text({ of, quotes = [], direction }: { of: string; quotes?: string[]; direction?: Direction }) {
  const text = readable(of);
  const own = directionOf(text);
  const dir = own && (direction ?? own);
  return (
    <span class="text" dir={dir}>
      {laidOut(text, dir, quotedRanges(text, quotes))}
    </span>
  );
}

/** A name or a reason on one line. It is bare text unless some of it runs right to left. */
export function Line({ of }: { of: string }) {
  const text = readable(of)
    .replace(/[\n\t]+/g, " ")
    .trim();
  const dir = directionOf(text);
  return dir ? <bdi dir={dir}>{laidOut(text, dir, [])}</bdi> : html`${text}`;
}

/** A `readable` text as children of an element that runs in `direction`. `marks` are in order, and do not overlap. */
export function laidOut(text: string, direction: Direction | undefined, marks: Range[]): Child {
  if (!direction) return highlighted(text, marks);
  const children: Child[] = [];
  let at = 0;
  for (const part of isolatedParts(text, direction)) {
    const inner = laidOut(text.slice(part.start, part.end), part.direction, within(marks, part));
    children.push(highlighted(text.slice(at, part.start), within(marks, { start: at, end: part.start })));
    children.push(<bdi dir={part.direction}>{inner}</bdi>);
    at = part.end;
  }
  return [...children, highlighted(text.slice(at), within(marks, { start: at, end: text.length }))];
}

/** What lies of `marks` inside a part, counted from the part's start. */
export function within(marks: Range[], part: Range): Range[] {
  return marks
    .filter(({ start, end }) => start < part.end && end > part.start)
    .map(({ start, end }) => ({ start: Math.max(0, start - part.start), end: Math.min(end, part.end) - part.start }));
}

function highlighted(text: string, marks: Range[]): Child {
  if (marks.length === 0) return text;
  return [
    text.slice(0, marks[0]?.start),
    ...marks.flatMap(({ start, end }, at) => [
      <mark>{text.slice(start, end)}</mark>,
      text.slice(end, marks[at + 1]?.start),
    ]),
  ];
}
