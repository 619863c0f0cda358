import type { Progress, RunResult, RunSummary } from "../core/types/run.ts";
import { ClientError } from "./client-error.ts";
import { type HistoryOptions, loadRun } from "./history.ts";
import { secretsToSend } from "./local-agents.ts";
import { locateProject } from "./locate.ts";
import type { RunListener, RunOptions } from "./options.ts";
import { playToEnd } from "./play.ts";
import { type PreparedSuite, prepareSuite } from "./prepare.ts";
import { todaysDigests } from "./revision.ts";

export interface RetryOptions
  extends HistoryOptions,
    Pick<RunOptions, "revision" | "maxCost" | "maxTokens" | "idempotencyKey"> {
  /** Every scenario, and not only those that failed or errored. */
  all?: boolean;
}

/** Plays more trials in a run that is over: by default the latest. */
export async function retryRun(options: RetryOptions, id?: string, listener: RunListener = {}): Promise<RunResult> {
  const run = await loadRun(options, id);
  if (run.regrade_of)
    throw new ClientError(`This run is a regrade and plays nothing. Retry the run ${run.regrade_of} instead.`);
  if (run.interrupted)
    throw new ClientError(`The run was interrupted. Finish it with \`tableread resume ${run.run_id}\`, or cancel it.`);
  const prepared = await prepareAgain(run, options);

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

/** A stored run's suite from today's checkout, which must still hold the same agent and scenarios. */
export async function prepareAgain(
  run: RunSummary,
  options: HistoryOptions & Pick<RunOptions, "revision">,
): Promise<PreparedSuite> {
  const prepared = prepareSuite(selectingAs(run, options));
  const today = await todaysDigests(prepared, options);
  if (today.suite_digest !== run.suite_digest)
    throw new ClientError("The scenarios are no longer those of the run. Start a new run, or regrade this one.");
  if (today.agent_digest !== run.agent_digest)
    throw new ClientError(
      "The agent's settings, variables, files or revision are no longer those of the run. Start a new run.",
    );
  return prepared;
}

/** The options that choose today what a stored run chose. Its paths start at the repository's root. */
export function selectingAs(run: RunSummary, options: HistoryOptions): RunOptions {
  const { root, configFile, configPath } = locateProject(options);
  if (configPath !== run.config)
    throw new ClientError(`The run is of ${run.config}, not ${configPath}. Name that file with --config.`);
  return { ...options, ...run.selection, root, cwd: root, config: configFile };
}

function trialsPlayed({ scenarios, baseline }: RunResult): number {
  const live = scenarios.flatMap((scenario) => (baseline?.live ? Object.values(scenario.baseline ?? {}) : []));
  return [...scenarios.map(({ trials }) => trials.length), ...live].reduce((sum, count) => sum + count, 0);
}

function withoutFirst(trials: number, progress: Progress): Progress {
  const cursor = Math.max(0, progress.cursor - trials);
  const finished = progress.finished.slice(Math.max(0, progress.finished.length - cursor));
  return { ...progress, total_trials: progress.total_trials - trials, cursor, finished };
}
