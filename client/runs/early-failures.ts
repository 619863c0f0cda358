import { isOver, type Progress, type RunSummary } from "../../core/types/run.ts";
import type { Secrets } from "../../core/util/secrets.ts";
import type { Api } from "../api.ts";
import type { RunListener } from "../types.ts";

/** More would push the first off the screen, and the run's report has them all. */
const MAX_EARLY_FAILURES = 3;

interface FollowedRun {
  api: Api;
  run: RunSummary;
  /** The names of its scenarios, in order. */
  names: string[];
  secrets: Secrets;
}

/** Returns a progress handler that first fetches each new failure for `onFailure`, and then calls `onProgress`. */
export function withEarlyFailures({ onProgress, onFailure }: RunListener, { api, run, names, secrets }: FollowedRun) {
  if (!onFailure) return onProgress;
  const reported = new Set<string>();
  return async (progress: Progress) => {
    const goesOn = !isOver(progress.status) && progress.cursor < progress.total_trials;
    for (const { scenario: name, side, status } of goesOn ? progress.finished : []) {
      if (side !== "here" || status !== "failed" || reported.has(name) || reported.size >= MAX_EARLY_FAILURES) continue;
      reported.add(name);
      const index = names.indexOf(name);
      // The run must not end because its preview could not be read.
      const scenario = await api.scenario(run.run_id, index).catch(() => undefined);
      if (scenario) onFailure(secrets.redact({ run, scenario, index }));
    }
    onProgress?.(progress);
  };
}
