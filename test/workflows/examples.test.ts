import { join } from "node:path";
import { expect, test } from "vitest";
import { startActionsCache } from "../fakes/actions-cache.ts";
import { startGitHub } from "../fakes/github.ts";
import { startHttpAgent } from "../fakes/http-agent.ts";
import { branchEvent, pullRequest } from "../support/action.ts";
import { commit, git } from "../support/git.ts";
import { httpConfig, manyScenarios, serving } from "../support/hosts.ts";
import { makeProject, REPOSITORY } from "../support/project.ts";
import { failing, OK } from "../support/team.ts";
import { workflowRunner } from "./act.ts";

const PULL_REQUEST = join(REPOSITORY, "examples/workflows/pull-request.yml");
const NIGHTLY = join(REPOSITORY, "examples/workflows/nightly.yml");
const WITH_CACHE_STEPS = join(import.meta.dirname, "with-cache-steps.yml");
const MATRIX = join(import.meta.dirname, "matrix.yml");

async function startRepository(agentKeys = {}) {
  const state = { answer: OK };
  const github = await serving(startGitHub());
  const agent = await serving(startHttpAgent((body) => state.answer(body)));
  const repository = makeProject();
  const sha = commit(repository, {
    "tableread.yaml": httpConfig(agent.url, agentKeys),
    "scenarios/a.yaml": manyScenarios(4),
  });
  git(repository, "switch", "--create", "shorter-prompt");
  github.headSha = commit(repository);
  const events = {
    push: branchEvent("push", { sha }),
    night: branchEvent("schedule", { sha }),
    pull: { ...pullRequest({ sha: github.headSha }), sha: github.headSha },
  };
  return { state, github, events, run: workflowRunner({ github, repository }) };
}

test("the examples record a baseline on a push, block a breaking pull request, and open an issue at night", async () => {
  const { state, github, events, run } = await startRepository();
  const push = await run(PULL_REQUEST, events.push);
  expect(push.code, push.log).toBe(0);
  expect(push.log).toContain("The history was saved");

  state.answer = failing("s1");
  const pull = await run(PULL_REQUEST, events.pull);
  expect(pull.code, pull.log).toBe(1);
  expect(github.comments).toMatchObject([{ body: expect.stringMatching(/1 regression[\s\S]*30 of 30 on main/) }]);
  expect(pull.artifacts).toEqual(["tableread-report", expect.stringMatching(/\.html$/)]);

  const night = await run(NIGHTLY, events.night);
  expect(night.code, night.log).toBe(1);
  expect(github.issues).toMatchObject([{ body: expect.stringMatching(`Last good commit: .*${events.push.sha}`) }]);
  expect(night.artifacts).toHaveLength(4);
  expect(github.checks.map(({ name, conclusion }) => `${name}: ${conclusion}`)).toEqual([
    "Tableread: success",
    "Tableread: failure",
    "Tableread nightly: failure",
  ]);
});

test("a workflow with its own cache steps keeps its history through a failed restore, and once the steps are deleted", async () => {
  const { state, github, events, run } = await startRepository();
  const cache = await serving(startActionsCache());
  const job = (workflow, event) => run(workflow, event, cache.envFor(event));
  const first = await job(WITH_CACHE_STEPS, events.push);
  expect(first.code, first.log).toBe(0);
  // An earlier release would have left only the entry of the workflow's own step.
  cache.entries = cache.entries.filter(({ key }) => key === "tableread-1-1");
  expect(cache.entries).toHaveLength(1);

  // The workflow's restore fails, and the Action's does not. Every scenario fails, which writes no baseline over a good one.
  state.answer = failing("s0", "s1", "s2", "s3");
  cache.failing.add("download");
  github.onRequest = () => cache.failing.clear();
  const second = await job(WITH_CACHE_STEPS, events.push);
  expect(second.log).toMatch(/Failed to restore[\s\S]*Cache restored successfully/);
  expect(cache.entries.at(-1).key).toBe("tableread-2-1");

  state.answer = failing("s1");
  await job(PULL_REQUEST, events.pull);
  expect(github.comments).toMatchObject([{ body: expect.stringMatching(/1 regression[\s\S]*30 of 30 on main/) }]);
});

test("the entries of a matrix keep their own results, though they differ only in `env`", async () => {
  const { state, github, events, run } = await startRepository({ request: { model: `\${MODEL}` } });
  state.answer = ({ model }) => ({ reply: model === "small" ? "no" : "ok" });
  const { log } = await run(MATRIX, events.pull);
  expect(Object.fromEntries(github.checks.map(({ name, conclusion }) => [name, conclusion])), log).toEqual({
    Tableread: "failure",
    "Tableread: model small": "failure",
    "Tableread: model large": "success",
  });
  expect(github.comments).toHaveLength(2);
});
