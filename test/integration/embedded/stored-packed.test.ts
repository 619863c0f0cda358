// Format 5's `packed` folder holds two runs of `main` with reuse. The first is packed, and its scenarios and transcripts
// share a mock. Its uploaded files and the branch's outline are compressed.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { listRuns, loadRun } from "../../../client/runs/history.ts";
import { retryRun } from "../../../client/runs/rerun.ts";
import { startModel } from "../../fakes/model.ts";
import { commit } from "../../support/git.ts";
import { play, serving } from "../../support/hosts.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../support/project.ts";
import { redirectConnections } from "../../support/redirect.ts";

const SAMPLE = join(REPOSITORY, "test/stored/format-5/packed");

async function restore() {
  const cwd = makeProject();
  cpSync(join(SAMPLE, "project"), cwd, { recursive: true });
  commit(cwd);
  cpSync(join(SAMPLE, "storage"), join(cwd, ".tableread"), { recursive: true });
  const call = { toolCalls: [{ name: "catalogue", arguments: {} }] };
  const respond = ({ lastUser, toolResults }) => (lastUser.startsWith("What") && !toolResults[0] ? call : "Done.");
  const model = await serving(startModel(respond));
  redirectConnections("http://127.0.0.1:18473", model.url);
  const options = { cwd, env: {}, project: "stored", revision: "first" };
  const [latest, packed] = await listRuns(options);
  return { cwd, model, options, latest, packed };
}

test("a packed run of format 5 opens whole, and is retried", { timeout: 60_000 }, async () => {
  const { cwd, options, latest, packed } = await restore();
  const { returns } = parse(readFileSync(join(cwd, "tableread.yaml"), "utf8")).mocks.catalogue.whole;
  const resultsOf = ({ scenarios }) =>
    scenarios.flatMap(({ trials }) =>
      trials.flatMap(({ transcript }) => transcript.flatMap((one) => one.result ?? [])),
    );
  for (const { run_id } of [packed, latest])
    expect(resultsOf(await loadRun(options, run_id))).toEqual([returns, returns]);
  const retried = await retryRun({ ...options, all: true }, packed.run_id);
  expect([retried.passed, resultsOf(retried)]).toEqual([122, Array(4).fill(returns)]);
});

test("a pull request reuses the records of format 5, and is compared with its outline", {
  timeout: 60_000,
}, async () => {
  const { cwd, model, options, latest } = await restore();
  // A record is used for only a week.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(latest.created_at) + 60_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const file = "scenarios/desk.yaml";
  writeFiles(cwd, { [file]: readFileSync(join(cwd, file), "utf8").replace(", 12]", "]") });
  const result = await play(cwd, { ...options, branch: "change", base: "main" });
  expect(result).toMatchObject({ verdict: "passed", unchanged: 112, test_changes: { total: 10 } });
  expect(model.requests).toEqual([]);
});
