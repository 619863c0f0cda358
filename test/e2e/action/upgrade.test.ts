import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadRun } from "../../../client/runs/history.ts";
import { serving } from "../../support/hosts.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";
import { failing, startTeam } from "../../support/team.ts";
import { startWorkerd } from "../../support/workerd.ts";

// A Worker's storage from format 1. In its default project, main played `steady`, `other` and `broken` three times
// each, and `broken` always failed. `result.json` is a pull request's run after that.
const SAMPLE = join(REPOSITORY, "test/stored/format-1/known-failure");
const read = (path) => readFileSync(join(SAMPLE, path), "utf8");
const files = Object.fromEntries(
  ["tableread.yaml", "scenarios/desk.yaml"].map((path) => [path, read(`project/${path}`)]),
);

function restoredWorker() {
  const persist = makeProject();
  cpSync(join(SAMPLE, "storage"), persist, { recursive: true });
  return serving(startWorkerd({ persist }));
}

async function repository(worker, id) {
  const env = { GITHUB_REPOSITORY_ID: id };
  const team = await startTeam({ worker, files, env });
  Object.assign(env, { AGENT_URL: team.agent.url });
  return team;
}

const outcomes = ({ result }) =>
  result.scenarios.map(({ change, blocking }) => `${change}${blocking ? " blocking" : ""}`);

test("a stored run keeps the verdict that the gate gave it then", async () => {
  const worker = await restoredWorker();
  const { run_url: _, failures: __, ...stored } = JSON.parse(read("result.json"));
  expect(stored.scenarios[2]).toMatchObject({ blocking: true, rule: "floor", baseline: { passed: 0, failed: 3 } });
  const options = { cwd: makeProject(files), env: {}, apiUrl: worker.url, apiToken: async () => worker.token };
  expect(await loadRun(options, stored.run_id)).toMatchObject(stored);
});

test("the baselines of the default project go on gating the first repository that asks, and no other", async () => {
  const worker = await restoredWorker();
  const [first, second] = [await repository(worker, "1"), await repository(worker, "2")];
  const breaking = failing("steady", "broken");
  const adopted = await first.pull(breaking);
  expect(outcomes(adopted)).toEqual(["regressed blocking", "same", "known_failure"]);
  expect(adopted.comment).toContain("did not record checks");
  expect(outcomes(await second.pull(breaking))).toEqual(["new blocking", "new", "new blocking"]);
  const named = await second.pull(breaking, { inputs: { project: "default" } });
  expect(outcomes(named)).toEqual(["regressed blocking", "same", "known_failure"]);
});

test("a pull request's tests are compared with those of a stored run", async () => {
  const team = await repository(await restoredWorker(), "1");
  team.commit({ "scenarios/desk.yaml": files["scenarios/desk.yaml"].split("---\n").slice(1).join("---\n") });
  const { result } = await team.pull(failing("broken"), { inputs: { project: "default" } });
  expect(result.test_changes.changes).toMatchObject([{ kind: "removed", scenario: "steady" }]);
});
