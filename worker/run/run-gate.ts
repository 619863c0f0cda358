import { type Evidence, rule } from "../../core/gate/gate.ts";
import { type Market, nextRound, type Purchase, purchaseFor } from "../../core/gate/purchases.ts";
import { tallyOf } from "../../core/gate/window.ts";
import { affordableTrials } from "../../core/run/budget.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./run-store.ts";

const OUTBREAK_NOTE = "Much of the suite failed at once, so no more trials were played to confirm each failure.";

export function evidenceOf({ head, memory, here, live }: ScenarioRow, market: Market): Evidence {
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
    if (kind === "outbreak" && bought === 0 && !market.failOnAny && !notes.includes(OUTBREAK_NOTE))
      store.save({ ...record, notes: [...notes, OUTBREAK_NOTE] });
    if (kind !== "top_up" || bought === 0) return;
    const note = `${bought} more trials were played to fill this branch's baseline (gate.top_up_trials).`;
    store.save({ ...record, market: { ...market, topUpBudget: 0 }, notes: [...notes, note] });
  });
}

/** For fail-fast, which cannot wait for a round to end: a failure's extra trials go to the front of the queue. */
export function isSettledAsBlocking(store: RunStore, scenario: number, market: Market): boolean {
  const row = store.row(scenario);
  const evidence = evidenceOf(row, market);
  const { rule: applied, blocking, settled } = rule(evidence, market);
  if (applied === "any_failure") return blocking;
  if (store.queue.holds(scenario)) return false;
  const purchase = purchaseFor(evidence, market);
  buy(store, row, purchase, true);
  return blocking && settled && purchase.baseline === 0;
}
