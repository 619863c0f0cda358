// Top-ups: the trials that a base branch's run plays after its verdict, to fill baselines that are short.
import { isIncidentInTopUps } from "../../core/gate/drift.ts";
import { played } from "../../core/gate/evidence.ts";
import { topUpTrials } from "../../core/gate/extra-trials.ts";
import { judged } from "../../core/gate/statistics.ts";
import { joined, latest, trialsWithChecks } from "../../core/gate/window.ts";
import { affordableTrials } from "../../core/run/budget.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { baselineWindowOf, type GateState } from "./gate.ts";
import { failureOf } from "./result-store.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./store.ts";

/** Queues the run's top-ups, if it has any to play. Call it once the baseline's updates are planned. */
export function startTopUp(store: RunStore, { rows, scenarios }: GateState): void {
  const record = store.requireRecord();
  const { policy, request } = record;
  if (policy.topUpBudget === 0) return;
  const updates = store.documents.get("baseline_updates") ?? [];
  const restarted = new Set(updates.flatMap(([id, update]) => ("restarts" in update && update.restarts ? id : [])));
  // Older failures do not say which checks failed, so they are replaced as if they were missing.
  const sizeOf = (row: ScenarioRow) =>
    judged(row.candidate) + (restarted.has(row.id) ? 0 : trialsWithChecks(baselineWindowOf(row, policy)));
  // Real calls are never topped up, so their baselines count as full.
  const sizes = rows.map((row) => (row.info.hasRealCalls ? policy.baselineTrials : sizeOf(row)));
  const affordable = affordableTrials(request, store.spending.total, store.totalTrials);
  const added = topUpTrials(scenarios, sizes, { ...policy, topUpBudget: Math.min(policy.topUpBudget, affordable) });

  // One trial of each scenario at a time, so that all have gained some if the time runs out.
  let waiting = rows.filter(({ id }) => added[id]);
  if (waiting.length === 0) return;
  for (let round = 0; waiting.length > 0; round++) {
    for (const { id, candidate, info } of waiting) {
      const firstOrdinal = played(candidate) + round;
      store.queue.add({ scenario: id, side: "candidate", trials: 1, firstOrdinal, limitedAgent: info.limitedAgent });
    }
    waiting = waiting.filter(({ id }) => (added[id] as number) > round + 1);
  }
  const topUp = {
    trialsBefore: store.spending.trials,
    planned: store.queue.size,
    deadline: Date.now() + (record.topUpSeconds ?? Number.MAX_SAFE_INTEGER) * 1000,
  };
  store.save({ ...record, policy: { ...policy, topUpBudget: 0 }, topUp });
}

export function isToppingUp({ topUp }: RunRecord): boolean {
  return topUp !== undefined && topUp.trialsAfter === undefined;
}

/** Drops the top-ups that have not started, once their time is up. */
export function enforceTopUpDeadline(store: RunStore): void {
  const record = store.requireRecord();
  if (isToppingUp(record) && Date.now() >= (record.topUp?.deadline ?? 0)) store.queue.dropWaiting();
}

/** Gives up the top-ups if they pass clearly less often than the trials before them: an incident has begun. */
export function dropCollapsedTopUp(store: RunStore, { rows }: GateState): void {
  const record = store.requireRecord();
  const { topUp, policy } = record;
  if (!topUp || topUp.collapsed) return;
  const scenarios = (store.documents.get("baseline_updates") ?? []).flatMap(([id, update]) => {
    const row = rows[id];
    if (!row || "incident" in update) return [];
    const all = row.windows.candidate;
    return {
      earlier: update.restarts ? update.trials : joined(baselineWindowOf(row, policy), update.trials),
      topUps: latest(all, all.window.length - update.trials.window.length),
      minPassRate: update.minPassRate,
    };
  });
  if (!isIncidentInTopUps(scenarios)) return;
  store.queue.dropWaiting();
  store.save({ ...record, topUp: { ...topUp, collapsed: true } });
}

/** Ends the top-ups, and says how they went. Call it once the queue is empty. */
export function endTopUp(store: RunStore, gate: GateState): void {
  if (!isToppingUp(store.requireRecord())) return;
  dropCollapsedTopUp(store, gate);
  const record = store.requireRecord();
  if (!record.topUp) return;
  const topUp = { ...record.topUp, trialsAfter: store.spending.trials };
  const trials = topUp.trialsAfter - topUp.trialsBefore;
  let note = `${trials} more trials were played to fill this branch's baseline (gate.top_up_trials).`;
  if (topUp.collapsed)
    note = `${trials} more trials were played to fill this branch's baseline. They are kept out of it, because they did much worse than the trials before them.`;
  else if (record.stopped)
    note = "The run stopped while it was filling this branch's baseline. The trials that finished are kept.";
  else if (trials < topUp.planned)
    note = `${trials} of ${topUp.planned} more trials were played to fill this branch's baseline before the time was up (gate.top_up_seconds).`;
  store.save({ ...record, topUp, notes: [...record.notes, note] });
}

/** Whether a top-up's transcript is worth keeping: only if no earlier trial of its scenario ended the same way. */
export function isNewOutcome(store: RunStore, scenario: number, result: TrialResult): boolean {
  return result.status === "errored" || !store.results.hasOutcome(scenario, result.status, failureOf(result));
}
