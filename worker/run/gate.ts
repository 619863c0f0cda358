// Applies the gate of core/gate/ to a run's stored trials, and queues the extra trials that it asks for.

import { type Evidence, FIRST_LOOK, played } from "../../core/gate/evidence.ts";
import {
  type ExtraTrials,
  type GatePolicy,
  nextRound,
  scenarioTrials,
  trialCount,
} from "../../core/gate/extra-trials.ts";
import { type Assessment, assess, type Decision, modelOf } from "../../core/gate/gate.ts";
import type { PassRateModel } from "../../core/gate/odds.ts";
import { olderDecision } from "../../core/gate/older-gate.ts";
import { checkEvidenceOf, EMPTY_WINDOW, latest, tallyOf, type Window } from "../../core/gate/window.ts";
import { isServiceFault, type TrialResult } from "../../core/types/trial.ts";
import type { QueuedTrial } from "../scheduler/index.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./store.ts";

const MASS_FAILURE_NOTE = "Much of the suite failed at once, so no more trials were played to confirm each failure.";
const BASELINE_ERROR_NOTE =
  "Some trials of the baseline could not be played. They do not count as failures of the baseline. The first error:";

/** The trials that a scenario is compared with. */
export function baselineWindowOf({ history, windows }: ScenarioRow, policy: GatePolicy): Window {
  return policy.live ? windows.baseline : latest(history.baseline ?? EMPTY_WINDOW, policy.baselineTrials);
}

/** What the gate needs to know of a stored scenario. */
export function evidenceOf(row: ScenarioRow, policy: GatePolicy): Evidence {
  const { minPassRate, critical, confirmedFailure, checkCount, minDatasetPassRate, trials, replay } = row.info;
  const name = row.info.row?.dataset;
  const baseline = baselineWindowOf(row, policy);
  return {
    ...{ minPassRate, critical, confirmedFailure, checkCount, trials },
    replay: typeof replay === "object" ? "affected" : replay,
    candidate: row.candidate,
    baseline: policy.live ? row.liveBaseline : tallyOf(baseline),
    failedChecks: checkEvidenceOf(row.windows.candidate, baseline),
    dataset:
      name === undefined || minDatasetPassRate === undefined
        ? undefined
        : { name, minPassRate: minDatasetPassRate, outcomes: row.windows.candidate.window },
  };
}

/** A run's scenarios and what the gate makes of them. Each list is indexed by the scenario's id. */
export interface GateState {
  rows: ScenarioRow[];
  scenarios: Evidence[];
  assessment: Assessment;
}

export function gateStateOf(store: RunStore, policy: GatePolicy): GateState {
  const rows = [...store.scenarios()];
  const down = policy.writesBaseline ? store.results.scenariosDown : new Set();
  const scenarios = rows.map((row) => ({ ...evidenceOf(row, policy), serviceDown: down.has(row.id) }));
  return { rows, scenarios, assessment: assess(scenarios, policy) };
}

/** The decision on each scenario, by id. A run that is over keeps those that it was reported with. */
export function decisionsOf(store: RunStore, { summary, policy }: RunRecord): Decision[] {
  if (!summary) return gateStateOf(store, policy).assessment.decisions;
  return (
    store.documents.get("decisions") ??
    Array.from(store.scenarios(), (row) => olderDecision(evidenceOf(row, policy), policy))
  );
}

/** Queues more trials of a scenario, numbered on from those that it has played. */
export function enqueue(store: RunStore, row: ScenarioRow, extra: ExtraTrials, { urgent = false } = {}): void {
  const batch = { scenario: row.id, urgent, limitedAgent: row.info.limitedAgent };
  store.queue.add({ ...batch, side: "candidate", trials: extra.candidate, firstOrdinal: played(row.candidate) });
  store.queue.add({ ...batch, side: "baseline", trials: extra.baseline, firstOrdinal: played(row.liveBaseline) });
}

/**
 * Whether the judge is asked even if another check has failed the trial. That costs money, and is needed only where the
 * other failure may be a known one, which would otherwise hide every criterion from the gate.
 */
export function judgesFailure(store: RunStore, { scenario, side, ordinal }: QueuedTrial, policy: GatePolicy): boolean {
  if (side === "replay" || policy.failOnAny || !(policy.compares || policy.writesBaseline)) return false;
  return policy.live || (policy.writesBaseline && ordinal >= FIRST_LOOK) || store.hasFailedBefore(scenario);
}

/**
 * The result to store for a trial of a live baseline. If the baseline's service was down, the trial counts as errored
 * and the run gets a note. As a failure it would make the scenario a known failure, which does not block.
 */
export function asBaselineResult(store: RunStore, result: TrialResult): TrialResult {
  const fault = isServiceFault(result.ended_by) && result.checks.find(({ assertion }) => assertion === "answers");
  const error = fault ? ({ source: "agent_connection", message: fault.message ?? "" } as const) : result.error;
  if (!error) return result;
  store.addNoteOnce("baseline_error", `${BASELINE_ERROR_NOTE} ${error.message}`);
  return { ...result, status: "errored", error };
}

/** Queues the trials that the gate asks for, and returns whether there are any. Call it once the queue is empty. */
export function enqueueNextRound(
  store: RunStore,
  { rows, scenarios, assessment }: GateState,
  policy: GatePolicy,
): boolean {
  const { extraTrials, massFailure } = nextRound(scenarios, assessment, policy);
  for (const row of rows) enqueue(store, row, extraTrials[row.id] as ExtraTrials);
  if (trialCount(extraTrials) > 0) return true;
  if (massFailure && assessment.decisions.some(({ settled }) => !settled))
    store.addNoteOnce("mass_failure", MASS_FAILURE_NOTE);
  return false;
}

const models = new WeakMap<RunStore, PassRateModel>();

/**
 * Returns whether a scenario is settled as blocking. If it needs extra trials, they go to the front of the queue,
 * because fail-fast cannot wait for the round to end.
 */
export function settleForFailFast(store: RunStore, scenario: number, policy: GatePolicy): boolean {
  const row = store.row(scenario);
  if (row.candidate.failed === 0) return false;
  if (row.info.critical || policy.failOnAny) return true;
  if (store.queue.hasTrialsOf(scenario)) return false;
  // Stored baselines do not change during a run, so the whole suite need not be read again after every failure.
  if (policy.live || !models.has(store))
    models.set(store, modelOf(Array.from(store.scenarios(), (one) => evidenceOf(one, policy))));
  const { dataset, ...evidence } = evidenceOf(row, policy);
  const alone = [evidence];
  const assessment = assess(alone, policy, models.get(store));
  const { blocking, settled, blockedBy } = assessment.decisions[0] as Decision;
  const extra = scenarioTrials(alone, assessment, { ...policy, writesBaseline: false })[0] as ExtraTrials;
  enqueue(store, row, extra, { urgent: true });
  const blocks = blocking && settled && extra.baseline === 0 && blockedBy !== "nothing_passed";
  return blocks && (!dataset || blocksDataset(store, row, policy));
}

const failedRows = new WeakMap<RunStore, Map<string, Set<number>>>();

/**
 * Whether a row that would block by itself settles its dataset as blocking. Reading the whole suite is slow, so that
 * waits until more such rows are known than the dataset allows. A restart forgets them, which only delays the stop.
 */
function blocksDataset(store: RunStore, { id, info }: ScenarioRow, policy: GatePolicy): boolean {
  const name = info.row?.dataset ?? "";
  const byDataset = failedRows.get(store) ?? new Map<string, Set<number>>();
  const failed = (byDataset.get(name) ?? new Set()).add(id);
  failedRows.set(store, byDataset.set(name, failed));
  const size = info.datasetSize ?? 1;
  if ((size - failed.size) / size >= (info.minDatasetPassRate ?? 1)) return false;
  const { blocking, settled } = gateStateOf(store, policy).assessment.decisions[id] as Decision;
  return blocking && settled;
}
