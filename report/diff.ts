// Compares the words of two conversations, and lays the result out as lines for the terminal and Markdown.
import { diffWordsWithSpace } from "diff";
import type { Entry } from "../core/types/transcript.ts";
import { describeEntry, type Excerpt } from "./conversation.ts";
import { clipBytes, oneLine, plural, printable } from "./text.ts";
import type { Changes, ConversationPair } from "./view/changes.ts";
import { compareConversations, type Section } from "./view/comparison/index.ts";
import { briefValues, fieldName, type Row, textOf } from "./view/comparison/rows.ts";
import { markWords, type Passage, type Sides } from "./view/comparison/words.ts";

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

/** A printable line. `side` is only for its colour, since the text names the side. */
export interface ComparisonLine {
  side: "passing" | "failing" | "neither";
  text: string;
}

/** A line before it is aligned: its turn and speaker or else its side's name, and what follows them. */
interface Line {
  side?: ComparisonLine["side"];
  turn?: number;
  label: string;
  text: string;
}

const DEFAULT_EXCERPT: Excerpt = { entries: 30, entryBytes: 2000 };
/** A call that is the same on both sides is only there to be recognised. */
const CALL_BYTES = 120;
const MAX_FIELDS = 5;
const MAX_DIFFERENCES_ELSEWHERE = 3;
const LONG_UNCHANGED = /^(.{60}).{20,}(.{60})$/su;

/** The turns that failed, with a line for each call and message, and then what differs on the other turns. */
export function comparisonLines(pair: ConversationPair, excerpt = DEFAULT_EXCERPT): ComparisonLine[] {
  const { sections, verdict } = compareConversations(pair);
  const { open = [], folded = [] } = Object.groupBy(sections, ({ isOpen }) => (isOpen ? "open" : "folded"));
  const rows = open.flatMap((section) => section.rows);
  // If there is no room for all, the calls and messages that are the same go first.
  const kept = new Set(rows.toSorted((a, b) => RANKS[a.weight] - RANKS[b.weight]).slice(0, excerpt.entries));
  const notes = [
    ...(rows.length > kept.size ? [`… ${rows.length - kept.size} more left out`] : []),
    ...folded.flatMap(foldedNotes),
    ...(verdict ? [verdict] : []),
  ];
  return [
    ...aligned(rows.filter((row) => kept.has(row)).flatMap(rowLines), excerpt),
    ...notes.map((note) => plainLine(note, excerpt)),
  ];
}

const RANKS: Record<Row["weight"], number> = { major: 0, minor: 1, same: 2 };

/** The difference that most likely explains a failure, in one line. It is not escaped. */
export function mainDifference(pair: ConversationPair): string | undefined {
  return compareConversations(pair).differences[0]?.text;
}

function foldedNotes({ title, summary, differences }: Section): string[] {
  if (differences.length === 0) return [`${title}: ${summary}.`];
  const more = differences.length - MAX_DIFFERENCES_ELSEWHERE;
  return [
    ...differences.slice(0, MAX_DIFFERENCES_ELSEWHERE).map(({ text }) => text),
    ...(more > 0 ? [`${title}: ${plural(more, "more difference")}.`] : []),
  ];
}

function plainLine(text: string, { entryBytes }: Excerpt): ComparisonLine {
  return { side: "neither", text: clipBytes(oneLine(text), entryBytes) };
}

function rowLines(row: Row): Line[] {
  const { turn, role, tool, before, after, weight, note, fields } = row;
  const head = (text: string): Line => ({ turn, label: role, text });
  const entry = (after ?? before) as Entry;
  if (weight !== "major" && entry.role === "tool")
    return [head(`${clipBytes(describeEntry({ ...entry, result: undefined }), CALL_BYTES)}: ${note}`)];
  // How a simulated caller put it is of no interest unless a figure changed.
  if (weight === "same" || (weight === "minor" && role === "caller" && after)) return [head(describeEntry(entry))];
  const texts = sideTexts(row);
  const sides = (["passing", "failing"] as const).flatMap((side, index) =>
    (index === 0 ? before : after) ? [{ side, label: side, text: texts[index] as string }] : [],
  );
  const more =
    fields.length > MAX_FIELDS ? [{ label: "", text: `… ${plural(fields.length - MAX_FIELDS, "more field")}` }] : [];
  return [head(tool === undefined ? note : `${tool}: ${note}`), ...sides, ...more];
}

/** A short call is shown whole, with its own result. Of a long one, and of cards and state, the fields that differ. */
function sideTexts(row: Row): Sides<string> {
  const { before, after, fields, figures } = row;
  const whole = [before, after].map((entry) => (entry ? describeEntry(entry) : "")) as Sides<string>;
  const isShortCall = row.role === "tool" && whole.every((text) => text.length <= 2 * CALL_BYTES);
  if (!before || !after || isShortCall) return whole;
  const words = markWords([textOf(before), textOf(after)], figures).map(shortened);
  const side = (index: 0 | 1) => {
    const values = fields
      .slice(0, MAX_FIELDS)
      .map((change) => `${fieldName(change)}: ${briefValues(change, CALL_BYTES)[index] || "(none)"}`);
    return [words[index], ...values].filter(Boolean).join("\n") || clipBytes(whole[index], CALL_BYTES);
  };
  return [side(0), side(1)];
}

/** A text without the middle of its long unchanged passages, so that a line that is cut still shows the change. */
function shortened(passages: Passage[]): string {
  return passages.map(({ text, changed }) => (changed ? text : text.replace(LONG_UNCHANGED, "$1 … $2"))).join("");
}

/** Each answer that changed since the previous run, under what the caller said. */
export function answerLines({ turns, turnsLeftOut }: Changes, excerpt = DEFAULT_EXCERPT): ComparisonLine[] {
  const shown = turns.slice(0, Math.ceil(excerpt.entries / ENTRIES_PER_TURN));
  const lines = shown.flatMap(({ turn, rows }) =>
    rows.flatMap(({ role, before, after }): Line[] => {
      if (role === "caller") return after || before ? [{ turn, label: role, text: after || before }] : [];
      const [old, now] = markWords([before, after]).map((side) => shortened(side) || "(no answer)") as Sides<string>;
      return [
        { turn, label: "before", text: old },
        { turn, label: "now", text: now },
      ];
    }),
  );
  const leftOut = turnsLeftOut + turns.length - shown.length;
  return [
    ...aligned(lines, excerpt),
    ...(leftOut > 0 ? [plainLine(`… ${plural(leftOut, "later turn")} left out`, excerpt)] : []),
  ];
}

function aligned(lines: Line[], { entryBytes }: Excerpt): ComparisonLine[] {
  const width = Math.max(0, ...lines.map(({ turn = 0 }) => String(turn).length));
  return lines.flatMap(({ side = "neither", turn = "", label, text }) => {
    const start = `${String(turn).padStart(width)} ${label.padEnd("passing".length)} `;
    return clipBytes(printable(text), entryBytes)
      .split("\n")
      .map((line, index) => ({ side, text: (index === 0 ? start : " ".repeat(start.length)) + line }));
  });
}
