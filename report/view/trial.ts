import { isNode, isScalar, parseDocument, visit } from "yaml";
import { withTypedFields } from "../../core/types/older-results.ts";
import type { RunSummary, ScenarioResult } from "../../core/types/run.ts";
import type { Check, Ending, TraceStep, TrialResult } from "../../core/types/trial.ts";
import { asList } from "../../core/util/json.ts";
import { memoize } from "../../core/util/memoize.ts";
import { dateAndTime, milliseconds } from "../text.ts";
import { explanation, statistics } from "./category.ts";
import { type TrialComparisons, trialComparisons } from "./changes.ts";
import { causeOf, ERROR_TITLES } from "./findings.ts";
import { type CommandInFolder, trialCommands } from "./rerun.ts";
import { type TurnView, turnViews } from "./turns.ts";
import { usageFacts } from "./usage.ts";

/** Where a trial is in its run. Scenarios and trials are counted from 0, in the order of the result. */
export interface TrialPosition {
  scenario: number;
  trial: number;
  /** Of all the scenario's trials. */
  statuses: TrialResult["status"][];
  /** The first failed trial of the failing scenarios before and after this one, in the order of the run's page. */
  failures?: Partial<Record<"previous" | "next", { scenario: number; trial: number; name: string }>>;
}

/** One trial in full, for its page. It needs no other trial, so a served page loads only this one. */
export interface TrialView {
  runId: string;
  position: TrialPosition;
  scenario: { name: string; description?: string; explanation: string; statistics?: string };
  status: TrialResult["status"];
  isLog: boolean;
  /** Such as "trial 1 of 3", its status, why the conversation ended, and what it took. */
  facts: string[];
  /** Why it has no verdict, with the turn on which that happened if the transcript has it. */
  error?: { title: string; message: string; shownAtTurn?: number };
  notes: string[];
  /** Such as "text" or "voice, as audio". */
  medium: string;
  recording: TrialResult["recording"];
  turns: TurnView[];
  checks: CheckView[];
  trace: TraceStep[];
  comparisons: TrialComparisons;
  rerun: CommandInFolder[];
  conversationId: string;
}

export interface CheckView extends Check {
  /** Its position among the trial's checks, which is how links name it. */
  index: number;
  /** What it asks for, in words. */
  label: string;
  /** The turn that it concerns. Absent if it concerns the whole conversation. */
  shownAtTurn?: number;
}

const ENDINGS: Record<Ending, string> = {
  script: "the script ended",
  caller: "the caller ended it",
  agent: "the agent ended it",
  max_turns: "stopped at max_turns",
  max_tool_steps: "stopped at max_tool_steps",
  no_answer: "the agent gave no answer",
  no_answer_in_time: "the agent did not answer in time",
  agent_fault: "the agent's service failed",
  error: "ended by an error",
  cancelled: "cancelled",
};

export function trialView(
  run: RunSummary,
  scenario: Omit<ScenarioResult, "trials">,
  stored: TrialResult,
  position: TrialPosition,
): TrialView {
  const trial = withTypedFields(stored);
  const { status, error } = trial;
  const { name, row, log } = scenario;
  const description = row
    ? [`Row ${row.file}:${row.line}`, ...asList(scenario.description)].join(" · ")
    : scenario.description;
  const turns = turnViews(trial);
  const isFirstJudged = position.statuses.findIndex((other) => other !== "errored") === position.trial;
  const facts = log
    ? [
        status === "errored" ? "not checked" : status,
        `${log.format} log`,
        ...asList(log.started_at).map((time) => `${dateAndTime(time)} UTC`),
      ]
    : [
        `trial ${position.trial + 1} of ${position.statuses.length}`,
        status,
        ENDINGS[trial.ended_by],
        milliseconds(trial.duration_seconds * 1000),
      ];
  return {
    runId: run.run_id,
    position,
    scenario: { name, description, explanation: explanation(run, scenario), statistics: statistics(scenario) },
    status,
    isLog: log !== undefined,
    facts: [...facts, ...usageFacts(trial.usage)],
    error: error
      ? { title: ERROR_TITLES[causeOf(error)], message: error.message, shownAtTurn: turnShown(error.turn, turns) }
      : undefined,
    notes: trial.typed_notes.map(({ message }) => message),
    medium: mediumOf(trial),
    recording: trial.recording,
    turns,
    checks: trial.checks.map((check, index) => checkView(check, index, turns)),
    trace: trial.trace,
    comparisons: log ? { hasAssertions: true } : trialComparisons(run, scenario, trial, isFirstJudged),
    // An older trial has no seed. Unless its run was cut short, its position gives it.
    rerun: trialCommands(run, scenario, trial.seed ?? run.seed + position.trial),
    conversationId: trial.conversation_id,
  };
}

function mediumOf({ channel, medium }: TrialResult): string {
  if (medium === "audio") return "voice, as audio";
  return channel === "voice" ? "voice, as text" : "text";
}

function checkView(check: Check, index: number, turns: TurnView[]): CheckView {
  // A judged check without a turn of its own goes with the last turn that the judge quoted.
  const concerned = check.turn ?? check.evidence?.at(-1)?.turn;
  return { ...check, index, label: labelOf(check), shownAtTurn: turnShown(concerned, turns) };
}

function turnShown(wanted: number | undefined, turns: TurnView[]): number | undefined {
  return turns.find(({ turn }) => turn === wanted)?.turn;
}

function labelOf(check: Check): string {
  if (check.expected !== undefined) return check.expected;
  const words = check.assertion.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
  const value = writtenValues(check.source).get(check.column);
  return value ? `${words}: ${value}` : `${words}, as line ${check.line} asks`;
}

/**
 * The values on a line as the user wrote them, by the column of their keys. A result holds only a check's first line,
 * which may have other checks on it. Many trials have the same line, and parsing is slow.
 */
const writtenValues = memoize((source) => {
  const document = parseDocument(source);
  const values = new Map<number, string | undefined>();
  visit(document, {
    Pair(_, { key, value: node }) {
      if (!isNode(key) || !key.range || !isNode(node) || !node.range) return;
      const [start, end] = node.range;
      // A value that goes on to the next line does not parse.
      const isWhole = document.errors.every(({ pos }) => pos[0] < start || pos[0] > end);
      if (isWhole) values.set(key.range[0] + 1, isScalar(node) ? node.source : source.slice(start, end));
    },
  });
  return values;
});
