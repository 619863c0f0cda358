import type { HistoryQuery } from "../../report/html/parts.tsx";
import type { Host } from "../host.ts";
import { HttpError, isHttpError } from "../http-error.ts";
import type { HistoryScope } from "./access.ts";

/**
 * How many whole runs a history page lists, and how many others. They are counted apart, so that a spell of playing one
 * scenario cannot push out the runs that the figures need. Loading each is a call to another object.
 */
const WHOLE_RUNS = 30;
const OTHER_RUNS = 15;

/**
 * A suite's latest runs on one branch, newest first, or nothing if the config has never run. By default the suite is
 * the one that ran last, and so is the branch, unless that was a pull request's run.
 */
export async function loadHistory(host: Host, { project: name, config }: HistoryScope, asked: HistoryQuery) {
  const project = host.project(name);
  const suites = await project.suites(config);
  const suite = asked.suite ?? suites[0];
  if (suite === undefined) return undefined;
  if (!suites.includes(suite)) throw new HttpError(404, "There is no run of that suite.");

  const branches = await project.branches(config, suite);
  const shown =
    asked.branch === undefined
      ? (branches.find(({ base }) => base === null) ?? branches[0])
      : branches.find(({ branch, base }) => (branch ?? "") === asked.branch && base === (asked.base ?? null));
  if (!shown) throw new HttpError(404, "The suite has no run on that branch.");

  const { runs: listed } = await project.branchRuns({ config, suite, ...shown }, WHOLE_RUNS, OTHER_RUNS);
  const runs = await Promise.all(
    listed.map(async (run) => {
      try {
        return [{ run, scenarios: await host.run(run.run_id).historyCells() }];
      } catch (error) {
        // It was deleted after it was listed.
        if (isHttpError(error) && error.status === 404) return [];
        throw error;
      }
    }),
  );
  return { runs: runs.flat(), suites, suite, branches, shown };
}
