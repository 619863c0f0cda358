// Compares a failed conversation with a passing one. The page and the text reports both show what this gives.
//
// 1. `align.ts` puts each call and message beside its counterpart.
// 2. `rows.ts` says how each pair differs, and whether that is more than wording or a generated id. `concerns.ts`
//    tells it what the failed checks are about.
// 3. This file picks the turns that the failed checks point at, and folds the others.
import { plural } from "../../text.ts";
import type { Changes, ConversationPair } from "../changes.ts";
import { turnsAtFault } from "../fault-turn.ts";
import { align } from "./align.ts";
import { Concerns } from "./concerns.ts";
import { type Row, rowsOf } from "./rows.ts";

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

const WEIGHTS: Record<Row["weight"], number> = { major: 2, minor: 1, same: 0 };

export function compareConversations({ passing, failing, checks }: ConversationPair): Comparison {
  const rows = rowsOf(align(passing, failing), new Concerns(checks));
  const failedTurns = checks
    .flatMap((check) => [...turnsAtFault(check, failing, passing), ...(check.evidence ?? []).map(({ turn }) => turn)])
    .filter((turn) => rows.some((row) => row.turn === turn));
  const isOnFailedTurn = ({ turn }: Row) => failedTurns.includes(turn);
  // What an agent says follows from its calls, so those come first.
  const major = rows
    .filter(({ weight }) => weight === "major")
    .sort(
      descending(
        isAtFault,
        isOnFailedTurn,
        ({ relevance }) => relevance,
        ({ tool }) => tool !== undefined,
      ),
    );
  const likeliest = major[0] ?? rows.findLast(({ role, weight }) => role !== "caller" && weight === "minor");
  // A check without a turn, such as one on a service's state, says nothing of where the conversation went wrong.
  const isLocated = checks.some(({ turn, evidence }) => turn !== undefined || evidence?.length);
  const opensLikeliest = likeliest && (isAtFault(likeliest) || !isLocated || failedTurns.length === 0);
  const open = new Set(
    [...new Set([...(opensLikeliest ? [likeliest.turn] : []), ...failedTurns])].slice(0, MAX_OPEN_TURNS),
  );
  // A call that moved has a row on both turns, and is one difference.
  const distinct = major.filter(({ movedTo }) => movedTo === undefined);
  return {
    sections: sectionsOf(rows, open),
    differences: distinct.map(differenceOf),
    verdict: major.length > 0 ? undefined : verdictOf(rows),
  };
}

/** Whether a row is a difference that a failed check is about. */
export function isAtFault({ checked, weight, reworded }: Row): boolean {
  return checked && (weight === "major" || reworded);
}

/** Orders rows by the first of these measures in which they differ, the greatest first. */
function descending(...measures: ((row: Row) => number | boolean)[]) {
  return (a: Row, b: Row) => measures.map((measure) => Number(measure(b)) - Number(measure(a))).find(Boolean) ?? 0;
}

const byImportance = descending(
  isAtFault,
  ({ weight }) => WEIGHTS[weight],
  ({ relevance }) => relevance,
);

/** All of the rows if they fit. If not, those that a failed check is about, and then those that differ most. */
export function rowsWithin(rows: Row[], limit: number): Row[] {
  if (rows.length <= limit) return rows;
  const kept = rows.toSorted(byImportance).slice(0, limit);
  const others = new Set(kept.filter((row) => !isAtFault(row)));
  return [...kept.filter(isAtFault), ...rows.filter((row) => others.has(row))];
}

/** The answers that changed since the previous run, each after what the caller said. */
export function compareAnswers({ before, after, turns }: Changes): Row[] {
  const rows = rowsOf(align(before, after), new Concerns([]));
  return rows.filter(({ turn, role }) => turns.includes(turn) && (role === "caller" || role === "agent"));
}

function isUnreached({ unreached }: Row): boolean {
  return unreached === true;
}

function verdictOf(rows: Row[]): string {
  const kinds = minorKinds(rows);
  if (rows.some(isUnreached))
    return `Nothing ${kinds ? `but ${kinds} ` : ""}differs before the failing conversation ends.`;
  if (hasGenerated(rows)) return `It differs only in ${kinds}. Check that the ids and times are meant to change.`;
  if (rows.some(({ moved }) => moved)) return `It differs only in ${kinds}.`;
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
    const differences = some
      .filter(({ weight }) => weight === "major")
      .sort(byImportance)
      .map(differenceOf);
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
  const kinds = minorKinds(rows);
  // What looks generated may be a real change, so it is never called the same.
  const summary = hasGenerated(rows) ? `different only in ${kinds}` : `the same${kinds && `, apart from ${kinds}`}`;
  return rows.some(isUnreached) ? `${summary}, until the failing conversation ends` : summary;
}

function hasGenerated(rows: Row[]): boolean {
  return rows.some(({ generated }) => generated.length > 0);
}

/** Such as "wording and the order of calls". It is empty if nothing differs. */
function minorKinds(rows: Row[]): string {
  return [
    ...(rows.some(({ reworded }) => reworded) ? ["wording"] : []),
    ...(hasGenerated(rows) ? ["ids or times"] : []),
    ...(rows.some(({ moved }) => moved) ? ["the order of calls"] : []),
  ].join(" and ");
}
