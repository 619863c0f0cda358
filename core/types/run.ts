import * as z from "zod";
import { diagnostic } from "./diagnostic.ts";
import { gradedLogs } from "./graded-logs.ts";
import { affected } from "./reuse.ts";
import { entry } from "./transcript.ts";
import { trialError, trialResult } from "./trial.ts";
import { usage } from "./usage.ts";

export const RESULT_FORMAT = 1;

const counts = z.object({ passed: z.number(), failed: z.number() });
const tally = counts.extend({ errored: z.number() });

const datasetRow = z
  .object({ dataset: z.string(), label: z.string(), file: z.string(), line: z.number() })
  .optional()
  .describe(
    "For a row of a dataset: the name that its rows share (`dataset`), its own `label`, its `file` and `line`.",
  );

/** How a dataset that has a `min_dataset_pass_rate` did as a whole. */
export const datasetSummary = z.object({
  name: z.string().describe("The name that its rows share."),
  status: z
    .enum(["met", "missed", "undecided", "known_failure"])
    .describe(
      "Whether it `met` or `missed` its rate. It is `undecided` if that depends on rows that were not judged, and a `known_failure` if its baseline misses it too.",
    ),
  rows: z.number().describe("How many rows it has."),
  trials: z.number().describe("How many trials of each row count."),
  pass_rate: z.number().describe("The share of those trials that passed."),
  baseline_pass_rate: z.number().optional().describe("The mean pass rate of the rows' baselines, if any row has one."),
  min_pass_rate: z.number().describe("Its `min_dataset_pass_rate`."),
});
export type DatasetSummary = z.infer<typeof datasetSummary>;

export const scenarioSummary = z.object({
  name: z.string().describe("The scenario's name."),
  file: z.string().describe("Its file, relative to the repository's root."),
  line: z.number().describe("The line on which it starts."),
  row: datasetRow,
  log: z
    .object({ format: z.string(), started_at: z.string().optional(), omitted: z.literal(true).optional() })
    .optional()
    .describe(
      "For a recorded conversation: its log's `format`, when it began (`started_at`), and whether its text was `omitted` to save room.",
    ),
  description: z.string().optional().describe("Its `description`."),
  tags: z.array(z.string()).describe("Its tags."),
  critical: z.boolean().optional().describe("Set if it is `critical`."),
  agent: z.string().describe("The name of the agent that it tested."),
  fingerprint: z.string().optional().describe("A digest of all in the scenario that can change how its trials go."),
  status: z
    .enum(["passed", "failed", "flaky", "errored", "skipped", "unchanged"])
    .describe(
      "`passed` or `failed` if all judged trials did, `flaky` if they differ, and `errored` if there are too few. With reuse, `unchanged` if its replay passed.",
    ),
  skip_reason: z.string().optional().describe("Why it was skipped."),
  affected: affected
    .optional()
    .describe(
      "Why its replay did not count: the `kind` (`request`, `check` or `error`), `reason` and `turn`, the line `before` and `after`, and any patterns to `ignore`.",
    ),
  change: z.enum(["new", "same", "regressed", "fixed", "known_failure"]).describe("How it compares with its baseline."),
  blocking: z.boolean().describe("Whether it makes the run fail."),
  blocked_by: z
    .enum(["suite", "nothing_passed", "dataset"])
    .optional()
    .catch(undefined)
    .describe(
      "Set if it blocks because the whole `suite` declined, `nothing_passed` in the run, or its `dataset` missed its rate.",
    ),
  regressed_checks: z
    .array(z.object({ id: z.string(), here: counts, baseline: counts }))
    .optional()
    .describe(
      "For a known failure that got worse: each such check's `id`, and its counts `here` and in the `baseline`.",
    ),
  failing_since: z.string().optional().describe("For a known failure: the commit since which its baseline has failed."),
  rule: z
    .enum(["any_failure", "baseline", "floor"])
    .describe("What it had to meet: no failed trial, its baseline, or `min_pass_rate` (`floor`)."),
  min_pass_rate: z.number().describe("Its `min_pass_rate`."),
  baseline: tally
    .nullable()
    .describe("How many of the baseline's trials `passed`, `failed` and `errored`. Null without a baseline."),
  passed_trials: z.number().describe("How many trials passed."),
  failed_trials: z.number().describe("How many trials failed."),
  errored_trials: z.number().describe("How many trials errored."),
  pass_rate: z
    .number()
    .nullable()
    .describe("Passed trials divided by passed and failed trials. Null if there are none."),
  pass_rate_interval: z
    .tuple([z.number(), z.number()])
    .nullable()
    .describe("Wilson's 95% interval for the pass rate, as `[low, high]`."),
  pass_hat_k: z.array(z.number()).describe("For k = 1, 2, …: the chance that k trials all pass."),
});
export type ScenarioSummary = z.infer<typeof scenarioSummary>;

/** Whether a scenario failed, or is unchanged, and does not block because its baseline fails too. */
export function isExcusedFailure({ change, blocking, status }: ScenarioSummary): boolean {
  return change === "known_failure" && !blocking && ["failed", "flaky", "unchanged"].includes(status);
}

const lastPassing = z.object({
  source: z
    .enum(["baseline", "this_run", "earlier_run"])
    .describe("Whether it is the `baseline`'s, from `this_run`, or from an `earlier_run`."),
  run_id: z.string().describe("The run that played it. That run may have been deleted since."),
  branch: z.string().nullable().describe("That run's branch."),
  commit: z.string().nullable().describe("That run's commit, if it is known."),
  dirty: z.boolean().optional().describe("True if that run's checkout had uncommitted changes."),
  created_at: z.string().optional().describe("When that run started, if it is known."),
  transcript: z.array(entry).optional().describe("The conversation, unless it is in `baseline_transcript`."),
});
export type LastPassing = z.infer<typeof lastPassing>;

export const scenarioResult = scenarioSummary.extend({
  answers: z
    .array(z.object({ turn: z.number(), changed: z.boolean() }))
    .optional()
    .describe("For a scripted scenario: whether the answer on each `turn` has `changed` since the previous run."),
  previous_transcript: z.array(entry).optional().describe("The previous run's transcript, if an answer has changed."),
  baseline_transcript: z
    .array(entry)
    .optional()
    .describe("For a regression: the transcript of a baseline trial that passed."),
  last_passing: lastPassing
    .optional()
    .describe("If a trial failed: the passing conversation that it is compared with, and where that came from."),
  no_last_passing: z
    .enum(["never_passed", "deleted", "too_many_failures"])
    .optional()
    .catch(undefined)
    .describe("If a trial failed and there is no `last_passing`: why not. Absent until the run is over."),
  trials: z
    .array(trialResult)
    .describe("The result of each trial. A top-up that ended like an earlier trial is only counted."),
});
export type ScenarioResult = z.infer<typeof scenarioResult>;

/** A failed check, listed once however many of a scenario's trials failed it. */
export const failure = z.object({
  scenario: z.string().describe("The scenario's name."),
  assertion: z.string().describe("The assertion's name."),
  message: z.string().describe("Why the check failed."),
  expected: z.string().describe("What the check expected."),
  actual: z.string().describe("What happened instead."),
  file: z.string().describe("The assertion's file, relative to the repository's root."),
  line: z.number().describe("The assertion's line."),
  row: datasetRow,
  turn: z.number().nullable().describe("The turn that the failure concerns, if there is one."),
  transcript_url: z
    .string()
    .nullable()
    .describe("A signed link to the page of a trial that failed the check. Null without a Worker."),
});
export type Failure = z.infer<typeof failure>;

const means = z.object({ baseline: z.number(), here: z.number() });
const shift = means
  .extend({
    beyond_noise: z
      .boolean()
      .optional()
      .describe("Whether the change is large, and more than chance explains. Reports show it only then."),
  })
  .optional();
const comparison = z.object({
  tokens: shift.describe("The agent's mean tokens per conversation, in the `baseline` and `here`."),
  cost_usd: shift.describe("The agent's mean cost per conversation, in the `baseline` and `here`."),
  latency_ms: shift.describe("The agent's mean time to finish an answer, in the `baseline` and `here`."),
});
export type Comparison = z.infer<typeof comparison>;

/** One way in which a pull request's tests differ from its base branch's. */
export const testChange = z.object({
  kind: z
    .enum(["removed", "skipped", "edited", "gate"])
    .describe("What happened to a scenario, or `gate` for the gate's settings."),
  scenario: z.string().optional().describe("The scenario's name."),
  file: z.string().optional().describe("Its file. For a removed scenario, that is its file on the base branch."),
  line: z.number().optional().describe("The line on which it starts."),
  weakens: z.boolean().describe("Whether the tests may now catch less."),
  details: z.array(z.string()).describe("What changed, written for people."),
});
export type TestChange = z.infer<typeof testChange>;

const withheldReason = z.enum(["older_commit", "shared_worker", "contradiction", "incident"]);
export type WithheldReason = z.infer<typeof withheldReason>;

export const runSummary = z.object({
  format: z.literal(RESULT_FORMAT).describe("The version of this format."),
  interrupted: z.boolean().optional().describe("True if the run's process died. `tableread resume` finishes it."),
  run_id: z.string().describe("The run's id."),
  run_url: z
    .string()
    .nullable()
    .optional()
    .describe("A link to the run's page, signed afresh for each read. Null without a Worker."),
  status: z.enum(["queued", "running", "completed", "cancelled"]).describe("How far the run has got."),
  verdict: z
    .enum(["passed", "failed", "errored"])
    .describe("The run's outcome. It is never `passed` until the run has completed."),
  passed: z.number().describe("How many scenarios passed every judged trial."),
  failed: z.number().describe("How many scenarios failed every judged trial."),
  flaky: z.number().describe("How many scenarios passed some trials and failed others."),
  errored: z.number().describe("How many scenarios have too few judged trials for a verdict."),
  skipped: z.number().describe("How many scenarios were skipped."),
  unchanged: z.number().optional().describe("With reuse: how many scenarios are unchanged. Absent if none is."),
  blocking: z.number().describe("How many scenarios make the run fail."),
  duration_seconds: z.number().describe("How long the run took."),
  created_at: z.string().describe("When the run started, in ISO 8601."),
  agents_started_at: z
    .string()
    .optional()
    .describe("When the client began to start any local agents, by its own clock. They read their files after this."),
  project: z.string().describe("The project that the run is stored under."),
  config: z.string().describe("The config file, relative to the repository's root."),
  suite: z.string().describe("The suite's name."),
  agent: z.string().describe("The name of the run's agent. A scenario may name another."),
  version: z.string().nullable().describe("The version of the agent, if one was chosen."),
  branch: z.string().nullable().describe("The run's own branch."),
  base: z.string().nullable().describe("For a pull request's run: the branch that it would merge into."),
  commit: z.string().nullable().describe("The commit that was tested."),
  agent_digest: z.string().describe("A digest of the agent's settings, files and revision, without its secrets."),
  suite_digest: z.string().describe("A digest of the scenarios that were to be played, with their minimum pass rates."),
  filtered: z.boolean().describe("Whether paths, tags or names chose only a part of the suite."),
  dirty: z.boolean().describe("Whether the checkout had uncommitted changes."),
  write_baseline: z.boolean().optional().describe("False if the run was kept out of its branch's baseline."),
  baseline_withheld: withheldReason
    .optional()
    .catch(undefined)
    .describe("Why a branch's run wrote no baseline, although it was asked to."),
  baseline: comparison
    .extend({
      name: z.string().describe("A branch or, for a live baseline, a version or `git:REF`."),
      live: z.boolean().describe("Whether the baseline was played during this run."),
      commit: z.string().nullable().describe("The baseline's commit, if it is known."),
      scenarios: z.number().describe("How many scenarios had a baseline."),
      pass_rate: means.optional().describe("The pass rate of those scenarios together, in the `baseline` and `here`."),
      decline: z
        .enum(["proved", "possible"])
        .optional()
        .describe(
          "`proved` if the suite as a whole declined, which blocks, and `possible` if the trials ran out first.",
        ),
    })
    .nullable()
    .describe("What the run was compared with."),
  datasets: z
    .array(datasetSummary)
    .optional()
    .describe("Each dataset that has a `min_dataset_pass_rate`, and that the run played whole."),
  known_failures: z
    .object({ count: z.number(), since: z.string().nullable() })
    .optional()
    .describe("The `count` of failures that the baseline excuses, and the commit `since` which the oldest has failed."),
  test_changes: z
    .object({ total: z.number(), changes: z.array(testChange) })
    .optional()
    .describe(
      "The `total` of changes to the tests, and the first 200 `changes`. Absent if the base's tests are not known.",
    ),
  warnings: z
    .array(diagnostic)
    .optional()
    .describe("Likely mistakes in the files, each with a `file`, `line`, `message` and `hint`."),
  notes: z.array(z.string()).describe("Remarks about the run, written for people."),
  reused: z
    .boolean()
    .optional()
    .describe("True if a record stood in for a scenario's trials or for the judge. Such a run clears no deploy."),
  regrade_of: z.string().optional().describe("For a regrade: the id of the run whose transcripts it graded."),
  graded_logs: gradedLogs.optional().describe("For a run of `tableread grade`: its checks, and how each did."),
  selection: z
    .object({
      paths: z.array(z.string()),
      suite: z.string(),
      agent: z.string(),
      version: z.string(),
      tags: z.array(z.string()),
      names: z.array(z.string()),
      trials: z.number(),
      baseline: z.string(),
    })
    .partial()
    .optional()
    .describe(
      "What the run was asked to play: `paths`, `suite`, `agent`, `version`, `tags`, `names`, `trials` and `baseline`.",
    ),
  seed: z.number().describe("The seed of the run's random choices."),
  rerun_flags: z
    .array(z.string())
    .describe("The flags, besides a file and a config, that make `tableread run` play a scenario the same way."),
  usage: usage.describe("The tokens and cost of the whole run."),
  stopped: z
    .object({
      reason: z.enum(["cancelled", "fail_fast", "fault", "budget"]).describe("What stopped it."),
      message: z.string().describe("The explanation, written for people."),
      source: trialError.shape.source.optional().describe("For a `fault`: what was at fault."),
      cause: z
        .enum(["fatal_error", "outage", "relay_lost", "key_changed"])
        .optional()
        .catch(undefined)
        .describe("For a `fault`: which kind it was. Absent in older results."),
      trials: z.number().optional().describe("For an outage: how many trials in a row got no answer."),
    })
    .nullable()
    .describe("Why the run ended before all of its trials were played. Null if it did not."),
});
export type RunSummary = z.infer<typeof runSummary>;
export type Stop = NonNullable<RunSummary["stopped"]>;

export const runResult = runSummary.extend({
  failures: z.array(failure).describe("Each failed check, listed once per scenario."),
  scenarios: z.array(scenarioResult).describe("The result of each scenario."),
});
export type RunResult = z.infer<typeof runResult>;

export const progress = z.object({
  run_id: z.string().describe("The run's id."),
  status: runSummary.shape.status.describe("How far the run has got."),
  total_trials: z.number().describe("How many trials the run has queued so far. It grows when the gate adds trials."),
  replays: z.number().optional().describe("With reuse: how many of those are replays."),
  cursor: z.number().describe("How many trials have finished, including those in this event."),
  finished: z
    .array(
      z.object({
        scenario: z.string().describe("The scenario's name."),
        dataset: z.string().optional().describe("For a row of a dataset: the name that its rows share."),
        side: z
          .enum(["here", "baseline", "replay"])
          .describe("`baseline` for a trial of a live baseline, `replay` for a replay, and otherwise `here`."),
        status: trialResult.shape.status.describe("The trial's result."),
        duration_seconds: z.number().describe("How long the trial took."),
      }),
    )
    .describe("The trials that have finished since the last event."),
});
export type Progress = z.infer<typeof progress>;

export function isOver(status: RunSummary["status"]): boolean {
  return status === "completed" || status === "cancelled";
}

/** A scenario with many trials goes on over several pages, under the same name. */
export const scenarioPage = z.object({
  failures: z.array(failure),
  scenarios: z.array(scenarioResult),
  next_cursor: z.string().nullable(),
});
export type ScenarioPage = z.infer<typeof scenarioPage>;

export const runPage = runSummary.extend(scenarioPage.shape);
export type RunPage = z.infer<typeof runPage>;

export const runList = z.object({ runs: z.array(runSummary), next_cursor: z.string().nullable() });
export type RunList = z.infer<typeof runList>;
