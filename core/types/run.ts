import * as z from "zod";
import { entry } from "./transcript.ts";
import { trialError, trialResult } from "./trial.ts";
import { usage } from "./usage.ts";

export const RESULT_FORMAT = 1;

const tally = z.object({ passed: z.number(), failed: z.number(), errored: z.number() });

export const scenarioSummary = z.object({
  name: z.string(),
  file: z.string(),
  line: z.number(),
  description: z.string().optional(),
  tags: z.array(z.string()),
  agent: z.string(),
  status: z.enum(["passed", "failed", "flaky", "errored", "skipped"]),
  skip_reason: z.string().optional(),
  change: z.enum(["new", "same", "regressed", "fixed", "known_failure"]),
  blocking: z.boolean(),
  rule: z
    .enum(["any_failure", "baseline", "floor"])
    .describe("What it was held to: no failure at all, its baseline, or `min_pass_rate`."),
  min_pass_rate: z.number(),
  baseline: tally.nullable().describe("The trials that it was compared with."),
  passed_trials: z.number(),
  failed_trials: z.number(),
  errored_trials: z.number(),
  pass_rate: z.number().nullable().describe("Over the judged trials; null when there are none."),
  pass_rate_interval: z.tuple([z.number(), z.number()]).nullable().describe("Wilson's 95% interval."),
  pass_hat_k: z.array(z.number()).describe("For k = 1, 2, …: the chance that k trials all pass."),
});
export type ScenarioSummary = z.infer<typeof scenarioSummary>;

export const scenarioResult = scenarioSummary.extend({
  answers: z
    .array(z.object({ turn: z.number(), changed: z.boolean() }))
    .optional()
    .describe("For a scripted scenario: its first judged trial against that of the previous run."),
  previous_transcript: z.array(entry).optional().describe("The previous run's, where an answer has changed."),
  baseline_transcript: z
    .array(entry)
    .optional()
    .describe("For a regression: a conversation of the baseline that passed."),
  trials: z.array(trialResult),
});
export type ScenarioResult = z.infer<typeof scenarioResult>;

/** A failed check, listed once however many of a scenario's trials failed it. */
export const failure = z.object({
  scenario: z.string(),
  assertion: z.string(),
  message: z.string(),
  expected: z.string(),
  actual: z.string(),
  file: z.string(),
  line: z.number(),
  turn: z.number().nullable(),
  transcript_url: z.string().nullable(),
});
export type Failure = z.infer<typeof failure>;

const shift = z.object({ baseline: z.number(), here: z.number() }).optional();
const comparison = z.object({
  tokens: shift.describe("The agent's own, per conversation."),
  cost_usd: shift.describe("The agent's own, per conversation."),
  latency_ms: shift.describe("To the end of an answer, per turn."),
});
export type Comparison = z.infer<typeof comparison>;

export const runSummary = z.object({
  format: z.literal(RESULT_FORMAT),
  interrupted: z.boolean().optional().describe("Set on an embedded run whose process died. It can be resumed."),
  run_id: z.string(),
  run_url: z
    .string()
    .nullable()
    .optional()
    .describe("A signed link to the run's page, made anew for each read. Null when embedded."),
  status: z.enum(["queued", "running", "completed", "cancelled"]),
  verdict: z.enum(["passed", "failed", "errored"]).describe("Never `passed` until the run has completed."),
  passed: z.number(),
  failed: z.number(),
  flaky: z.number(),
  errored: z.number(),
  skipped: z.number(),
  blocking: z.number(),
  duration_seconds: z.number(),
  created_at: z.string(),
  project: z.string(),
  config: z.string().describe("The config file, from the repository's root."),
  suite: z.string(),
  agent: z.string(),
  version: z.string().nullable(),
  branch: z.string().nullable(),
  base: z.string().nullable(),
  commit: z.string().nullable(),
  agent_digest: z.string().describe("Of the agent's settings, files and revision, without its secrets."),
  suite_digest: z.string().describe("Of the scenarios that were to be played, with their floors."),
  filtered: z.boolean().describe("Paths, tags or names chose a part of the suite."),
  dirty: z.boolean().describe("The checkout had uncommitted changes."),
  write_baseline: z.boolean().optional().describe("False for a run that does not speak for its branch."),
  baseline: comparison
    .extend({
      name: z.string().describe("A branch or, if it was played live, a version or `git:REF`."),
      live: z.boolean(),
      commit: z.string().nullable(),
      scenarios: z.number().describe("How many scenarios had a baseline there."),
    })
    .nullable(),
  notes: z.array(z.string()),
  regrade_of: z.string().optional().describe("The run whose transcripts this one graded again."),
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
    .describe("What the run was asked to play."),
  seed: z.number(),
  rerun_flags: z.array(z.string()).describe("What `tableread run` needs beside a file and a config to play it alike."),
  usage,
  stopped: z
    .object({
      reason: z.enum(["cancelled", "fail_fast", "fault", "budget"]),
      message: z.string(),
      source: trialError.shape.source.optional(),
      cause: z
        .enum(["fatal_error", "outage", "relay_lost", "key_changed"])
        .optional()
        .catch(undefined)
        .describe("Which kind of `fault` it was. Absent in older results."),
      trials: z.number().optional().describe("For an outage: how many trials in a row got no answer."),
    })
    .nullable()
    .describe("Why the run ended before all of its trials were played."),
});
export type RunSummary = z.infer<typeof runSummary>;
export type Stop = NonNullable<RunSummary["stopped"]>;

export const runResult = runSummary.extend({ failures: z.array(failure), scenarios: z.array(scenarioResult) });
export type RunResult = z.infer<typeof runResult>;

export const progress = z.object({
  run_id: z.string(),
  status: runSummary.shape.status,
  total_trials: z.number(),
  cursor: z.number().describe("How many trials have finished, these included."),
  finished: z.array(
    z.object({
      scenario: z.string(),
      side: z.enum(["here", "baseline"]),
      status: trialResult.shape.status,
      duration_seconds: z.number(),
    }),
  ),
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
