// Compares a failed conversation with a passing one. The page and the text reports both show what this gives.
//
// 1. `align.ts` puts each call and message beside its counterpart.
// 2. `rows.ts` says how each pair differs, and whether that is more than wording or a generated id.
// 3. This file picks the turns that the failed checks point at, and folds the others.
import { plural } from "../../text.ts";
import type { Changes, ConversationPair } from "../changes.ts";
import { align } from "./align.ts";
import { type Row, rowsOf } from "./rows.ts";
import { mentions } from "./words.ts";

export interface Comparison {
  /** All the rows, in the order of the failed conversation. */
  sections: Section[];
  /** The major differences, with those that most likely explain the failure first. */
  differences: Difference[];
  /** What to make of it if there are none. It holds no outside text. */
  verdict?: string;
}

/** One turn that a failed check points at, or the turns between two such. */
export interface Section {
  isOpen: boolean;
  /** Such as "Turns 1 to 9". */
  title: string;
  /** Such as "only the wording differs". It holds no outside text. */
  summary: string;
  rows: Row[];
  differences: Difference[];
}

export interface Difference {
  row: Row;
  /** Such as "Turn 2, reserve: count is 20, not 2". */
  text: string;
}

const MAX_OPEN_TURNS = 3;

export function compareConversations({ passing, failing, checks }: ConversationPair): Comparison {
  const checked = checks.flatMap(({ message, expected, actual }) => [message, expected, actual]).join("\n");
  const rows = rowsOf(align(passing, failing), checked);
  const major = rows.filter(({ weight }) => weight === "major");
  const named = new Set(major.filter(({ tool }) => tool !== undefined && mentions(checked, tool)));
  const failedTurns = checks
    .flatMap(({ turn, evidence = [] }) => turn ?? evidence.map((quote) => quote.turn))
    .filter((turn) => rows.some((row) => row.turn === turn));
  // A check that misses a call points at the last turn, and the call belongs where the passing conversation made it.
  const namedTurns = [...named].map(({ turn }) => turn);
  const firstNamed = namedTurns.some((turn) => failedTurns.includes(turn)) ? [] : namedTurns.slice(0, 1);
  const pointed = [...firstNamed, ...failedTurns];
  const fallback =
    major.find(({ tool }) => tool) ?? major[0] ?? rows.findLast(({ role, reworded }) => role === "agent" && reworded);
  const open = new Set([...new Set(pointed.length > 0 ? pointed : [fallback?.turn])].slice(0, MAX_OPEN_TURNS));
  // What an agent says follows from its calls, so those come first.
  const rank = (row: Row) => (named.has(row) ? 0 : 4) + (open.has(row.turn) ? 0 : 2) + (row.tool ? 0 : 1);
  return {
    sections: sectionsOf(rows, open),
    differences: major.toSorted((a, b) => rank(a) - rank(b)).map(differenceOf),
    verdict: major.length > 0 ? undefined : verdictOf(rows),
  };
}

/** The answers that changed since the previous run, each after what the caller said. */
export function compareAnswers({ before, after, turns }: Changes): Row[] {
  const rows = rowsOf(align(before, after), "");
  return rows.filter(({ turn, role }) => turns.includes(turn) && (role === "caller" || role === "agent"));
}

function isUnreached({ unreached }: Row): boolean {
  return unreached === true;
}

function verdictOf(rows: Row[]): string {
  if (rows.some(isUnreached)) return "Nothing but wording differs before the failing conversation ends.";
  return rows.some(({ role, reworded }) => role === "agent" && reworded)
    ? "The calls and the data are the same, so look at what the answers say."
    : "It reads the same as the passing conversation, so the difference is in timing, usage, outside state or grading.";
}

function differenceOf(row: Row): Difference {
  return { row, text: `Turn ${row.turn}, ${row.tool ?? row.role}: ${row.note}` };
}

function sectionsOf(rows: Row[], open: Set<number | undefined>): Section[] {
  const groups: Row[][] = [];
  for (const row of rows) {
    const last = groups.at(-1)?.at(-1);
    const continues = last && (last.turn === row.turn || !(open.has(last.turn) || open.has(row.turn)));
    if (continues) groups.at(-1)?.push(row);
    else groups.push([row]);
  }
  return groups.map((some) => {
    const [first, last] = [some[0]?.turn, some.at(-1)?.turn];
    const differences = some.filter(({ weight }) => weight === "major").map(differenceOf);
    return {
      isOpen: open.has(first),
      title: first === last ? `Turn ${first}` : `Turns ${first} to ${last}`,
      summary: differences.length > 0 ? plural(differences.length, "difference") : minorSummary(some),
      rows: some,
      differences,
    };
  });
}

function minorSummary(rows: Row[]): string {
  if (rows.every(isUnreached)) return "not reached";
  const kinds = [
    ...(rows.some(({ reworded }) => reworded) ? ["wording"] : []),
    ...(rows.some(({ generated }) => generated.length > 0) ? ["ids or times"] : []),
    ...(rows.some(({ moved }) => moved) ? ["the order of calls"] : []),
  ];
  const summary = kinds.length > 0 ? `the same, apart from ${kinds.join(" and ")}` : "the same";
  return rows.some(isUnreached) ? `${summary}, until the failing conversation ends` : summary;
}
