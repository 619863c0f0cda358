// A comparison as lines of text, for the terminal and Markdown. `view/comparison/` does the comparing.
import type { Entry } from "../core/types/transcript.ts";
import { describeEntry, type Excerpt } from "./conversation.ts";
import { clipBytes, oneLine, plural, printable } from "./text.ts";
import type { Changes, ConversationPair } from "./view/changes.ts";
import { compareAnswers, compareConversations, isAtFault, rowsWithin, type Section } from "./view/comparison/index.ts";
import { briefValues, fieldName, outlineOf, type Row, textOf } from "./view/comparison/rows.ts";
import { markWords, type Sides, shortened } from "./view/comparison/words.ts";

/** A printable line. `side` is only for its colour, since the text names the side. */
export interface ComparisonLine {
  side: "passing" | "failing" | "neither";
  text: string;
}

/** A line before it is aligned. It starts with a turn and a speaker, or with the name of a side. */
interface Line {
  side?: ComparisonLine["side"];
  turn?: number;
  label: string;
  text: string;
}

type SideLabels = Sides<Pick<Line, "side" | "label">>;
const FAILURE_SIDES: SideLabels = [
  { side: "passing", label: "passing" },
  { side: "failing", label: "failing" },
];
const ANSWER_SIDES: SideLabels = [{ label: "before" }, { label: "now" }];

const DEFAULT_EXCERPT: Excerpt = { entries: 30, entryBytes: 2000 };
const VALUE_BYTES = 100;
const MAX_FIELDS = 5;
const MAX_DIFFERENCES_ELSEWHERE = 3;
/** About how many transcript entries make a turn. */
const ENTRIES_PER_TURN = 4;
/** More than this on one turn would bury what failed. */
const MAX_ROWS_IN_TURN = 8;

/** The turns that failed, with a line for each call and message, and then what differs on the other turns. */
export function comparisonLines(pair: ConversationPair, excerpt = DEFAULT_EXCERPT): ComparisonLine[] {
  const { sections, verdict } = compareConversations(pair);
  const { open = [], folded = [] } = Object.groupBy(sections, ({ isOpen }) => (isOpen ? "open" : "folded"));
  const rows = open.flatMap((section) => section.rows);
  const ofEachTurn = open.flatMap((turn) =>
    rowsWithin(turn.rows, Math.max(MAX_ROWS_IN_TURN, turn.rows.filter(isAtFault).length)),
  );
  const kept = rowsWithin(ofEachTurn, excerpt.entries);
  const isExplained = rows.some(isAtFault);
  const lines = kept.flatMap((row) =>
    // Other words are worth two more lines only if nothing else on these turns explains the failure.
    isExplained && row.role === "agent" && row.weight === "minor" && !row.checked
      ? [{ turn: row.turn, label: row.role, text: `(${row.note})` }]
      : rowLines(row, FAILURE_SIDES),
  );
  return laidOut(lines, excerpt, [
    ...(rows.length > kept.length ? [`… ${rows.length - kept.length} more left out`] : []),
    // If nothing differs at all, the verdict says so.
    ...(open.length > 0 ? folded.flatMap(foldedNotes) : []),
    ...(verdict ? [verdict] : []),
  ]);
}

/** Each answer that changed since the previous run, under what the caller said. */
export function answerLines(changes: Changes, excerpt = DEFAULT_EXCERPT): ComparisonLine[] {
  const turns = changes.turns.slice(0, Math.ceil(excerpt.entries / ENTRIES_PER_TURN));
  const leftOut = changes.turnsLeftOut + changes.turns.length - turns.length;
  const lines = compareAnswers({ ...changes, turns }).flatMap((row) => rowLines(row, ANSWER_SIDES));
  return laidOut(lines, excerpt, leftOut > 0 ? [`… ${plural(leftOut, "later turn")} left out`] : []);
}

function foldedNotes({ title, summary, differences }: Section): string[] {
  if (differences.length === 0) return [`${title}: ${summary}.`];
  const more = differences.length - MAX_DIFFERENCES_ELSEWHERE;
  return [
    ...differences.slice(0, MAX_DIFFERENCES_ELSEWHERE).map(({ text }) => text),
    ...(more > 0 ? [`${title}: ${plural(more, "more difference")}.`] : []),
  ];
}

function rowLines(row: Row, labels: SideLabels): Line[] {
  const { turn, role, tool, before, after, weight, note } = row;
  const head = (text: string): Line => ({ turn, label: role, text });
  if (tool !== undefined && weight === "minor" && row.generated.length > 0) return [head(`${tool}: ${note}`)];
  if (after?.role === "tool" && weight !== "major") return [head(`${outlineOf(after, VALUE_BYTES / 2)} (${note})`)];
  // How a simulated caller put it is of no interest, unless a figure changed.
  if (after && (weight === "same" || (weight === "minor" && role === "caller"))) return [head(describeEntry(after))];
  const texts = sideTexts(row);
  return [
    head(tool === undefined ? note : `${tool}: ${note}`),
    ...(before ? [{ ...labels[0], text: texts[0] }] : []),
    ...(after ? [{ ...labels[1], text: texts[1] }] : []),
  ];
}

/** A call with its own result, or a message's words. Under that go the changed fields that it does not show. */
function sideTexts({ role, before, after, checked, fields, figures }: Row): Sides<string> {
  const whole = (entry?: Entry) =>
    entry?.role === "tool" ? outlineOf(entry, VALUE_BYTES) : entry && describeEntry(entry);
  const outlines: Sides<string> = [whole(before) ?? "", whole(after) ?? ""];
  if (!before || !after || (role === "tool" && !outlines.join().includes("…"))) return outlines;
  const words = markWords([textOf(before), textOf(after)], checked ? undefined : figures).map((passages) =>
    shortened(passages)
      .map(({ text }) => text)
      .join(""),
  );
  const side = (index: 0 | 1) => {
    const values = fields
      .slice(0, MAX_FIELDS)
      .map((change) => `${fieldName(change)}: ${briefValues(change, VALUE_BYTES)[index] || "(absent)"}`);
    const more = fields.length > MAX_FIELDS && `… ${plural(fields.length - MAX_FIELDS, "more field")}`;
    return [words[index], ...values, more].filter(Boolean).join("\n") || outlines[index];
  };
  return [side(0), side(1)];
}

function laidOut(lines: Line[], { entryBytes }: Excerpt, notes: string[]): ComparisonLine[] {
  const width = Math.max(0, ...lines.map(({ turn = 0 }) => String(turn).length));
  const aligned = lines.flatMap(({ side = "neither", turn = "", label, text }) => {
    const start = `${String(turn).padStart(width)} ${label.padEnd("passing".length)} `;
    return clipBytes(printable(text), entryBytes)
      .split("\n")
      .map((line, index) => ({ side, text: (index === 0 ? start : " ".repeat(start.length)) + line }));
  });
  return [
    ...aligned,
    ...notes.map((note) => ({ side: "neither" as const, text: clipBytes(oneLine(note), entryBytes) })),
  ];
}
