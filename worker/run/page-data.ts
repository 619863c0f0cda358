// What the HTML pages read from a run, beside its summary.
import type { ScenarioResult, ScenarioSummary } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { type FirstFault, firstFault } from "../../report/view/findings.ts";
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

export interface TrialInContext {
  scenario: Omit<ScenarioResult, "trials">;
  trial: TrialResult;
  /** The status of each of the scenario's trials. */
  statuses: TrialResult["status"][];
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
export function trialAt(store: RunStore, record: RunRecord, scenario: number, position: number): TrialInContext {
  const results = store.results.withTranscripts(scenario);
  const found = results[position];
  if (!found) throw new HttpError(404, "The run has no such trial, or has not finished it yet.");
  const row = store.row(scenario);
  return {
    scenario: {
      ...summaryOf(row, decisionsOf(store, record), record),
      answers: answersOf(store, row),
      ...store.references(scenario),
    },
    trial: store.results.get(found.trial),
    statuses: results.map(({ status }) => status),
  };
}
