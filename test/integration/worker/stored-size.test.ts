import { join } from "node:path";
import { expect, test } from "vitest";
import { loadRun } from "../../../client/runs/history.ts";
import { startModel } from "../../fakes/model.ts";
import { commit } from "../../support/git.ts";
import { manyScenarios, modelConfig, play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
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
  for (const layout of Object.values(WAYS_TO_SHARE)) {
    const cwd = makeProject(sharingProject(layout, SUITE, model.url));
    const { run_id, passed } = await play(cwd, options);
    expect(passed).toBe(SUITE.count);
    const { scenarios } = await loadRun({ cwd, env: {}, ...options }, run_id);
    const results = scenarios.map(({ trials }) => trials[0].transcript.find(({ role }) => role === "tool").result);
    expect(results.filter((result) => result.replace(/ \d+ /, "") === CATALOGUE)).toHaveLength(SUITE.count);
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
