// An isolate has 128 MB, and all of a run's objects may share one. Each test reads it while the agent holds its requests.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { startModel } from "../../fakes/model.ts";
import { httpConfig, manyScenarios, modelConfig, serving } from "../../support/hosts.ts";
import { liveMegabytes } from "../../support/live-memory.ts";
import { meteredWorker } from "../../support/plan-limits.ts";

const { worker, playDirectly, playRelayed, expectWithinPlan } = meteredWorker({ inspect: true });

vi.setConfig({ testTimeout: 180_000 });

const ISOLATE_MEGABYTES = 128;
const MEGABYTE = 2 ** 20;
const pdf = Buffer.concat([Buffer.from("%PDF-"), randomBytes(3 * MEGABYTE)]);
const base64 = pdf.toString("base64");
const attaching = (more) => `scenario: a\nscript: [{ caller: hi, attach: a.pdf }, more]\nassertions: none\n${more}`;

/** Holds every answer until `count` requests wait and any others have had a moment to come, and reads the memory. */
function atPeak(count) {
  const reached = Promise.withResolvers();
  const peak = { waiting: 0 };
  const reading = reached.promise.then(async () => {
    await sleep(500);
    peak.megabytes = await liveMegabytes(worker);
  });
  peak.hold = () => {
    if (peak.megabytes === undefined && ++peak.waiting === count) reached.resolve();
    return reading;
  };
  return peak;
}

test("an attachment, a mock's file and a prompt go only to the Runner of the one scenario in 200 that uses them", async () => {
  const peak = atPeak(200);
  const agent = await serving(startHttpAgent(() => peak.hold().then(() => ({ reply: "ok" }))));
  const model = await serving(startModel(() => peak.hold().then(() => "ok")));
  const config = JSON.parse(httpConfig(agent.url));
  config.agents.wordy = { type: "openai", model: "m", base_url: model.url, prompt_file: "prompt.txt" };
  const files = {
    "tableread.yaml": JSON.stringify(config),
    "prompt.txt": "p".repeat(MEGABYTE),
    "scenarios/a.pdf": { base64 },
    "scenarios/a.json": JSON.stringify("j".repeat(MEGABYTE)),
    "scenarios/a.yaml": attaching("agent: bot\nfixtures: { tools: { find: { returns_file: a.json } } }"),
    "scenarios/b.yaml": `${manyScenarios(198, "agent: bot\n")}---\n{ scenario: b, agent: wordy, script: [hi], assertions: none }`,
  };
  const { totals } = await expectWithinPlan(() => playDirectly(files, 200));
  expect(peak.waiting).toBe(200);
  expect.soft(peak.megabytes).toBeLessThan(ISOLATE_MEGABYTES / 2);
  expect.soft(totals.bytesToRunners).toBeLessThan(7 * MEGABYTE);
  expect(agent.requests.flatMap(({ attachments = [] }) => attachments.map((file) => file.base64 === base64))).toEqual([
    true,
  ]);
  expect(model.requests[0].system.length).toBe(MEGABYTE);
});

test.each([
  ["directly", (files) => playDirectly({ ...files, "scenarios/a.pdf": { base64 } }, 200)],
  ["through the relay", (files) => playRelayed({ ...files, "scenarios/a.pdf": pdf }, { parallelism: 200 })],
])("trials that share an attachment are played a few at a time and saved without it, %s", async (_, playing) => {
  const peak = atPeak(3);
  const costly = { text: "ok", usage: { input: 5000, output: 5 } };
  const model = await serving(startModel(() => peak.hold().then(() => costly)));
  const files = { "tableread.yaml": modelConfig(model.url), "scenarios/a.yaml": attaching("trials: 6") };
  const { totals } = await expectWithinPlan(() => playing(files));
  expect.soft(peak.waiting).toBe(3);
  expect.soft(peak.megabytes).toBeLessThan(ISOLATE_MEGABYTES * 0.75);
  expect.soft(totals.bytesSavedByRunners).toBeLessThan(MEGABYTE);
  expect(model.requests.map((request) => JSON.stringify(request).includes(base64))).toEqual(Array(12).fill(true));
});

test("Runners share one copy of a table that every scenario looks records up in, and all play at once", async () => {
  const peak = atPeak(100);
  const agent = await serving(
    startHttpAgent(async ({ tools_url }) => {
      await peak.hold();
      const found = await fetch(`${tools_url}/find`, { method: "POST", body: '{ "id": "7" }' });
      return { reply: (await found.json()).note };
    }),
  );
  const rows = Array.from({ length: 500 }, (_, id) => ({ id: `${id}`, note: `ok ${"n".repeat(3900)}` }));
  const files = {
    "tableread.yaml": httpConfig(agent.url),
    "scenarios/a.json": JSON.stringify(rows),
    "scenarios/a.yaml": manyScenarios(100, "fixtures: { tools: { find: { lookup: { file: a.json, by: id } } } }\n"),
  };
  await expectWithinPlan(() => playDirectly(files, 100));
  expect(peak.megabytes).toBeLessThan(ISOLATE_MEGABYTES / 4);
});
