// Applies the gate of core/gate/ to a run's stored trials, and queues the extra trials that it asks for.
import { type ExtraTrials, extraTrialsFor, type GatePolicy, nextRound } from "../../core/gate/extra-trials.ts";
import { decide, type Evidence, type Tally } from "../../core/gate/gate.ts";
import { tallyOf } from "../../core/gate/window.ts";
import { affordableTrials } from "../../core/run/budget.ts";
import { isServiceFault, type TrialResult } from "../../core/types/trial.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./store.ts";

const MASS_FAILURE_NOTE = "Much of the suite failed at once, so no more trials were played to confirm each failure.";
const BASELINE_ERROR_NOTE =
  "Some trials of the baseline could not be played. They do not count as failures of the baseline. The first error:";
const OUTAGE_NOTE = "The agent's service broke or hung in most scenarios, so this run wrote no baseline.";
const PARTIAL_OUTAGE_NOTE =
  "The agent's service broke or hung in some scenarios, so this run left their baselines as they were.";

/** What the gate needs to know of a stored scenario. */
export function evidenceOf({ info, history, candidate, liveBaseline }: ScenarioRow, policy: GatePolicy): Evidence {
  const window = history.baseline?.window.slice(-policy.baselineTrials) ?? "";
  return {
    candidate,
    baseline: policy.live ? liveBaseline : tallyOf(window),
    minPassRate: info.minPassRate,
    critical: info.critical,
    confirmedFailure: info.confirmedFailure,
  };
}

/** Queues more trials of a scenario, numbered on from those that it has played. */
export function enqueue(store: RunStore, row: ScenarioRow, extra: ExtraTrials, { urgent = false } = {}): void {
  const played = ({ passed, failed, errored }: Tally) => passed + failed + errored;
  const batch = { scenario: row.id, urgent };
  store.queue.add({ ...batch, side: "candidate", trials: extra.candidate, firstOrdinal: played(row.candidate) });
  store.queue.add({ ...batch, side: "baseline", trials: extra.baseline, firstOrdinal: played(row.liveBaseline) });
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

/**
 * Keeps a run out of its branch's baseline if the agent's service was down. Otherwise every scenario would become a
 * known failure, and no pull request would be blocked. Returns the record as it is afterwards.
 */
export function skipBaselineAfterOutage(store: RunStore, record: RunRecord): RunRecord {
  if (!record.policy.writesBaseline || !store.wasServiceDown) return record;
  const policy = { ...record.policy, writesBaseline: false, topUpBudget: 0 };
  const updated = { ...record, policy, notes: [...record.notes, OUTAGE_NOTE] };
  store.save(updated);
  return updated;
}

/** Queues the trials that the gate asks for. Call it once the queue is empty. */
export function enqueueNextRound(store: RunStore, record: RunRecord): void {
  const { request, policy, notes } = record;
  if (request.regrade_of) return;
  const rows = [...store.scenarios()].filter(({ info }) => info.skip === undefined);
  const affordable = affordableTrials(request, store.spending.total, store.totalTrials);
  const down = policy.writesBaseline ? store.scenariosDown : new Set();
  const { kind, extraTrials } = nextRound(
    rows.map((row) => ({ ...evidenceOf(row, policy), serviceDown: down.has(row.id) })),
    { ...policy, topUpBudget: Math.min(policy.topUpBudget, affordable) },
  );
  const added = extraTrials.reduce((sum, extra) => sum + extra.candidate + extra.baseline, 0);
  store.db.transaction(() => {
    for (const [index, row] of rows.entries()) enqueue(store, row, extraTrials[index] as ExtraTrials);
    if (kind === "mass_failure" && added === 0 && !policy.failOnAny) store.addNoteOnce(kind, MASS_FAILURE_NOTE);
    if (down.size > 0 && added === 0) store.addNoteOnce("partial_outage", PARTIAL_OUTAGE_NOTE);
    if (kind !== "top_up" || added === 0) return;
    const note = `${added} more trials were played to fill this branch's baseline (gate.top_up_trials).`;
    store.save({ ...record, policy: { ...policy, topUpBudget: 0 }, notes: [...notes, note] });
  });
}

/**
 * Returns whether a scenario is settled as blocking. If it needs extra trials, they go to the front of the queue,
 * because fail-fast cannot wait for the round to end.
 */
export function settleForFailFast(store: RunStore, scenario: number, policy: GatePolicy): boolean {
  const row = store.row(scenario);
  const evidence = evidenceOf(row, policy);
  const { rule, blocking, settled } = decide(evidence, policy);
  if (rule === "any_failure") return blocking;
  if (store.queue.hasTrialsOf(scenario)) return false;
  const extra = extraTrialsFor(evidence, policy);
  enqueue(store, row, extra, { urgent: true });
  return blocking && settled && extra.baseline === 0;
}
