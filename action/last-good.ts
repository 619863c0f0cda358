import { info } from "@actions/core";
import { listRuns } from "../client/history.ts";
import type { RunResult, RunSummary } from "../core/types/run.ts";
import { connectionOf, type Job } from "./job.ts";

const RUNS_SEARCHED = 300;

/** Where the whole suite last passed on this branch. History does not say which part a filtered run played. */
export async function lastGoodCommit(job: Job, tonight: RunResult): Promise<string | undefined> {
  if (tonight.filtered || !tonight.branch) return undefined;
  const isGood = (run: RunSummary) =>
    run.verdict === "passed" &&
    run.agent === tonight.agent &&
    run.version === tonight.version &&
    run.write_baseline !== false &&
    !(run.filtered || run.dirty || run.base || run.baseline?.live || run.regrade_of);
  try {
    const options = { ...job.place, ...connectionOf(job) };
    const runs = await listRuns(options, { suite: tonight.suite, branch: tonight.branch, limit: RUNS_SEARCHED });
    return runs.find(isGood)?.commit ?? undefined;
  } catch {
    info("The history could not be read for the last good commit.");
    return undefined;
  }
}
