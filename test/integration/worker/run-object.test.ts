// A Run whose Runners are played by the test.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { SqliteStorage } from "../../../embedded/sqlite-storage.ts";
import { ProjectObject } from "../../../worker/project/object.ts";
import { RunObject } from "../../../worker/run/object.ts";
import { GIVEN_UP } from "../../../worker/scheduler/runner-pool.ts";
import { httpConfig, manyScenarios } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

const attaching = (name) => `scenario: ${name}\nscript: [{ caller: hi, attach: a.txt }]\nassertions: none\n`;

async function startRun(scenarios, more = {}) {
  const storages = ["project", "run"].map((name) => new SqliteStorage(join(makeProject(), name), async () => {}));
  onTestFinished(() => storages.forEach((storage) => void storage.close()));
  const woken = [];
  const host = {
    settings: { secretKey: "key", model: {}, trialsPerRunner: 5, watchMs: 60_000, ...more },
    project: () => project,
    runner: () => ({ wake: async (_, index) => woken.push(index) }),
  };
  const project = new ProjectObject(storages[0], host);
  const run = new RunObject(storages[1], host);
  const files = {
    "tableread.yaml": httpConfig("https://agent.example.com"),
    "scenarios/a.yaml": scenarios.join("---\n"),
    "scenarios/a.txt": "x".repeat(30_000),
  };
  const body = Buffer.from(JSON.stringify({ files, parallelism: 5, fail_on_any: true }));
  await run.start("0".repeat(20), body, "https://worker.example.com", { kind: "operator" });
  const sync = (status) => run.sync({ runner: 0, playing: [], finished: [], samples: [], heldParts: [], ...status });
  const storedParts = () => storages[1].sql.exec("SELECT 1 FROM documents WHERE key LIKE 'sealed%'").toArray().length;
  return { run, host, sync, woken, storedParts };
}

const names = ({ jobs }) => jobs.map(({ scenario }) => scenario.name);
const finishing = ({ jobs }) => jobs.map(({ id }) => ({ id, result: GIVEN_UP }));

test("a trial that is larger than the host's allowance plays alone, and its part goes when the run ends", async () => {
  const { run, sync, storedParts } = await startRun([attaching("a"), manyScenarios(3)], { charactersInPlay: 20_000 });
  const first = await sync();
  const second = await sync({ finished: finishing(first) });
  expect([names(first), names(second), storedParts()]).toEqual([["a"], ["s0", "s1", "s2"], 2]);
  await sync({ finished: finishing(second) });
  expect([await run.waitForEnd(10_000), storedParts()]).toEqual([true, 0]);
});

test("a part is sent once, and not to a Runner that holds it", async () => {
  const { sync } = await startRun([attaching("a"), attaching("b")]);
  const { context, parts } = await sync();
  expect([parts.length, context.plan.attachments]).toEqual([1, {}]);
  expect((await sync({ contextId: context.id, heldParts: [0] })).parts).toEqual([]);
  expect((await sync({ contextId: "an earlier one", heldParts: [0] })).parts).toEqual(parts);
});

test("no trial is played without its part: not by an older Runner, and not after the key has changed", async () => {
  const { run, host, sync } = await startRun([attaching("a")]);
  const { context, jobs } = await sync({ heldParts: undefined });
  host.settings.secretKey = "another";
  expect([jobs, (await sync({ contextId: context.id })).jobs]).toEqual([[], []]);
  expect(run.summary().stopped.cause).toBe("key_changed");
});

test("alarms that come early are no checks, and so lose no Runner", async () => {
  const { run, woken } = await startRun([manyScenarios(1)]);
  for (let alarms = 0; alarms < 10; alarms++) await run.alarm();
  expect(woken).toEqual([0]);
});
