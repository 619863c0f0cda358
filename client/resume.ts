import { isOver, type RunResult } from "../core/types/run.ts";
import { ClientError } from "./client-error.ts";
import { type HistoryOptions, loadRun } from "./history.ts";
import { secretsToSend } from "./local-agents.ts";
import type { RunListener, RunOptions } from "./options.ts";
import { playToEnd } from "./play.ts";
import { prepareAgain } from "./retry.ts";

export type ResumeOptions = HistoryOptions & Pick<RunOptions, "revision">;

/** Finishes a run whose process died, or attaches to a Worker's: by default the latest. One that is over is returned. */
export async function resumeRun(options: ResumeOptions, id?: string, listener: RunListener = {}): Promise<RunResult> {
  const run = await loadRun(options, id);
  if (isOver(run.status)) return run;
  // The engine would refuse too, but only after a second copy of the agent had been started.
  if (!options.apiUrl && !run.interrupted)
    throw new ClientError(`Another process is playing the run ${run.run_id}. Wait for it, or cancel it.`);
  if (run.regrade_of)
    throw new ClientError(`This run is a regrade. Cancel it, and regrade the run ${run.regrade_of} again.`);
  const prepared = await prepareAgain(run, options);
  const body = {
    files: prepared.files,
    baseline_files: prepared.baselineFiles,
    secrets: secretsToSend(prepared, options),
  };
  return playToEnd(prepared, options, listener, (api, relay_client) =>
    api.resume(run.run_id, { ...body, relay_client }),
  );
}
