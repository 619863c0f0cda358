// What a conversation is compared with. The comparing is left to `comparison/`, because it is slow and a report of a
// large run shows only a few comparisons.
import { isOver, type LastPassing, type RunSummary, type ScenarioResult } from "../../core/types/run.ts";
import type { Entry } from "../../core/types/transcript.ts";
import type { Check, TrialResult } from "../../core/types/trial.ts";
import { dateAndTime } from "../text.ts";
import type { CheckWithCauses } from "./fault-turn.ts";

type Scenario = Omit<ScenarioResult, "trials">;

/** What a comparison needs to know of a failed check. */
export type CheckAtFault = CheckWithCauses & Pick<Check, "message" | "expected">;

export interface ConversationPair {
  passing: Entry[];
  failing: Entry[];
  checks: CheckAtFault[];
}

export interface FailureComparison {
  /** Where the passing conversation came from, or why there is none. It may hold a branch's name. */
  caption: string;
  pair?: ConversationPair;
}

/** A conversation and the previous run's, with the first few turns on which the answer changed. */
export interface Changes {
  before: Entry[];
  after: Entry[];
  turns: number[];
  /** How many more there are. */
  turnsLeftOut: number;
}

/** What a trial's page compares it with. */
export interface TrialComparisons {
  /** For a failed trial. */
  failure?: FailureComparison;
  /** The answers that changed since the previous run. Only a scenario's first judged trial is compared. */
  answers?: Changes;
  /** False for `assertions: none`, where changed answers are all that there is to report. */
  hasAssertions: boolean;
}

/** False for the checks of `assertions: none`, which only require the agent to answer. */
export function hasAssertions(checks: Check[]): boolean {
  return checks.some(({ assertion }) => assertion !== "answers");
}

export function trialComparisons(
  run: RunSummary,
  scenario: Scenario,
  { status, transcript, checks }: TrialResult,
  isFirstJudged: boolean,
): TrialComparisons {
  const failed = checks.filter((check) => check.status === "failed");
  return {
    failure: status === "failed" ? failureComparison(run, scenario, transcript, failed) : undefined,
    answers: isFirstJudged ? answerChanges(scenario, transcript) : undefined,
    hasAssertions: hasAssertions(checks),
  };
}

const NOTHING_TO_COMPARE: Record<NonNullable<Scenario["no_last_passing"]>, string> = {
  never_passed:
    "no pass of this scenario, as it is now written, is on record for a recent branch. A pull request's passes count only for that pull request",
  deleted: "the run in which this scenario last passed is no longer stored",
  too_many_failures: "too many scenarios failed to fetch one for each. Run this one by itself",
};

/** A failed conversation with the passing one that it is compared with. `checks` are those that it failed. */
export function failureComparison(
  run: RunSummary,
  { last_passing, no_last_passing, baseline_transcript }: Scenario,
  failing: Entry[],
  checks: CheckAtFault[],
): FailureComparison {
  const passing = last_passing?.transcript ?? baseline_transcript;
  if (passing) return { caption: `Compared with ${sourceOf(run, last_passing)}.`, pair: { passing, failing, checks } };
  if (!isOver(run.status)) return { caption: "It will be compared with a passing conversation when the run ends." };
  const reason = no_last_passing ? NOTHING_TO_COMPARE[no_last_passing] : "this run kept none";
  return { caption: `There is no passing conversation to compare with: ${reason}.` };
}

/** An older result has only the baseline's conversation, and does not say which run played it. */
function sourceOf(run: RunSummary, passing: LastPassing | undefined): string {
  if (passing?.source === "this_run") return "a trial that passed in this run";
  if (!passing || passing.run_id === run.run_id)
    return `a passing conversation of ${run.baseline?.name ?? "the baseline"}`;
  const { source, run_id, branch, commit, dirty, created_at } = passing;
  const details = [
    commit && `commit ${commit.slice(0, 7)}${dirty ? " with uncommitted changes" : ""}`,
    `run ${run_id.slice(0, 8)}`,
    created_at && `${dateAndTime(created_at)} UTC`,
  ];
  const which = source === "baseline" ? "the baseline's" : "the";
  return `${which} last passing conversation${branch === null ? "" : `, on ${branch}`} (${details.filter(Boolean).join(", ")})`;
}

const MAX_TURNS = 8;

/** It has no turns if the previous run has been deleted. */
export function answerChanges({ answers = [], previous_transcript: before }: Scenario, after?: Entry[]): Changes {
  if (!before || !after) return { before: [], after: [], turns: [], turnsLeftOut: 0 };
  const turns = answers.filter(({ changed }) => changed).map(({ turn }) => turn);
  return { before, after, turns: turns.slice(0, MAX_TURNS), turnsLeftOut: Math.max(0, turns.length - MAX_TURNS) };
}
