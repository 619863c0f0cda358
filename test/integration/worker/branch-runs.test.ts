import { expect, onTestFinished, test } from "vitest";
import { EmbeddedEngine } from "../../../embedded/engine.ts";
import { makeProject } from "../../support/project.ts";
import { resultOf } from "../../support/results.ts";

test("runs that the history leaves out of its figures cannot push out those that count", async () => {
  const engine = new EmbeddedEngine(makeProject());
  onTestFinished(() => engine.close());
  const project = engine.host.project("default");
  const runs = {
    "too old": {},
    "older than the figures": { filtered: true },
    "also too old": {},
    first: {},
    "pull request": { base: "main" },
    "one too many": { filtered: true },
    second: { dirty: true },
    regrade: { regrade_of: "first" },
    cancelled: { status: "cancelled", stopped: { reason: "cancelled", message: "" } },
    running: { status: "running" },
  };
  for (const [run_id, fields] of Object.entries(runs))
    await project.recordRun(resultOf([], { run_id, branch: "main", ...fields }));
  const listed = async (others) => {
    const main = { config: "tableread.yaml", suite: "core", branch: "main", base: null };
    return (await project.branchRuns(main, 2, others)).runs.map(({ run_id }) => run_id);
  };
  expect(await listed(3)).toEqual(["running", "cancelled", "regrade", "second", "first"]);
  expect(await listed(9)).toEqual(["running", "cancelled", "regrade", "second", "one too many", "first"]);
});
