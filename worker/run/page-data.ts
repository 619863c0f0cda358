// What the HTML pages read from a run, beside its summary.
import type { RunSummary, ScenarioResult, ScenarioSummary } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { adjacentFailures } from "../../report/view/failure-order.ts";
import { type FirstFault, firstFault } from "../../report/view/findings.ts";
import type { TrialPosition } from "../../report/view/trial.ts";
import { HttpError } from "../http-error.ts";
import { decisionsOf } from "./gate.ts";
import { answersOf } from "./history.ts";
import { summaryOf } from "./results.ts";
import type { RunRecord, RunStore } from "./store.ts";

/** What a run's page and a history page need beside the summary. It holds no transcript. */
export interface Overview {
  scenarios: ScenarioSummary[];
  progress: { finished: number; total: number };
  latency_ms: number | null;
}

export interface TrialInContext extends Pick<TrialPosition, "statuses" | "failures"> {
  scenario: Omit<ScenarioResult, "trials">;
  trial: TrialResult;
}

export function overviewOf(store: RunStore, record: RunRecord): Overview {
  const decisions = decisionsOf(store, record);
  return {
    scenarios: [...store.scenarios()].map((row) => summaryOf(row, decisions, record)),
    progress: { finished: store.spending.trials, total: store.totalTrials },
    latency_ms: store.results.meanLatencyMs,
  };
}

/** Each scenario's first failure or error, in order. Only one trial is in memory at a time. */
export function faultsOf(store: RunStore): (FirstFault | undefined)[] {
  return Array.from(store.scenarios(), ({ id, candidate }) =>
    candidate.failed + candidate.errored > 0
      ? firstFault(store.results.withTranscripts(id), ({ trial }) => store.results.get(trial))
      : undefined,
  );
}

/** The trial at a position among its scenario's, with what its page shows around it. */
export function trialAt(store: RunStore, run: RunSummary, scenario: number, position: number): TrialInContext {
  const results = store.results.withTranscripts(scenario);
  const found = results[position];
  if (!found) throw new HttpError(404, "The run has no such trial, or has not finished it yet.");
  const row = store.row(scenario);
  const { scenarios } = overviewOf(store, store.requireRecord());
  return {
    scenario: {
      ...(scenarios[scenario] as ScenarioSummary),
      answers: answersOf(store, row),
      ...store.references(scenario),
    },
    trial: store.results.get(found.trial),
    statuses: results.map(({ status }) => status),
    failures: adjacentFailures(run, scenarios, (index) => store.results.withTranscripts(index))(scenario),
  };
}
