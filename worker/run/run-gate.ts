import { type GatePolicy, nextRound, type Purchase, purchaseFor } from "../../core/gate/extra-trials.ts";
import { type Evidence, rule } from "../../core/gate/gate.ts";
import { tallyOf } from "../../core/gate/window.ts";
import { affordableTrials } from "../../core/run/budget.ts";
import { isServiceFault, type TrialResult } from "../../core/types/trial.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./run-store.ts";

const OUTBREAK_NOTE = "Much of the suite failed at once, so no more trials were played to confirm each failure.";
const UNPLAYABLE_NOTE = "Some trials of the baseline could not be played, and excuse nothing. The first:";
const OUTAGE_NOTE = "The agent's service broke or hung in most scenarios, so this run wrote no baseline.";

export function evidenceOf({ head, memory, here, live }: ScenarioRow, market: GatePolicy): Evidence {
  const window = memory.baseline?.window.slice(-market.baselineTrials) ?? "";
  return {
    here,
    baseline: market.live ? live : tallyOf(window),
    minPassRate: head.minPassRate,
    critical: head.critical,
    convicted: head.convicted,
  };
}

function buy(store: RunStore, { id, here, live }: ScenarioRow, purchase: Purchase, urgent: boolean): void {
  const played = ({ passed, failed, errored }: Evidence["here"]) => passed + failed + errored;
  store.queue.add({ scenario: id, side: "here", firstOrdinal: played(here), urgent }, purchase.here);
  store.queue.add({ scenario: id, side: "baseline", firstOrdinal: played(live), urgent }, purchase.baseline);
}

/** A live baseline that is down shows no known failure. Its trial counts as errored, and the run says why. */
export function asBaselineTrial(store: RunStore, result: TrialResult): TrialResult {
  const fault = isServiceFault(result.ended_by) && result.checks.find(({ assertion }) => assertion === "answers");
  const error = fault ? ({ source: "agent_connection", message: fault.message ?? "" } as const) : result.error;
  if (!error) return result;
  if (!store.record?.notes.some((note) => note.startsWith(UNPLAYABLE_NOTE)))
    store.addNote(`${UNPLAYABLE_NOTE} ${error.message}`);
  return { ...result, status: "errored", error };
}

/** An outage on a branch would make known failures of everything, and so excuse any pull request. */
export function spareBaselineAnOutage(store: RunStore, record: RunRecord): RunRecord {
  if (!record.market.writesBaseline || !store.wasServiceDown) return record;
  const market = { ...record.market, writesBaseline: false, topUpBudget: 0 };
  const spared = { ...record, market, notes: [...record.notes, OUTAGE_NOTE] };
  store.save(spared);
  return spared;
}

/** Once nothing is left to play, queues the trials that the gate asks for. */
export function buyNextRound(store: RunStore, record: RunRecord): void {
  if (record.request.regrade_of) return;
  const { market, notes } = record;
  const rows = [...store.scenarios()].filter(({ head }) => head.skip === undefined);
  const { kind, purchases } = nextRound(
    rows.map((row) => evidenceOf(row, market)),
    {
      ...market,
      topUpBudget: Math.min(
        market.topUpBudget,
        affordableTrials(record.request, store.spending.total, store.totalTrials),
      ),
    },
  );
  const bought = purchases.reduce((sum, purchase) => sum + purchase.here + purchase.baseline, 0);
  store.db.transaction(() => {
    for (const [index, row] of rows.entries()) buy(store, row, purchases[index] as Purchase, false);
    if (kind === "outbreak" && bought === 0 && !market.failOnAny) store.addNote(OUTBREAK_NOTE);
    if (kind !== "top_up" || bought === 0) return;
    const note = `${bought} more trials were played to fill this branch's baseline (gate.top_up_trials).`;
    store.save({ ...record, market: { ...market, topUpBudget: 0 }, notes: [...notes, note] });
  });
}

/** For fail-fast, which cannot wait for a round to end: a failure's extra trials go to the front of the queue. */
export function isSettledAsBlocking(store: RunStore, scenario: number, market: GatePolicy): boolean {
  const row = store.row(scenario);
  const evidence = evidenceOf(row, market);
  const { rule: applied, blocking, settled } = rule(evidence, market);
  if (applied === "any_failure") return blocking;
  if (store.queue.holds(scenario)) return false;
  const purchase = purchaseFor(evidence, market);
  buy(store, row, purchase, true);
  return blocking && settled && purchase.baseline === 0;
}
