import type { ScenarioResult, ScenarioSummary } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { type FirstFault, firstFault } from "../../report/findings.ts";
import { HttpError } from "../http-error.ts";
import { answersOf } from "./conclusion.ts";
import { summaryOf } from "./run-report.ts";
import type { RunRecord, RunStore } from "./run-store.ts";

/** All that the pages of a run and of a history need beside the summary. It holds no transcript. */
export interface Overview {
  scenarios: ScenarioSummary[];
  progress: { finished: number; total: number };
  latency_ms: number | null;
}

export interface TrialInContext {
  scenario: Omit<ScenarioResult, "trials">;
  trial: TrialResult;
  /** Of all the scenario's trials. */
  statuses: TrialResult["status"][];
}

export function overviewOf(store: RunStore, record: RunRecord): Overview {
  const totals = store.db.first<{ finished: number; latency_ms: number | null }>(
    `SELECT count(*) AS finished, avg(CASE WHEN side = 'here' AND status != 'errored' THEN latency_ms END) AS latency_ms
     FROM results`,
  );
  return {
    scenarios: [...store.scenarios()].map((row) => summaryOf(row, record)),
    progress: { finished: totals?.finished ?? 0, total: store.totalTrials },
    latency_ms: totals?.latency_ms ?? null,
  };
}

/** By each scenario's number. One trial is in memory at a time. */
export function faultsOf(store: RunStore): (FirstFault | undefined)[] {
  return Array.from(store.scenarios(), ({ id, here }) =>
    here.failed + here.errored > 0 ? firstFault(store.resultsOf(id), ({ trial }) => store.result(trial)) : undefined,
  );
}

export function trialAt(store: RunStore, record: RunRecord, scenario: number, position: number): TrialInContext {
  const results = store.resultsOf(scenario);
  const found = results[position];
  if (!found) throw new HttpError(404, "The run has no such trial, or has not finished it yet.");
  const row = store.row(scenario);
  return {
    scenario: { ...summaryOf(row, record), answers: answersOf(store, row), ...store.references(scenario) },
    trial: store.result(found.trial),
    statuses: results.map(({ status }) => status),
  };
}
