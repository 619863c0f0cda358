// What every report says about a run. The renderers only lay it out and escape it.
//
// To add a field to the reports, put it on the view that it is about, and then show it in the renderers that need it:
//   the run       `SummaryView` in view/summary.ts or, if it takes the scenarios to work out, `ReportView` below
//   a scenario    `ScenarioView` in view/scenario.ts
//   graded logs   `CheckTally` and the wording in view/graded-logs.ts
//   reuse         `AffectedGroup` in view/reuse.ts
//   a dataset     `DatasetView` in view/dataset.ts
//   a failure     `FailedCheck` or `ErrorFinding` in view/findings.ts
//   its cause     `CauseGroup` in view/cause-groups.ts
//   a trial page  `TrialView` in view/trial.ts

import type { Diagnostic } from "../core/types/diagnostic.ts";
import { isOver, type RunResult } from "../core/types/run.ts";
import { plural } from "./text.ts";
import { type Category, categoryTallies, missingBaselineNote } from "./view/category.ts";
import { type CauseGroup, causeGroups, checkGroups, isGrouped } from "./view/cause-groups.ts";
import { type DatasetView, datasetViews, withoutLaterRows } from "./view/dataset.ts";
import { type Decline, suiteDecline } from "./view/decline.ts";
import { type ErrorFinding, type StopView, stopView } from "./view/findings.ts";
import { logNotes } from "./view/graded-logs.ts";
import { groupBy } from "./view/group-by.ts";
import type { Viewpoint } from "./view/rerun.ts";
import { type AffectedGroup, affectedGroups, unchangedNote } from "./view/reuse.ts";
import { type ScenarioView, scenarioView } from "./view/scenario.ts";
import { headline, type SummaryView, summaryView } from "./view/summary.ts";
import { type TestChangeView, testChangeViews } from "./view/test-changes.ts";

/** A run as plain data, worded for people. Any text in it may come from a user, an agent or a model. */
export interface ReportView extends SummaryView {
  /** In the order of the result. */
  scenarios: ScenarioView[];
  byCategory: Partial<Record<Category, ScenarioView[]>>;
  /** The same without the rows of datasets and recorded conversations, for a report that lists scenarios one by one. */
  ungrouped: Partial<Record<Category, ScenarioView[]>>;
  datasets: DatasetView[];
  /** The scenarios with a failed trial: critical ones that block, then regressions, then the others that block, then the rest. */
  failing: ScenarioView[];
  /** The scenarios that block or are not decided, grouped by why. The most serious come first. */
  causes: CauseGroup[];
  /** The failing scenarios that a report may show in full: each cause's example, and then those that do not block. */
  featured: ScenarioView[];
  /** Each error once, with all the scenarios that it hit. Those that keep the run from passing come first. */
  errors: ErrorGroup[];
  /** The scenarios that have no verdict and no error to explain it, because the run ended first. */
  unfinished: ScenarioView[];
  /** The notes of passed trials, each once with the names of the scenarios that it is about. */
  passedTrialNotes: { note: string; names: string[] }[];
  /**
   * A model words every answer anew, so this covers only the scenarios without checks, unless `diff` is set.
   * Absent if none of them has a previous run to compare with.
   */
  answers?: AnswerComparison;
  /** Such as "3 calls played as text" and "2 calls with audio". A run without voice has none. */
  callTallies: string[];
  /** Says so when a pull request's scenarios could not be compared with its base branch. */
  missingBaseline?: string;
  /** Whether the run passed although scenarios are failing, so that it must not look like a plain pass. */
  passedWithFailures: boolean;
  decline?: Decline;
  /** With reuse: what the unchanged scenarios prove, and what affected the others. */
  unchangedNote?: string;
  affected: AffectedGroup[];
  /** Those that weaken the tests come first. */
  testChanges: TestChangeView[];
  warnings: Diagnostic[];
  stop?: StopView;
}

export interface ScenarioError {
  scenario: ScenarioView;
  error: ErrorFinding;
}

/** The same error in one or more scenarios. The first is the example. */
export type ErrorGroup = [ScenarioError, ...ScenarioError[]];

/** How the answers of scripted scenarios compare with the previous run's. */
export interface AnswerComparison {
  /** Such as "2 of 7 answers changed since the previous run". */
  tally: string;
  /** Scenarios without assertions come first, since a change is all that they can report. */
  changed: ScenarioView[];
  same: ScenarioView[];
}

export interface ViewOptions extends Viewpoint {
  /** Whether to compare the answers of scenarios that have checks too. */
  diff?: boolean;
}

const MAX_LOG_ERRORS = 10;

/** Works out what the reports say about a result. The view shares the result's transcripts, and copies none. */
export function reportView(result: RunResult, viewpoint: ViewOptions = {}): ReportView {
  const scenarios = result.scenarios.map((scenario, index) => scenarioView(result, scenario, index, viewpoint));
  const byCategory = Object.groupBy(scenarios, ({ category }) => category);
  const failing = scenarios
    .filter(({ failures }) => failures.length > 0)
    .sort(
      (a, b) =>
        Number(b.critical && b.blocking) - Number(a.critical && a.blocking) ||
        rank(a, a.blocking) - rank(b, b.blocking),
    );
  const datasets = datasetViews(result, scenarios, failing, viewpoint);
  const logs = result.graded_logs;
  const causes = logs ? checkGroups(logs, failing) : causeGroups(failing);
  const errors = errorGroups(scenarios);
  // Each of many thousand logs may be unreadable in its own way.
  const rareErrors = logs ? errors.sort((a, b) => b.length - a.length).splice(MAX_LOG_ERRORS) : [];
  return {
    ...summaryView(result),
    headline: headline(result, result.scenarios),
    ...(logs
      ? { notes: [...logNotes(result, logs, rareErrors.length > 0), ...result.notes] }
      : { tallies: categoryTallies(byCategory) }),
    scenarios,
    byCategory,
    ungrouped: Object.groupBy(
      scenarios.filter(({ row, log }) => !row && !log),
      ({ category }) => category,
    ),
    datasets,
    failing,
    causes,
    featured: [
      ...new Set(causes.map(({ example }) => example.scenario)),
      ...withoutLaterRows(failing, datasets).filter((scenario) => !isGrouped(scenario)),
    ],
    errors,
    unfinished: scenarios.filter(
      ({ status, category, errors }) => status === "errored" && category !== "deciding" && errors.length === 0,
    ),
    passedTrialNotes: passedTrialNotes(scenarios),
    answers: answerComparison(viewpoint.diff ? scenarios : scenarios.filter(({ hasAssertions }) => !hasAssertions)),
    callTallies: callTallies(result),
    missingBaseline: missingBaselineNote(result, viewpoint),
    passedWithFailures:
      result.verdict === "passed" &&
      ((logs && result.failed + result.errored > 0) ||
        (byCategory.known_failure ?? byCategory.non_blocking) !== undefined ||
        result.datasets?.some(({ status }) => status === "known_failure") === true),
    decline: suiteDecline(result),
    unchangedNote: unchangedNote(result),
    affected: affectedGroups(result),
    testChanges: testChangeViews(result),
    warnings: result.warnings ?? [],
    stop: stopView(result),
  };
}

/** How a report marks a run. One that is not over has no verdict yet, however its trials look so far. */
export function outcomeOf({ status, verdict, passedWithFailures }: ReportView) {
  if (!isOver(status)) return "unfinished";
  return passedWithFailures ? "warning" : verdict;
}

/** Orders what keeps the run from passing before what does not, and regressions first within each. */
function rank({ fell }: ScenarioView, failsRun: boolean): number {
  return (failsRun ? 0 : 2) + (fell ? 0 : 1);
}

function errorGroups(scenarios: ScenarioView[]): ErrorGroup[] {
  const order = ({ scenario, error }: ScenarioError) => rank(scenario, error.level === "failure");
  const all = scenarios.flatMap((scenario) => scenario.errors.map((error) => ({ scenario, error })));
  return groupBy(
    all.sort((a, b) => order(a) - order(b)),
    ({ error }) => error.key,
  );
}

function passedTrialNotes(scenarios: ScenarioView[]): ReportView["passedTrialNotes"] {
  const all = scenarios.flatMap(({ name, passedTrialNotes }) => passedTrialNotes.map((note) => ({ note, name })));
  return groupBy(all, ({ note }) => note).map((alike) => ({
    note: alike[0].note,
    names: alike.map(({ name }) => name),
  }));
}

function answerComparison(scenarios: ScenarioView[]): AnswerComparison | undefined {
  const compared = scenarios.flatMap(({ answers }) => answers ?? []);
  if (compared.length === 0) return undefined;
  const all = plural(
    compared.reduce((sum, { count }) => sum + count, 0),
    "answer",
  );
  const changed = compared.reduce((sum, { changedCount }) => sum + changedCount, 0);
  return {
    tally:
      changed > 0 ? `${changed} of ${all} changed since the previous run` : `${all} the same as in the previous run`,
    changed: scenarios
      .filter(({ answers }) => answers?.changedCount)
      .sort((a, b) => Number(a.hasAssertions) - Number(b.hasAssertions)),
    same: scenarios.filter(({ answers }) => answers?.changedCount === 0),
  };
}

function callTallies({ scenarios }: RunResult): string[] {
  const calls = scenarios.flatMap(({ trials }) => trials.filter(({ channel }) => channel === "voice"));
  const audio = calls.filter(({ medium }) => medium === "audio").length;
  const tally = (count: number, how: string) => (count > 0 ? [`${plural(count, "call")} ${how}`] : []);
  return [...tally(calls.length - audio, "played as text"), ...tally(audio, "with audio")];
}
