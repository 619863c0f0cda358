import type { Host } from "../host.ts";
import { HttpError, isHttpError } from "../http-error.ts";
import type { HistoryScope } from "./access.ts";

/** Each is a call to another object. */
const RUNS_SHOWN = 30;

/** A suite's latest runs, newest first. By default the suite is the one that ran last. */
export async function historyOf(host: Host, { project: name, config }: HistoryScope, asked?: string) {
  const project = host.project(name);
  const suites = await project.suites(config);
  const suite = asked ?? suites[0];
  if (suite === undefined) throw new HttpError(404, `There is no run of ${config} yet.`);
  if (!suites.includes(suite)) throw new HttpError(404, "There is no run of that suite.");
  const listed = await project.listRuns({ config, suite }, RUNS_SHOWN);
  const runs = await Promise.all(
    listed.runs.map(async (run) => {
      try {
        const { scenarios, latency_ms } = await host.run(run.run_id).overview();
        return [{ run, scenarios, latency_ms }];
      } catch (error) {
        // It was deleted after it was listed.
        if (isHttpError(error) && error.status === 404) return [];
        throw error;
      }
    }),
  );
  return { runs: runs.flat(), suites, suite };
}
