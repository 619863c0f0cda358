import type { RunSummary, ScenarioResult } from "../../core/types/run.ts";
import { type Entry, entriesOf, visibleTexts } from "../../core/types/transcript.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { describeEntry } from "../conversation.ts";

/**
 * The turns on which two conversations differ. Comparing their words is left to `report/diff.ts`, because that is
 * slow and a report of a large run shows only a few of them.
 */
export interface Changes {
  turns: { turn: number; rows: ChangedRow[] }[];
  /** How many more turns there were to show. */
  turnsLeftOut: number;
}

/** All that one party said or did on one turn, in each conversation. */
interface ChangedRow {
  role: Entry["role"];
  before: string;
  after: string;
}

/** What a trial's page compares it with. */
export interface TrialComparisons {
  /** For a failed trial: how it differs from a conversation of the baseline that passed. */
  baseline?: Changes;
  /** The answers that changed since the previous run. Only a scenario's first judged trial is compared. */
  answers?: Changes;
}

export function trialComparisons(
  _run: RunSummary,
  scenario: Omit<ScenarioResult, "trials">,
  { status, transcript }: TrialResult,
  isFirstJudged: boolean,
): TrialComparisons {
  const { baseline_transcript: baseline } = scenario;
  return {
    baseline: status === "failed" && baseline ? conversationChanges(baseline, transcript) : undefined,
    answers: isFirstJudged ? answerChanges(scenario, transcript) : undefined,
  };
}

const MAX_TURNS = 8;
const ROLES = ["caller", "tool", "agent", "state"] as const;

/** Two conversations from the first turn on which they differ. It has no turns if they never do. */
export function conversationChanges(before: Entry[], after: Entry[]): Changes {
  const turns = [...new Set([...before, ...after].map(({ turn }) => turn))].sort((a, b) => a - b);
  const rowsOf = (turn: number) =>
    ROLES.map((role) => ({ role, before: textOf(before, turn, role), after: textOf(after, turn, role) }));
  const first = turns.findIndex((turn) => rowsOf(turn).some((row) => row.before !== row.after));
  return changesOn(first < 0 ? [] : turns.slice(first), rowsOf);
}

/** Each answer that changed since the previous run, after what the caller said. Empty if that run has been deleted. */
export function answerChanges(
  { answers = [], previous_transcript: before }: Omit<ScenarioResult, "trials">,
  after: Entry[] | undefined,
): Changes {
  if (!before || !after) return { turns: [], turnsLeftOut: 0 };
  const changed = answers.filter((answer) => answer.changed).map(({ turn }) => turn);
  return changesOn(changed, (turn) => [
    { role: "caller", before: textOf(before, turn, "caller"), after: textOf(after, turn, "caller") },
    { role: "agent", before: answerOn(before, turn), after: answerOn(after, turn) },
  ]);
}

function changesOn(turns: number[], rowsOf: (turn: number) => ChangedRow[]): Changes {
  return {
    turns: turns.slice(0, MAX_TURNS).map((turn) => ({ turn, rows: rowsOf(turn) })),
    turnsLeftOut: Math.max(0, turns.length - MAX_TURNS),
  };
}

function textOf(transcript: Entry[], turn: number, role: Entry["role"]): string {
  return transcript
    .filter((entry) => entry.turn === turn && entry.role === role)
    .map(describeEntry)
    .join("\n");
}

function answerOn(transcript: Entry[], turn: number): string {
  return entriesOf(transcript, "agent")
    .filter((entry) => entry.turn === turn)
    .flatMap(visibleTexts)
    .join("\n");
}
