// The stored spellings here are those of the first release. They must never change.
import { expect, onTestFinished, test } from "vitest";
import { SqliteStorage } from "../../../embedded/sqlite-storage.ts";
import { enqueueRegrade, replayOf } from "../../../worker/run/regrade.ts";
import { RunStore } from "../../../worker/run/store.ts";
import { RunnerPool } from "../../../worker/scheduler/runner-pool.ts";

function newStore() {
  const storage = new SqliteStorage(":memory:", async () => {});
  onTestFinished(() => storage.close());
  return new RunStore(storage);
}

test("a run's record and context keep their stored names", () => {
  const store = newStore();
  const record = { contextId: "id", policy: { live: true }, maxCalls: 2, notes: [] };
  store.save(record);
  store.saveSealedContext({ iv: "a", data: "b" });
  expect(store.db.get("record")).toEqual({ mark: "id", market: { live: true }, mostCalls: 2, notes: [] });
  expect(store.db.get("sealed")).toEqual({ iv: "a", data: "b" });
  expect(store.record).toEqual(record);
});

test("a scenario and its queued trials keep their stored names", () => {
  const store = newStore();
  const info = { name: "a", trials: 1, confirmedFailure: true };
  store.addScenario(0, {}, info, {});
  expect(store.db.all("SELECT head FROM scenarios")).toEqual([{ head: '{"name":"a","trials":1,"convicted":true}' }]);
  expect(store.db.all("SELECT side FROM queue")).toEqual([{ side: "here" }]);
  expect([store.row(0).info, store.queue.remove(1).side]).toEqual([info, "candidate"]);
});

test("a regrade's trials keep their stored names", () => {
  const store = newStore();
  const info = { name: "a", trials: 2 };
  store.addScenario(0, {}, info, {});
  enqueueRegrade(store, { scenarios: [{ info, trials: { candidate: [4, 5], baseline: [6] } }] });
  expect(store.db.get("takes:0")).toEqual({ here: [4, 5], baseline: [6] });
  expect(replayOf(store, "run", { scenario: 0, side: "candidate", ordinal: 1 })).toEqual({ runId: "run", trial: 5 });
});

test("crash counts keep their stored name", () => {
  const { db, queue } = newStore();
  db.put("losses", { 1: 6 });
  expect(new RunnerPool(db, queue, {}).recordCrash([{ id: 1 }])).toEqual([1]);
  expect(db.get("losses")).toEqual({ 1: 7 });
});
