import { join } from "node:path";
import { expect, test } from "vitest";
import { loadRun } from "../../../client/runs/history.ts";
import { startModel } from "../../fakes/model.ts";
import { play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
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
