import { diffWordsWithSpace } from "diff";
import type { ScenarioResult } from "../core/types/run.ts";
import { type Entry, entriesOf, visibleTexts } from "../core/types/transcript.ts";
import { describeEntry } from "./conversation.ts";

/** Its text is raw: a renderer must escape it. */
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

/** Bounds on the work, in steps and not in time, so that a result always gives the same report. */
const MOST_EDITS = 200;
const MOST_CHARACTERS = 4000;
const LEAD_CHARACTERS = 200;
const MOST_TURNS = 8;
const ROLES = ["caller", "tool", "agent", "state"] as const;

/** What changed, word by word. Long texts are cut around their first difference; unlike ones are replaced whole. */
export function wordDiff(before: string, after: string): DiffPart[] {
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  const isLong = Math.max(before.length, after.length) > MOST_CHARACTERS;
  const start = isLong && before !== after ? Math.max(0, shared - LEAD_CHARACTERS) : 0;
  const [old, now] = [excerpt(before, start), excerpt(after, start)];
  const changes = diffWordsWithSpace(old, now, { maxEditLength: MOST_EDITS }) ?? [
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

function excerpt(text: string, start: number): string {
  const end = start + MOST_CHARACTERS;
  return (start > 0 ? "…" : "") + text.slice(start, end).replace(/\p{Cs}/gu, "") + (text.length > end ? "…" : "");
}

function textOf(transcript: Entry[], turn: number, role: Entry["role"]): string {
  return transcript
    .filter((entry) => entry.turn === turn && entry.role === role)
    .map(describeEntry)
    .join("\n");
}

/** Two conversations from the first turn on which they differ. It has no rows if they never do. */
export function conversationDiff(before: Entry[], after: Entry[], mostTurns = MOST_TURNS): TurnDiffs {
  const turns = [...new Set([...before, ...after].map(({ turn }) => turn))].sort((a, b) => a - b);
  const parting = turns.findIndex((turn) =>
    ROLES.some((role) => textOf(before, turn, role) !== textOf(after, turn, role)),
  );
  return diffTurns(parting < 0 ? [] : turns.slice(parting), mostTurns, (turn) =>
    ROLES.map((role) => ({ turn, role, parts: wordDiff(textOf(before, turn, role), textOf(after, turn, role)) })),
  );
}

/** Each answer that changed since the previous run, after what the caller said. No rows if that run's words are gone. */
export function answerDiff(scenario: ScenarioResult, mostTurns = MOST_TURNS): TurnDiffs {
  const before = scenario.previous_transcript;
  const after = scenario.trials.find(({ status }) => status !== "errored")?.transcript;
  if (!before || !after) return { rows: [], turnsLeftOut: 0 };
  const answer = (transcript: Entry[], turn: number) =>
    entriesOf(transcript, "agent")
      .filter((entry) => entry.turn === turn)
      .flatMap(visibleTexts)
      .join("\n");
  const changed = (scenario.answers ?? []).filter((one) => one.changed).map(({ turn }) => turn);
  return diffTurns(changed, mostTurns, (turn) => [
    { turn, role: "caller", parts: wordDiff(textOf(before, turn, "caller"), textOf(after, turn, "caller")) },
    { turn, role: "agent", parts: wordDiff(answer(before, turn), answer(after, turn)) },
  ]);
}

function diffTurns(turns: number[], most: number, rowsOf: (turn: number) => DiffRow[]): TurnDiffs {
  const rows = turns.slice(0, most).flatMap(rowsOf);
  return { rows: rows.filter(({ parts }) => parts.length > 0), turnsLeftOut: Math.max(0, turns.length - most) };
}
