import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startGitHub } from "../../fakes/github.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { startModel } from "../../fakes/model.ts";
import { branchEvent, messagesOf, pullRequest, runAction } from "../../support/action.ts";
import { commit } from "../../support/git.ts";
import { httpConfig, manyScenarios, modelConfig, serving } from "../../support/hosts.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { startWorkerd } from "../../support/workerd.ts";

const PUSH = branchEvent("push");
const resultOf = (step) => JSON.parse(readFileSync(step.outputs["json-path"], "utf8"));
const wrongOnce = () => {
  let asked = 0;
  return () => (asked++ === 0 ? "not now" : "ok");
};

/** Each job gets a new checkout and, as in the example workflow, the history that the latest push saved. */
async function repository(worker, folder = crypto.randomUUID()) {
  let answer = () => "ok";
  let cache: string | undefined;
  const github = await serving(startGitHub());
  const agent = await serving(startHttpAgent(({ message }) => ({ reply: message === "s0" ? answer() : "ok" })));
  const files = {
    [`${folder}/tableread.yaml`]: httpConfig(agent.url),
    [`${folder}/scenarios/a.yaml`]: manyScenarios(2),
  };
  async function job(event, reply = "ok") {
    answer = typeof reply === "function" ? reply : () => reply;
    const workspace = makeProject(files);
    const history = join(workspace, folder, ".tableread");
    if (cache) cpSync(cache, history, { recursive: true });
    const inputs = { "working-directory": folder, "api-url": worker?.url, "api-token": worker?.token };
    const step = await runAction({ github, workspace, event, inputs });
    if (event === PUSH && existsSync(history)) cache = history;
    return step;
  }
  function theComment() {
    expect(github.comments).toHaveLength(1);
    return github.comments[0].body;
  }
  return { github, job, theComment, levels: () => github.checks.at(-1).annotations.map((it) => it.annotation_level) };
}

describe.each(["embedded", "workerd"])("the gate, through the built Action on the %s host", (host) => {
  let worker: Awaited<ReturnType<typeof startWorkerd>> | undefined;
  beforeAll(async () => {
    if (host === "workerd") worker = await startWorkerd();
  });
  afterAll(() => worker?.close());

  test("lets a flaky failure through, blocks a regression and accepts its fix, in one comment", async () => {
    const { github, job, theComment, levels } = await repository(worker);
    expect((await job(PUSH)).code).toBe(0);
    expect(github.comments).toEqual([]);

    const harmless = await job(pullRequest(), wrongOnce());
    expect(harmless).toMatchObject({ code: 0, outputs: { verdict: "passed", flaky: "1", blocking: "0" } });
    expect(theComment()).toMatch(/^.*\n.*✅[\s\S]*flaky[\s\S]*s0/i);
    expect(levels()).toEqual(["warning"]);

    const breaking = await job(pullRequest(), "never");
    expect(breaking).toMatchObject({ code: 1, outputs: { verdict: "failed", blocking: "1" } });
    expect(theComment()).toMatch(/^.*\n.*❌.*1 regression[\s\S]*s0.*30\/30.*0\/4[\s\S]*never/);
    expect(levels()).toEqual(["failure"]);

    expect((await job(pullRequest())).code).toBe(0);
    expect(theComment()).toMatch(/^.*\n.*✅/);
    expect(theComment()).not.toMatch(/❌|0\/4|flaky/i);
    expect(github.checks.map((check) => check.conclusion)).toEqual(["success", "success", "failure", "success"]);
  });

  test("blocks a pull request that breaks again what main broke and repaired", async () => {
    const { job, theComment, levels } = await repository(worker);
    await job(PUSH);
    expect((await job(PUSH, "never")).code).toBe(1);

    expect((await job(pullRequest(), "never")).code).toBe(0);
    expect(theComment()).toMatch(/^.*\n.*🟡.*1 known failure since e5e5e5e/);
    expect(levels()).not.toContain("failure");

    expect((await job(PUSH)).code).toBe(0);
    expect(await job(pullRequest(), "never")).toMatchObject({ code: 1, outputs: { blocking: "1" } });
    expect(theComment()).toMatch(/^.*\n.*❌.*1 regression[\s\S]*s0.*30\/30.*0\/4/);
  });
});

describe("the gate's inputs and events", () => {
  async function project(answer = () => ({ reply: "ok" }), more = {}) {
    const github = await serving(startGitHub());
    const agent = await serving(startHttpAgent(answer));
    const workspace = makeProject({
      "tableread.yaml": httpConfig(agent.url, more),
      "scenarios/a.yaml": manyScenarios(1),
    });
    return { agent, workspace, run: (event, inputs = {}) => runAction({ github, workspace, event, inputs }) };
  }

  test("only a branch's own events write its baseline, and the default branch's is filled", async () => {
    const { run, workspace } = await project();
    commit(workspace);
    await run(branchEvent("issue_comment"));
    await run(branchEvent("workflow_run"));
    await run({ ...pullRequest(), name: "pull_request_target", ref: "refs/heads/main" });
    expect(resultOf(await run(pullRequest())).baseline.scenarios).toBe(0);

    const trunk = await run(branchEvent("push", { branch: "trunk", defaultBranch: "trunk" }));
    expect(resultOf(trunk).scenarios[0].passed_trials).toBe(30);
    expect(messagesOf(trunk, "warning")).toEqual([]);
  });

  test("a branch's run on a dirty checkout warns that it wrote no baseline", async () => {
    const { run, workspace } = await project();
    commit(workspace, { "notes.txt": "Before" });
    writeFiles(workspace, { "notes.txt": "After" });
    expect(messagesOf(await run(PUSH), "warning")).toEqual([expect.stringContaining("wrote no baseline")]);
    expect(messagesOf(await run(pullRequest()), "warning")).toEqual([]);
  });

  test("fail-on-any blocks on one failure, with no second trial", async () => {
    const answer = wrongOnce();
    const { run, agent } = await project(() => ({ reply: answer() }));
    expect((await run(pullRequest(), { "fail-on-any": true })).outputs.verdict).toBe("failed");
    expect(agent.requests).toHaveLength(1);
  });

  test("baseline plays a version live", async () => {
    const { run } = await project(() => ({ reply: "no" }), { versions: { live: { timeout_seconds: 30 } } });
    expect(resultOf(await run(pullRequest(), { baseline: "live" }))).toMatchObject({
      baseline: { name: "live", live: true },
      scenarios: [{ change: "known_failure" }],
    });
  });

  test("a push is not compared with its own commit", async () => {
    const github = await serving(startGitHub());
    const model = await serving(startModel(() => "no"));
    const workspace = makeProject();
    commit(workspace, { "tableread.yaml": modelConfig(model.url), "scenarios/a.yaml": manyScenarios(1) });
    const step = await runAction({ github, workspace, event: PUSH, inputs: { baseline: "git:main" } });
    expect(resultOf(step)).toMatchObject({ verdict: "failed", baseline: null });
  });

  test("max-cost stops the run", async () => {
    const github = await serving(startGitHub());
    const model = await serving(startModel(() => "ok"));
    const config = modelConfig(model.url, {}, { prices: { m: { input: 1e6, output: 1e6 } } });
    const workspace = makeProject({ "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(20) });
    const step = await runAction({ github, workspace, inputs: { "max-cost": "0.50", parallelism: 1 } });
    expect(resultOf(step)).toMatchObject({ verdict: "errored", stopped: { reason: "budget" } });
  });
});
