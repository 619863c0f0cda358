// What can be done to a stored run from the current checkout: retry it, resume it or grade it again.

import { isOver, type Progress, type RunResult, type RunSummary } from "../../core/types/run.ts";
import { sum } from "../../core/util/sums.ts";
import { secretsToSend } from "../agents/local-agents.ts";
import { locateProject } from "../project/locate.ts";
import { type PreparedSuite, prepareSuite } from "../project/prepare.ts";
import { currentDigests } from "../project/revision.ts";
import type { RunListener, RunOptions } from "../types.ts";
import { ClientError } from "../types.ts";
import { type HistoryOptions, loadPlayedRun } from "./history.ts";
import { playToEnd } from "./play.ts";
import { startBody } from "./start.ts";

export interface RetryOptions
  extends HistoryOptions,
    Pick<RunOptions, "revision" | "maxCost" | "maxTokens" | "idempotencyKey"> {
  /** Every scenario, and not only those that failed or errored. */
  all?: boolean;
}

/** Plays more trials in a finished run, by default the latest. */
export async function retryRun(options: RetryOptions, id?: string, listener: RunListener = {}): Promise<RunResult> {
  const run = await loadPlayedRun(options, id);
  if (run.regrade_of)
    throw new ClientError(`This run is a regrade and plays nothing. Retry the run ${run.regrade_of} instead.`);
  if (run.interrupted)
    throw new ClientError(`The run was interrupted. Finish it with \`tableread resume ${run.run_id}\`, or cancel it.`);
  const prepared = await prepareUnchangedSuite(run, options);

  const body = {
    all: options.all,
    files: prepared.files,
    baseline_files: prepared.baselineFiles,
    secrets: secretsToSend(prepared, options),
    max_cost: options.maxCost,
    max_tokens: options.maxTokens,
  };
  const earlier = trialsPlayed(run);
  const onProgress = (progress: Progress) => listener.onProgress?.(withoutFirst(earlier, progress));
  return playToEnd(prepared, options, { ...listener, onProgress }, (api, relay_client) =>
    api.retry(run.run_id, { ...body, relay_client }, options.idempotencyKey ?? crypto.randomUUID()),
  );
}

function trialsPlayed({ scenarios, baseline }: RunResult): number {
  const live = scenarios.flatMap((scenario) => (baseline?.live ? Object.values(scenario.baseline ?? {}) : []));
  const own = scenarios.map((one) => one.passed_trials + one.failed_trials + one.errored_trials);
  const replays = scenarios.filter(({ status, affected }) => status === "unchanged" || affected);
  return sum([...own, ...live, replays.length]);
}

/** A run's progress without its first `trials` trials, so that a retry counts only its own. */
function withoutFirst(trials: number, progress: Progress): Progress {
  const cursor = Math.max(0, progress.cursor - trials);
  const finished = progress.finished.slice(Math.max(0, progress.finished.length - cursor));
  return { ...progress, total_trials: progress.total_trials - trials, replays: undefined, cursor, finished };
}

export type ResumeOptions = HistoryOptions & Pick<RunOptions, "revision">;

/** Finishes a run whose process died, or attaches to one on a Worker. A finished run is returned as it is. */
export async function resumeRun(options: ResumeOptions, id?: string, listener: RunListener = {}): Promise<RunResult> {
  const run = await loadPlayedRun(options, id);
  if (isOver(run.status)) return run;
  // The engine would reject this too, but only after a second copy of the agent had been started.
  if (!options.apiUrl && !run.interrupted)
    throw new ClientError(`Another process is playing the run ${run.run_id}. Wait for it, or cancel it.`);
  if (run.regrade_of)
    throw new ClientError(`This run is a regrade. Cancel it, and regrade the run ${run.regrade_of} again.`);
  const prepared = await prepareUnchangedSuite(run, options);
  const body = {
    files: prepared.files,
    baseline_files: prepared.baselineFiles,
    secrets: secretsToSend(prepared, options),
  };
  return playToEnd(prepared, options, listener, (api, relay_client) =>
    api.resume(run.run_id, { ...body, relay_client }),
  );
}

export type RegradeOptions = HistoryOptions & Pick<RunOptions, "maxCost" | "maxTokens">;

/** Grades a run's transcripts with the current assertions, as a new run. By default it takes the latest. */
export async function regradeRun(options: RegradeOptions, id?: string, listener: RunListener = {}): Promise<RunResult> {
  const run = await loadPlayedRun(options, id);
  const runOptions = { ...optionsOfRun(run, options), baseline: undefined, gradeOnly: true };
  const prepared = prepareSuite(runOptions);
  const body = { ...(await startBody(prepared, runOptions)), project: run.project, regrade_of: run.run_id };
  return playToEnd(prepared, options, listener, (api, relay_client) =>
    api.start({ ...body, relay_client }, crypto.randomUUID()),
  );
}

/** Compiles a stored run's suite from the current checkout, which must still hold the same agent and scenarios. */
async function prepareUnchangedSuite(
  run: RunSummary,
  options: HistoryOptions & Pick<RunOptions, "revision">,
): Promise<PreparedSuite> {
  const prepared = prepareSuite(optionsOfRun(run, options));
  const current = await currentDigests(prepared, options);
  if (current.suite_digest !== run.suite_digest)
    throw new ClientError("The scenarios are no longer those of the run. Start a new run, or regrade this one.");
  if (current.agent_digest !== run.agent_digest)
    throw new ClientError(
      "The agent's settings, variables, files or revision are no longer those of the run. Start a new run.",
    );
  return prepared;
}

/** The options that select what a stored run selected. `cwd` becomes the repository's root, where its paths start. */
export function optionsOfRun(run: RunSummary, options: HistoryOptions): RunOptions {
  const { root, configFile, configPath } = locateProject(options);
  if (configPath !== run.config)
    throw new ClientError(`The run used the config ${run.config}, not ${configPath}. Name that file with --config.`);
  return { ...options, ...run.selection, root, cwd: root, config: configFile };
}
