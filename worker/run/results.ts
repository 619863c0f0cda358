// Builds a run's result JSON from its stored rows: the summary, and the scenarios in pages.

import type { Evidence } from "../../core/gate/evidence.ts";
import { type Decision, isInSuiteTest } from "../../core/gate/gate.ts";
import { judged } from "../../core/gate/statistics.ts";
import { suitePassRates } from "../../core/gate/window.ts";
import { isFiltered } from "../../core/run/gate-policy.ts";
import { compareMeasures } from "../../core/run/measures.ts";
import { failuresOf, summarizeDataset, summarizeScenario, totalsOf } from "../../core/run/verdict.ts";
import {
  isExcusedFailure,
  RESULT_FORMAT,
  type RunSummary,
  type ScenarioPage,
  type ScenarioResult,
  type ScenarioSummary,
} from "../../core/types/run.ts";
import { failingSince } from "../project/baselines.ts";
import { baselineWindowOf, decisionsOf, evidenceOf, type GateState, gateStateOf } from "./gate.ts";
import { answersOf } from "./history.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./store.ts";

/** A page ends once it holds this much text, so that no object ever holds a whole large run. */
const PAGE_LENGTH = 2_000_000;
const SUMMARY_LENGTH = 500;

/** `decisions` are the whole run's. */
export function summaryOf(row: ScenarioRow, decisions: Decision[], { policy, stopped }: RunRecord): ScenarioSummary {
  const summary = summarizeScenario(row.info, evidenceOf(row, policy), decisions[row.id] as Decision, stopped);
  const stored = policy.live ? undefined : row.history.baseline;
  if (summary.change === "known_failure" && stored) summary.failing_since = failingSince(stored).commit ?? undefined;
  return summary;
}

/** A run's summary as it stands. With `over`, it is the final one. */
export function summarizeRun(
  store: RunStore,
  record: RunRecord,
  over: boolean,
  gate = gateStateOf(store, record.policy),
): RunSummary {
  const { rows, assessment } = gate;
  const all = rows.map((row) => summaryOf(row, assessment.decisions, record));
  // While the run goes on, a scenario that is short of trials has not errored yet.
  const scenarios = all.filter(({ status }) => over || status !== "errored");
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
    agents_started_at: record.request.agents_started_at,
    filtered: isFiltered(record.request),
    dirty: record.request.dirty,
    write_baseline: record.request.write_baseline,
    baseline_withheld: record.withheld,
    baseline: baselineOf(store, record, gate),
    datasets: assessment.datasets.length > 0 ? assessment.datasets.map(summarizeDataset) : undefined,
    known_failures: knownFailuresOf(rows, all),
    ...store.documents.get("file_findings"),
    usage: store.spending.usage,
    stopped: record.stopped,
    notes: [...record.notes, ...incidentNotes(record, gate), ...untrackedCheckNotes(record, rows, all)],
    reused: rows.some(({ info }) => info.replay === "unchanged") || record.reuse?.tookRulings,
    regrade_of: record.request.regrade_of,
    selection: { paths, suite, agent, version: version?.toString(), tags, names, trials, baseline },
  };
}

function baselineOf(
  store: RunStore,
  { policy, request, identity }: RunRecord,
  { rows, scenarios, assessment }: GateState,
): RunSummary["baseline"] {
  const name = request.baseline ?? identity.base ?? identity.branch;
  const compared = rows.filter((row) => (policy.live ? judged(row.liveBaseline) > 0 : row.history.baseline));
  if (name === null || (compared.length === 0 && !policy.compares)) return null;
  const pairs = compared.map(({ id, history }) => ({
    candidate: store.results.measured(id, "candidate"),
    baseline: (!policy.live && history.baseline) || store.results.measured(id, "baseline"),
  }));
  const commit = policy.live ? null : (compared[0]?.history.baseline?.commit ?? null);
  const tested = compared.filter(({ id }) => isInSuiteTest(scenarios[id] as Evidence, policy));
  return {
    ...{ name, live: policy.live, commit, scenarios: compared.length },
    ...compareMeasures(pairs),
    pass_rate: suitePassRates(
      tested.map((row) => ({ candidate: row.windows.candidate, baseline: baselineWindowOf(row, policy) })),
    ),
    decline: ({ worse: "proved", open: "possible", fine: undefined } as const)[assessment.suite],
  };
}

/** The failures that do not block because the baseline has them too, and the commit at which the oldest began. */
function knownFailuresOf(rows: ScenarioRow[], scenarios: ScenarioSummary[]): RunSummary["known_failures"] {
  const known = rows.filter(({ id }) => isExcusedFailure(scenarios[id] as ScenarioSummary));
  if (known.length === 0) return undefined;
  const starts = known.flatMap(({ id, history }) =>
    history.baseline && scenarios[id]?.failing_since ? failingSince(history.baseline) : [],
  );
  return { count: known.length, since: starts.sort((a, b) => a.at - b.at)[0]?.commit ?? null };
}

/** Says so if a known failure's baseline is too old to say which of its checks failed. */
function untrackedCheckNotes({ policy }: RunRecord, rows: ScenarioRow[], scenarios: ScenarioSummary[]): string[] {
  const untracked = rows.filter(
    (row) => isExcusedFailure(scenarios[row.id] as ScenarioSummary) && !baselineWindowOf(row, policy).failures?.length,
  );
  if (untracked.length === 0) return [];
  return [
    "Some known failures have a baseline from an earlier version, which did not record checks. A check that fails only here cannot be told from an old one, so read them, or run the base branch again.",
  ];
}

/** Tells a pull request that its base branch may be to blame. */
function incidentNotes({ policy }: RunRecord, { rows, assessment }: GateState): string[] {
  const isShared = rows.some(({ id, history }) => history.baseline?.incident && assessment.decisions[id]?.blocking);
  if (!policy.compares || policy.live || !isShared) return [];
  return [
    `The base branch's latest run failed too, in what may be an incident, so this change may not be to blame. If its next run fails in the same way, that becomes the baseline.`,
  ];
}

/**
 * One page of a run's scenarios and trials. A cursor is a scenario's number and the last of its trials that was sent.
 */
export function pageOf(store: RunStore, record: RunRecord, cursor = "0-0", runUrl?: string | null): ScenarioPage {
  const [first = 0, afterTrial = 0] = cursor.split("-").map(Number);
  const scenarios: ScenarioResult[] = [];
  const sentEarlier = store.results.withTranscripts(first).filter(({ trial }) => trial <= afterTrial).length;
  const failuresAt = (scenario: ScenarioResult, offset: number) =>
    failuresOf(scenario, { runUrl, index: first + offset, firstTrial: offset === 0 ? sentEarlier : 0 });
  const page = (next: string | null) => ({ failures: scenarios.flatMap(failuresAt), scenarios, next_cursor: next });
  const decisions = decisionsOf(store, record);
  let length = 0;
  for (const row of store.scenarios(first)) {
    const { id } = row;
    if (length > PAGE_LENGTH) return page(`${id}-0`);
    const references = store.references(id);
    const scenario: ScenarioResult = {
      ...summaryOf(row, decisions, record),
      answers: answersOf(store, row),
      ...references,
      trials: [],
    };
    scenarios.push(scenario);
    let sent = id === first ? afterTrial : 0;
    for (const { trial, size } of store.results.withTranscripts(id, sent)) {
      if (length > PAGE_LENGTH) return page(`${id}-${sent}`);
      scenario.trials.push(store.results.get(trial));
      length += size;
      sent = trial;
    }
    length += SUMMARY_LENGTH + (references ? JSON.stringify(references).length : 0);
  }
  return page(null);
}
