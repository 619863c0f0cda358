import { join } from "node:path";
import { expect, test } from "vitest";
import { loadRun } from "../../../client/runs/history.ts";
import { mergeHistory } from "../../../embedded/merge-history.ts";
import { startModel } from "../../fakes/model.ts";
import { commit } from "../../support/git.ts";
import { manyScenarios, modelConfig, onBothHosts, play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { reuseRig } from "../../support/reuse.ts";
import { reword } from "../../support/reword.ts";
import {
  ASKS_FOR_CATALOGUE,
  CATALOGUE,
  catalogueAgent,
  sharingProject,
  WAYS_TO_SHARE,
} from "../../support/shared-mock.ts";
import { bytesIn, bytesOfObjects } from "../../support/stored-bytes.ts";
import { startWorkerd } from "../../support/workerd.ts";

const SUITE = { count: 12, line: ASKS_FOR_CATALOGUE, returns: CATALOGUE };
/** The mock in the uploaded file, one copy for all scenarios and transcripts, and the empty tables. */
const BYTES_PER_RUN = 500_000;

/** Plays a suite for each way to share a mock, and returns the folders of their projects. */
async function playEach(options) {
  const model = await serving(startModel(catalogueAgent));
  const folders = [];
  for (const way of Object.keys(WAYS_TO_SHARE)) {
    const cwd = makeProject(sharingProject(way, SUITE, model.url));
    const { run_id, passed } = await play(cwd, options);
    expect(passed).toBe(SUITE.count);
    const { scenarios } = await loadRun({ cwd, env: {}, ...options }, run_id);
    const results = scenarios.map(({ trials }) => trials[0].transcript.find(({ role }) => role === "tool").result);
    expect(results.filter((result) => result === CATALOGUE)).toHaveLength(SUITE.count);
    folders.push(cwd);
  }
  return folders;
}

test("embedded, a mock that every scenario has and calls is stored once", { timeout: 60_000 }, async () => {
  for (const cwd of await playEach()) expect(bytesIn(join(cwd, ".tableread"))).toBeLessThan(BYTES_PER_RUN);
});

test("on workerd, a mock that every scenario has and calls is stored once", { timeout: 60_000 }, async () => {
  const persist = makeProject();
  const worker = await startWorkerd({ persist });
  const runs = await playEach({ apiUrl: worker.url, apiToken: async () => worker.token }).finally(worker.close);
  expect(bytesOfObjects(persist)).toBeGreaterThan(runs.length * CATALOGUE.length);
  expect(bytesOfObjects(persist)).toBeLessThan(runs.length * BYTES_PER_RUN);
});

/** A function that plays ten scenarios on the main branch, so that each run writes baselines. */
async function playerOfTen(options) {
  const model = await serving(startModel(() => reword("That is ok.")));
  const cwd = makeProject();
  commit(cwd, { "tableread.yaml": modelConfig(model.url), "scenarios/a.yaml": manyScenarios(10) });
  return { cwd, playTen: () => play(cwd, options) };
}

test("embedded, each further run of ten scenarios adds so little that 300 stay under 8 MB", {
  timeout: 60_000,
}, async () => {
  const { cwd, playTen } = await playerOfTen();
  const runs = [await playTen(), await playTen()];
  const before = bytesIn(join(cwd, ".tableread"));
  for (let more = 0; more < 5; more++) runs.push(await playTen());
  const perRun = (bytesIn(join(cwd, ".tableread")) - before) / 5;
  expect(before + 298 * perRun).toBeLessThan(8_000_000);
  for (const run of runs) expect(await loadRun({ cwd, env: {} }, run.run_id)).toEqual(run);
});

test("on workerd, which packs nothing, a run of ten scenarios takes under 150 KB", { timeout: 60_000 }, async () => {
  const persist = makeProject();
  const worker = await startWorkerd({ persist });
  const { playTen } = await playerOfTen({ apiUrl: worker.url, apiToken: async () => worker.token });
  await playTen().then(playTen).finally(worker.close);
  // The Project takes no more than a third run.
  expect(bytesOfObjects(persist)).toBeLessThan(3 * 150_000);
});

const withMock = (count, mock) => Array.from({ length: count }, () => ({ fixtures: { tools: { find_order: mock } } }));

onBothHosts("a record's long texts", (host) => {
  test("are replayed, and show where a request differs", { timeout: 60_000 }, async () => {
    const prompt = `${'Be "brief" \\ $& 😀.\n'.repeat(400)}Refunds take 30 days.`;
    const rig = await reuseRig(host, { scenarios: withMock(2, { returns: CATALOGUE }), agent: { prompt } });
    await rig.base();
    expect(await rig.pull()).toMatchObject({ unchanged: 2, requests: [] });
    const changed = await rig.pull({ agent: { prompt: prompt.replace("30", "60") }, names: ["s0"] });
    expect(changed.scenarios[0].affected.reason).toContain("line 401 of the system prompt");
  });
});

test("records share their long texts, which are merged with them and go when they do", {
  timeout: 60_000,
}, async () => {
  const embedded = { play, connection: () => ({}) };
  const rig = await reuseRig(embedded, { scenarios: withMock(12, { use: "whole" }) });
  const folder = join(rig.cwd, ".tableread");
  const config = { mocks: { find_order: { whole: { returns: CATALOGUE } } } };
  const promptOf = (n) => ({ config, agent: { prompt: CATALOGUE.slice(n) } });
  await rig.base(promptOf(1));
  const first = bytesIn(join(folder, "projects"));
  expect(first).toBeLessThan(BYTES_PER_RUN);
  // The run has its own copy of each record until it ends.
  expect(bytesIn(join(folder, "runs"))).toBeLessThan(BYTES_PER_RUN);
  for (const n of [2, 3, 4]) await rig.base(promptOf(n));
  expect(bytesIn(join(folder, "projects"))).toBeLessThan(first + 2 * CATALOGUE.length);

  const elsewhere = await reuseRig(embedded, { scenarios: withMock(12, { use: "whole" }), model: rig.model });
  mergeHistory(join(elsewhere.cwd, ".tableread"), folder);
  expect(await elsewhere.pull(promptOf(4))).toMatchObject({ unchanged: 12, requests: [] });
});
