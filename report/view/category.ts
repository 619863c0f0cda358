// Which category a scenario falls into, and the sentences that tell a reader why.
import {
  type DatasetSummary,
  isOver,
  type RunResult,
  type RunSummary,
  type ScenarioSummary,
} from "../../core/types/run.ts";
import { clipBytes, percent, plural } from "../text.ts";
import type { Viewpoint } from "./rerun.ts";
import { affectedCause } from "./reuse.ts";
import { isInProgress } from "./summary.ts";

/** In the order of the run's page: what needs attention comes first. */
export const CATEGORY_ORDER = [
  "regressed",
  "failed",
  "errored",
  // It has trials but no verdict, and the run is live or can be resumed.
  "deciding",
  // The same, in a run that was stopped.
  "undecided",
  "flaky",
  "known_failure",
  "non_blocking",
  "fixed",
  "passed",
  "unchanged",
  // It has no trial, and the run is live.
  "waiting",
  // The same, in a run that was stopped or killed.
  "not_played",
  "skipped",
] as const;

/** Where a report lists a scenario. Only `regressed` and `failed` block. */
export type Category = (typeof CATEGORY_ORDER)[number];

/** In the order of the line of totals. */
const TALLIES: Record<Category, (count: number) => string> = {
  passed: (count) => `${count} passed`,
  unchanged: (count) => `${count} unchanged`,
  regressed: (count) => `${count} regressed`,
  failed: (count) => `${count} failed`,
  fixed: (count) => `${count} fixed`,
  flaky: (count) => `${count} flaky`,
  known_failure: (count) => plural(count, "known failure"),
  non_blocking: (count) => `${count} failed without blocking`,
  errored: (count) => `${count} errored`,
  deciding: (count) => `${count} still deciding`,
  undecided: (count) => `${count} not decided`,
  waiting: (count) => `${count} not played yet`,
  not_played: (count) => `${count} not played`,
  skipped: (count) => `${count} skipped`,
};

const WIDER_RULES = {
  suite: "blocks because the whole suite's pass rate fell",
  nothing_passed: "nothing passed in this run",
  dataset: "too many rows failed",
};

/** Reports quote the chance that this many trials in a row pass. The JSON result has it for other numbers. */
const QUOTED_K = 3;
/** A baseline's name is repeated for every scenario. */
const NAME_BYTES = 60;

/**
 * Whether a scenario is known to block. Until a run is over, `blocking` only says how it looks so far, and more trials
 * can change that, unless no trial may fail.
 */
export function blocks(run: RunSummary, { blocking, rule }: ScenarioSummary): boolean {
  return blocking && (isOver(run.status) || rule === "any_failure");
}

export function categoryOf(run: RunSummary, scenario: ScenarioSummary): Category {
  const { status, change } = scenario;
  if (blocks(run, scenario)) return change === "regressed" ? "regressed" : "failed";
  if (!isOver(run.status) && scenario.failed_trials > 0 && status !== "skipped") return "deciding";
  // A trial that a cancellation cuts off is counted as errored.
  if (status === "errored" && scenario.errored_trials > 0 && run.status === "cancelled") return "undecided";
  // A scenario that is short of trials has the status `errored`, even if none of them had an error.
  if (status === "errored" && scenario.errored_trials === 0) {
    if (judgedTrials(scenario) > 0) return isOver(run.status) ? "undecided" : "deciding";
    return isInProgress(run) ? "waiting" : "not_played";
  }
  if (status === "errored" || status === "skipped") return status;
  if (change === "fixed") return "fixed";
  if (status === "passed") return "passed";
  if (change === "known_failure") return "known_failure";
  if (status === "unchanged") return status;
  return status === "flaky" ? "flaky" : "non_blocking";
}

/** Such as "22 passed" and "1 flaky", for each category that occurs. */
export function categoryTallies(byCategory: Partial<Record<string, unknown[]>>): string[] {
  return Object.entries(TALLIES).flatMap(([category, tally]) => {
    const members = byCategory[category];
    return members ? [tally(members.length)] : [];
  });
}

export function judgedTrials(scenario: Pick<ScenarioSummary, "passed_trials" | "failed_trials">): number {
  return scenario.passed_trials + scenario.failed_trials;
}

/** Such as "Passed 0 of 4 times here, and 30 of 30 on main." */
export function passCount(run: RunSummary, scenario: ScenarioSummary): string {
  const { passed_trials: passed, baseline } = scenario;
  const judged = judgedTrials(scenario);
  const before =
    baseline &&
    baseline.passed + baseline.failed > 0 &&
    `${baseline.passed} of ${baseline.passed + baseline.failed} ${whereBaselineRan(run)}`;
  if (scenario.status === "unchanged")
    return `It is unchanged, so it was only replayed.${before ? ` It passed ${before}.` : ""}`;
  if (judged === 0) return "No trial was judged.";
  const failedOnlyTrial = judged === 1 && passed === 0;
  const onlyTrial = `${failedOnlyTrial ? "Failed" : "Passed"} its only ${scenario.errored_trials > 0 ? "judged " : ""}trial`;
  const here = judged === 1 ? onlyTrial : `Passed ${passed} of ${judged} times`;
  return before ? `${here} here, and ${failedOnlyTrial ? "passed " : ""}${before}.` : `${here}.`;
}

export function whereBaselineRan({ baseline, branch }: RunSummary): string {
  if (!baseline) return "in the baseline";
  const name = clipBytes(baseline.name, NAME_BYTES);
  if (baseline.live) return `with ${name}`;
  return baseline.name === branch ? `in earlier runs on ${name}` : `on ${name}`;
}

/** The pass count, and then what it means for the run's verdict. */
export function explanation(run: RunSummary, scenario: ScenarioSummary): string {
  if (scenario.log) return `It is recorded at ${scenario.file}:${scenario.line}.`;
  const count = passCount(run, scenario);
  const category = categoryOf(run, scenario);
  if (category === "waiting") return "It has not been played yet.";
  if (category === "not_played") return "It was not played.";
  if (category === "undecided") return `${count} The run stopped before it could decide.`;
  if (category === "deciding")
    return `${count} Still deciding: the verdict comes when the run ${run.interrupted ? "is resumed and " : ""}ends.`;
  const meaning =
    judgedTrials(scenario) > 0 &&
    (toleratedReason(run, scenario) ?? widerReason(scenario) ?? meaningOf(category, scenario));
  const cause = scenario.affected?.kind === "request" && `It is affected by ${affectedCause(scenario.affected)}.`;
  return [count, meaning, cause].filter(Boolean).join(" ");
}

/** Whether a row's dataset decides for it. A dataset that is a known failure leaves that to each row. */
function isGatedByDataset({ datasets }: RunSummary, { row, rule }: ScenarioSummary): boolean {
  const decides = ({ name, status }: DatasetSummary) => name === row?.dataset && status !== "known_failure";
  return row !== undefined && rule !== "any_failure" && datasets?.some(decides) === true;
}

function toleratedReason(run: RunSummary, scenario: ScenarioSummary): string | undefined {
  if (scenario.blocking || scenario.status !== "failed" || !isGatedByDataset(run, scenario)) return undefined;
  const subject = scenario.change === "regressed" ? "That is a regression, but it" : "That";
  return `${subject} does not block by itself, because its dataset is gated as a whole.`;
}

/** Why a scenario blocks, where its own pass count does not show it. */
function widerReason({ blocked_by, regressed_checks }: ScenarioSummary): string | undefined {
  if (blocked_by === "suite") return "The suite as a whole declined, and this scenario is among those that fell most.";
  if (blocked_by === "nothing_passed") return "Nothing passed in this run, so the baseline excuses no failure.";
  if (blocked_by === "dataset") return "Too many rows of its dataset failed.";
  if (!regressed_checks) return undefined;
  const share = ({ passed, failed }: { passed: number; failed: number }) => `${passed} of ${passed + failed}`;
  const checks = regressed_checks.map(
    ({ id, here, baseline }) => `${id} passed ${share(here)} times here, and ${share(baseline)} there`,
  );
  return `It was already failing, but ${checks.join("; ")}. That is a regression.`;
}

/** Such as "Failing since a1b2c3d." */
export function failingSince({ failing_since }: ScenarioSummary): string | undefined {
  return failing_since && `Failing since ${failing_since.slice(0, 7)}.`;
}

function meaningOf(category: Category, scenario: ScenarioSummary): string | undefined {
  switch (category) {
    case "regressed":
      return scenario.rule === "baseline" ? "That is a regression." : `That is a regression. ${requirement(scenario)}`;
    case "failed":
      return requirement(scenario);
    case "fixed":
      return "It was a known failure, and is now fixed.";
    case "flaky":
      return "It is flaky, which does not block.";
    case "known_failure":
      return "It is a known failure, which does not block.";
    case "non_blocking":
      return "That does not block.";
    case "errored":
      return "That is too few trials for a verdict.";
    case "undecided":
    case "deciding":
    case "waiting":
    case "not_played":
    case "skipped":
    case "passed":
    case "unchanged":
      return undefined;
  }
}

function requirement({ rule, min_pass_rate }: ScenarioSummary): string {
  if (rule === "any_failure") return "No trial may fail, because the scenario is critical or fail-on-any is set.";
  return rule === "baseline"
    ? "It blocked before the run was retried, and stays blocked."
    : `It has to pass ${percent(min_pass_rate)} of its trials.`;
}

/**
 * In a few words, the rule that a blocking scenario broke.
 * A drop from the baseline speaks for itself, and has none.
 */
export function brokenRule(scenario: ScenarioSummary): string | undefined {
  const { blocking, blocked_by, regressed_checks, change, rule, min_pass_rate } = scenario;
  if (!blocking) return undefined;
  if (blocked_by) return WIDER_RULES[blocked_by];
  if (regressed_checks) return "this check passes in the baseline";
  if (rule === "any_failure") return "no trial may fail";
  if (rule === "baseline") return change === "regressed" ? undefined : "blocked before the retry";
  return `has to pass ${percent(min_pass_rate)} of its trials`;
}

/** The pass rate with its interval, and the chance of several passes in a row. It holds no outside text. One trial is too few to have any. */
export function statistics(scenario: ScenarioSummary): string | undefined {
  const { pass_rate: rate, pass_rate_interval: interval, pass_hat_k: chances } = scenario;
  if (rate === null || interval === null || judgedTrials(scenario) < 2) return undefined;
  const k = Math.min(QUOTED_K, chances.length);
  const range = `${percent(interval[0])} to ${percent(interval[1])}`;
  const inARow = `Chance that ${k} trials in a row pass: ${percent(chances[k - 1] ?? 0)}.`;
  return `Pass rate: ${percent(rate)} (95% confidence interval: ${range}). ${inARow}`;
}

/** Says so when a pull request's scenarios had to reach `min_pass_rate`, for want of a baseline to compare with. */
export function missingBaselineNote(run: RunResult, { lacksCache }: Viewpoint): string | undefined {
  const { base, baseline, scenarios, test_changes } = run;
  if (base === null || baseline?.live) return undefined;
  const uncompared = scenarios.filter(
    (scenario) => scenario.rule === "floor" && judgedTrials(scenario) > 0 && !isGatedByDataset(run, scenario),
  );
  const [rate, ...otherRates] = new Set(uncompared.map(({ min_pass_rate }) => min_pass_rate));
  if (rate === undefined) return undefined;
  const name = clipBytes(base, NAME_BYTES);
  const goal = otherRates.length > 0 ? "reach its minimum pass rate" : `pass ${percent(rate)} of its trials`;
  if (!baseline?.scenarios) {
    const effect = `A failure may be older than this change${test_changes ? "" : ", and changes to the tests cannot be listed"}.`;
    const advice = lacksCache
      ? `The job restored no .tableread folder: none was saved yet, its cache was lost (GitHub deletes one after 7 days without use), or the restore failed. If the job's log shows a failure, run the job again. Otherwise run it on ${name} to record a baseline. A Worker keeps the history without a cache.`
      : test_changes
        ? `These scenarios, their agent or their models are new to ${name}, and get a baseline once it has run them.`
        : `Run the suite on ${name} to record a baseline.`;
    return `There is no baseline on ${name} to compare with, so each scenario had to ${goal}. ${effect} ${advice}`;
  }
  const [subject, each] =
    uncompared.length === 1 ? ["1 scenario has", "it"] : [`${uncompared.length} scenarios have`, "each"];
  return `${subject} too little history on ${name} to compare with, so ${each} had to ${goal}.`;
}
