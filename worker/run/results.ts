// Builds a run's result JSON from its stored rows: the summary, and the scenarios in pages.
import { judged } from "../../core/gate/statistics.ts";
import { isFiltered } from "../../core/run/gate-policy.ts";
import { compareMeasures } from "../../core/run/measures.ts";
import { failuresOf, summarizeScenario, totalsOf } from "../../core/run/verdict.ts";
import { RESULT_FORMAT, type RunSummary, type ScenarioPage, type ScenarioResult } from "../../core/types/run.ts";
import { evidenceOf } from "./gate.ts";
import { answersOf } from "./history.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./store.ts";

/** A page ends once it holds this much text, so that no object ever holds a whole large run. */
const PAGE_LENGTH = 2_000_000;
const SUMMARY_LENGTH = 500;

export function summaryOf(row: ScenarioRow, { policy, stopped }: RunRecord) {
  return summarizeScenario(row.info, evidenceOf(row, policy), policy, stopped);
}

/** A run's summary as it stands. With `over`, it is the final one. */
export function summarizeRun(store: RunStore, record: RunRecord, over: boolean): RunSummary {
  const rows = [...store.scenarios()];
  // While the run goes on, a scenario that is short of trials has not errored yet.
  const scenarios = rows.map((row) => summaryOf(row, record)).filter(({ status }) => over || status !== "errored");
  const totals = totalsOf(scenarios, over && record.stopped === null);
  const { paths, suite, agent_id: agent, version, tags, names, trials, baseline } = record.request;
  const ending = record.stopped?.reason === "cancelled" ? "cancelled" : "completed";
  return {
    format: RESULT_FORMAT,
    ...record.identity,
    status: over ? ending : "running",
    ...totals,
    duration_seconds: (Date.now() - record.createdAt - (record.closedMs ?? 0)) / 1000,
    created_at: new Date(record.createdAt).toISOString(),
    filtered: isFiltered(record.request),
    dirty: record.request.dirty,
    write_baseline: record.request.write_baseline,
    baseline: baselineOf(store, record, rows),
    usage: store.spending.usage,
    stopped: record.stopped,
    notes: record.notes,
    regrade_of: record.request.regrade_of,
    selection: { paths, suite, agent, version: version?.toString(), tags, names, trials, baseline },
  };
}

function baselineOf(
  store: RunStore,
  { policy, request, identity }: RunRecord,
  rows: ScenarioRow[],
): RunSummary["baseline"] {
  const name = request.baseline ?? identity.base ?? identity.branch;
  const compared = rows.filter((row) => (policy.live ? judged(row.liveBaseline) > 0 : row.history.baseline));
  if (name === null || (compared.length === 0 && !policy.compares)) return null;
  const pairs = compared.map(({ id, history }) => ({
    candidate: store.measures(id, "candidate"),
    baseline: (!policy.live && history.baseline?.measures) || store.measures(id, "baseline"),
  }));
  const commit = policy.live ? null : (compared[0]?.history.baseline?.commit ?? null);
  return { name, live: policy.live, commit, scenarios: compared.length, ...compareMeasures(pairs) };
}

/**
 * One page of a run's scenarios and trials. A cursor is a scenario's number and the last of its trials that was sent.
 */
export function pageOf(store: RunStore, record: RunRecord, cursor = "0-0", runUrl?: string | null): ScenarioPage {
  const [first = 0, afterTrial = 0] = cursor.split("-").map(Number);
  const scenarios: ScenarioResult[] = [];
  const sentEarlier = store.resultsOf(first).filter(({ trial }) => trial <= afterTrial).length;
  const failuresAt = (scenario: ScenarioResult, offset: number) =>
    failuresOf(scenario, { runUrl, index: first + offset, firstTrial: offset === 0 ? sentEarlier : 0 });
  const page = (next: string | null) => ({ failures: scenarios.flatMap(failuresAt), scenarios, next_cursor: next });
  let length = 0;
  for (const row of store.scenarios(first)) {
    const { id } = row;
    if (length > PAGE_LENGTH) return page(`${id}-0`);
    const references = store.references(id);
    const scenario: ScenarioResult = {
      ...summaryOf(row, record),
      answers: answersOf(store, row),
      ...references,
      trials: [],
    };
    scenarios.push(scenario);
    let sent = id === first ? afterTrial : 0;
    for (const { trial, size } of store.resultsOf(id, sent)) {
      if (length > PAGE_LENGTH) return page(`${id}-${sent}`);
      scenario.trials.push(store.result(trial));
      length += size;
      sent = trial;
    }
    length += SUMMARY_LENGTH + (references ? JSON.stringify(references).length : 0);
  }
  return page(null);
}
