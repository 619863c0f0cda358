import type { RunResult } from "../core/types/run.ts";
import { type HistoryOptions, loadRun } from "./history.ts";
import type { RunListener, RunOptions } from "./options.ts";
import { playToEnd } from "./play.ts";
import { prepareSuite } from "./prepare.ts";
import { selectingAs } from "./retry.ts";
import { startBody } from "./run-suite.ts";

export type RegradeOptions = HistoryOptions & Pick<RunOptions, "maxCost" | "maxTokens">;

/** Grades a run's transcripts by today's files, as a new run. By default it takes the latest. */
export async function regradeRun(options: RegradeOptions, id?: string, listener: RunListener = {}): Promise<RunResult> {
  const run = await loadRun(options, id);
  const asked = { ...selectingAs(run, options), baseline: undefined, gradeOnly: true };
  const prepared = prepareSuite(asked);
  const body = { ...(await startBody(prepared, asked)), project: run.project, regrade_of: run.run_id };
  return playToEnd(prepared, options, listener, (api, relay_client) =>
    api.start({ ...body, relay_client }, crypto.randomUUID()),
  );
}
