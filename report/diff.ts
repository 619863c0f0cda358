// Compares the words of two conversations, and lays the result out as lines for the terminal and Markdown.
import { diffWordsWithSpace } from "diff";
import type { Entry } from "../core/types/transcript.ts";
import type { Excerpt } from "./conversation.ts";
import { clipBytes, plural, printable } from "./text.ts";
import type { Changes } from "./view/changes.ts";

/** A run of words that is in one text or in both. A renderer must escape it. */
export interface DiffPart {
  kind: "same" | "removed" | "added";
  text: string;
}

/** All that one party said or did on one turn. */
export interface DiffRow {
  turn: number;
  role: Entry["role"];
  parts: DiffPart[];
}

export interface TurnDiffs {
  rows: DiffRow[];
  /** How many more turns there were to show. */
  turnsLeftOut: number;
}

export interface DiffLine {
  sign: "-" | "+" | " ";
  text: string;
}

/** The work is limited in steps and not in time, so that a result always gives the same report. */
const MAX_EDITS = 200;
const MAX_CHARACTERS = 4000;
const LEAD_CHARACTERS = 200;

const LINE_BYTES = 2000;
/** About how many transcript entries make a turn. */
const ENTRIES_PER_TURN = 4;
const UNCHANGED_MIDDLE = /^(.{60}).{20,}(.{60})$/su;
const SIDES = [
  { sign: "-", kind: "removed", open: "[-", close: "-]" },
  { sign: "+", kind: "added", open: "{+", close: "+}" },
] as const;

/**
 * What changed, word by word.
 * Long texts are cut around their first difference; very different ones are replaced whole.
 */
export function wordDiff(before: string, after: string): DiffPart[] {
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  const isLong = Math.max(before.length, after.length) > MAX_CHARACTERS;
  const start = isLong && before !== after ? Math.max(0, shared - LEAD_CHARACTERS) : 0;
  const [old, now] = [slice(before, start), slice(after, start)];
  const changes = diffWordsWithSpace(old, now, { maxEditLength: MAX_EDITS }) ?? [
    { value: old, removed: true, added: false },
    { value: now, removed: false, added: true },
  ];
  const parts: DiffPart[] = [];
  let [removed, added] = ["", ""];
  const endChange = () => {
    parts.push({ kind: "removed", text: removed }, { kind: "added", text: added });
    [removed, added] = ["", ""];
  };
  for (const [index, change] of changes.entries()) {
    // A space between two changed words is part of one changed phrase.
    const joins = change.value === " " && index > 0 && index < changes.length - 1;
    if (change.added || change.removed || joins) {
      if (!change.added) removed += change.value;
      if (!change.removed) added += change.value;
    } else {
      endChange();
      parts.push({ kind: "same", text: change.value });
    }
  }
  endChange();
  return parts.filter(({ text }) => text !== "");
}

function slice(text: string, start: number): string {
  const end = start + MAX_CHARACTERS;
  return (start > 0 ? "…" : "") + text.slice(start, end).replace(/\p{Cs}/gu, "") + (text.length > end ? "…" : "");
}

/** The word diffs of the first `maxTurns` turns, without the rows on which neither side has anything. */
export function turnDiffs({ turns, turnsLeftOut }: Changes, maxTurns = turns.length): TurnDiffs {
  const shown = turns.slice(0, maxTurns);
  const rows = shown.flatMap(({ turn, rows }) =>
    rows.map(({ role, before, after }) => ({ turn, role, parts: wordDiff(before, after) })),
  );
  return {
    rows: rows.filter(({ parts }) => parts.length > 0),
    turnsLeftOut: turnsLeftOut + turns.length - shown.length,
  };
}

/** Printable lines. A changed message has one for each side, with the changed words marked as git marks them. */
export function diffLines(changes: Changes, excerpt?: Excerpt): DiffLine[] {
  const { rows, turnsLeftOut } = turnDiffs(changes, excerpt && Math.ceil(excerpt.entries / ENTRIES_PER_TURN));
  const width = String(rows.at(-1)?.turn).length;
  const lines = rows.flatMap(({ turn, role, parts }) => {
    const label = `${String(turn).padStart(width)} ${role.padEnd(6)} `;
    return sidesOf(parts).flatMap(({ sign, text }) =>
      clipBytes(printable(text), excerpt?.entryBytes ?? LINE_BYTES)
        .split("\n")
        .map((line, index) => ({ sign, text: (index === 0 ? label : " ".repeat(label.length)) + line })),
    );
  });
  return turnsLeftOut > 0 ? [...lines, { sign: " ", text: `… ${plural(turnsLeftOut, "later turn")} left out` }] : lines;
}

function sidesOf(parts: DiffPart[]): DiffLine[] {
  const brief = (text: string) => text.replace(UNCHANGED_MIDDLE, "$1 … $2");
  if (parts.every(({ kind }) => kind === "same")) return parts.map(({ text }) => ({ sign: " ", text: brief(text) }));
  // Where no word is shared, marks would only repeat the sign.
  const marks = parts.some(({ kind, text }) => kind === "same" && /[\p{L}\p{N}]/u.test(text));
  return SIDES.map(({ sign, kind, open, close }) => ({
    sign,
    text: parts
      .filter((part) => part.kind === "same" || part.kind === kind)
      .map((part) => (part.kind === "same" ? brief(part.text) : marks ? open + part.text + close : part.text))
      .join(""),
  })).filter(({ text }) => text !== "");
}
