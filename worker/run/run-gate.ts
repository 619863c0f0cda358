import { type Evidence, rule } from "../../core/gate/gate.ts";
import { type Market, nextRound, type Purchase, purchaseFor } from "../../core/gate/purchases.ts";
import { tallyOf } from "../../core/gate/window.ts";
import type { GateSettings } from "../../core/language/config-schema.ts";
import type { StartRequest } from "../../core/run/request.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./run-store.ts";

const OUTBREAK_NOTE = "Much of the suite failed at once, so no more trials were played to confirm each failure.";

/** How a run is gated, from its request and its config. */
export function marketOf(request: RunRecord["request"], settings: GateSettings, suiteSize: number): Market {
  const live = request.baseline !== undefined;
  const compares = live || request.base !== undefined;
  const writesBaseline = !compares && request.branch !== undefined && !request.dirty;
  const isBaseBranch =
    request.branch === request.default_branch || settings.base_branches.includes(request.branch ?? "");
  return {
    compares,
    live,
    writesBaseline,
    failOnAny: request.fail_on_any,
    maxTrials: settings.max_trials,
    baselineTrials: settings.baseline_trials,
    suiteSize,
    topUpBudget: writesBaseline && isBaseBranch && !isFiltered(request) ? settings.top_up_trials : 0,
  };
}

export function isFiltered({ paths, tags, names }: Pick<StartRequest, "paths" | "tags" | "names">): boolean {
  return [paths, tags, names].some((filter) => filter?.length);
}

export function evidenceOf({ head, memory, here, live }: ScenarioRow, market: Market): Evidence {
  const window = memory.baseline?.window.slice(-market.baselineTrials) ?? "";
  return {
    here,
    baseline: market.live ? live : tallyOf(window),
    minPassRate: head.minPassRate,
    critical: head.critical,
  };
}

function buy(store: RunStore, { id, here, live }: ScenarioRow, purchase: Purchase, urgent: boolean): void {
  const played = ({ passed, failed, errored }: Evidence["here"]) => passed + failed + errored;
  store.queue.add({ scenario: id, side: "here", firstOrdinal: played(here), urgent }, purchase.here);
  store.queue.add({ scenario: id, side: "baseline", firstOrdinal: played(live), urgent }, purchase.baseline);
}

/** Once nothing is left to play, queues the trials that the gate asks for. */
export function buyNextRound(store: RunStore, record: RunRecord): void {
  const { market, notes } = record;
  const rows = [...store.scenarios()].filter(({ head }) => head.skip === undefined);
  const { kind, purchases } = nextRound(
    rows.map((row) => evidenceOf(row, market)),
    market,
  );
  const bought = purchases.reduce((sum, purchase) => sum + purchase.here + purchase.baseline, 0);
  store.db.transaction(() => {
    for (const [index, row] of rows.entries()) buy(store, row, purchases[index] as Purchase, false);
    if (kind === "outbreak" && bought === 0 && !market.failOnAny && !notes.includes(OUTBREAK_NOTE))
      store.save({ ...record, notes: [...notes, OUTBREAK_NOTE] });
    if (kind !== "top_up" || bought === 0) return;
    const note = `${bought} more trials were played to fill this branch's baseline (gate.top_up_trials).`;
    store.save({ ...record, market: { ...market, topUpBudget: market.topUpBudget - bought }, notes: [...notes, note] });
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
