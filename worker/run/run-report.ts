import { RESULT_FORMAT, type RunSummary, type ScenarioPage, type ScenarioResult } from "../../core/result/run.ts";
import { failuresOf, summarizeScenario, totalsOf } from "../../core/run/verdict.ts";
import type { RunRecord, RunStore } from "./run-store.ts";

/** A page ends once it holds this much text, so that no object ever holds a whole large run. */
const PAGE_LENGTH = 2_000_000;
const SUMMARY_LENGTH = 500;

export function summarizeRun(store: RunStore, record: RunRecord, over: boolean): RunSummary {
  function* scenarios() {
    for (const { head, tally } of store.scenarios()) {
      const summary = summarizeScenario(head, tally, record.stopped);
      // While the run goes on, a scenario that is short of trials has not errored yet.
      if (over || summary.status !== "errored") yield summary;
    }
  }
  const ending = record.stopped?.reason === "cancelled" ? "cancelled" : "completed";
  return {
    format: RESULT_FORMAT,
    ...record.identity,
    status: over ? ending : "running",
    ...totalsOf(scenarios(), over && record.stopped === null),
    duration_seconds: (Date.now() - record.createdAt) / 1000,
    created_at: new Date(record.createdAt).toISOString(),
    usage: store.usage(),
    stopped: record.stopped,
  };
}

/** A cursor is a scenario's number and the last of its trials that was sent. */
export function pageOf(store: RunStore, record: RunRecord, cursor = "0-0"): ScenarioPage {
  const [first = 0, afterTrial = 0] = cursor.split("-").map(Number);
  const scenarios: ScenarioResult[] = [];
  const page = (next: string | null) => ({ failures: scenarios.flatMap(failuresOf), scenarios, next_cursor: next });
  let length = 0;
  for (const { id, head, tally } of store.scenarios(first)) {
    if (length > PAGE_LENGTH) return page(`${id}-0`);
    const scenario: ScenarioResult = { ...summarizeScenario(head, tally, record.stopped), trials: [] };
    scenarios.push(scenario);
    let sent = id === first ? afterTrial : 0;
    for (const { trial, size } of store.resultsOf(id, sent)) {
      if (length > PAGE_LENGTH) return page(`${id}-${sent}`);
      scenario.trials.push(store.result(trial));
      length += size;
      sent = trial;
    }
    length += SUMMARY_LENGTH;
  }
  return page(null);
}
