import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { listRuns, loadRun } from "../../../client/runs/history.ts";
import { startActionsCache } from "../../fakes/actions-cache.ts";
import { startGitHub } from "../../fakes/github.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { branchEvent, messagesOf, pullRequest, spawnAction } from "../../support/action.ts";
import { runCli } from "../../support/cli.ts";
import { commit } from "../../support/git.ts";
import { httpConfig, manyScenarios, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

const LOOKUP = "GetCacheEntryDownloadURL";

/** A repository whose every job has a new checkout, so that only the cache connects them. Each run plays one trial. */
async function startRepository(folder = ".") {
  const state = { answer: () => ({ reply: "ok" }) };
  const [github, cache] = [await serving(startGitHub()), await serving(startActionsCache())];
  const agent = await serving(startHttpAgent((body) => state.answer(body)));
  const source = makeProject();
  const sha = commit(source, {
    [`${folder}/tableread.yaml`]: httpConfig(agent.url, {}, { gate: { top_up_trials: 0 } }),
    [`${folder}/scenarios/a.yaml`]: manyScenarios(1),
  });
  function start(event, { inputs, env } = {}) {
    const workspace = makeProject();
    cpSync(source, workspace, { recursive: true });
    const given = { "working-directory": folder, trials: 1, ...inputs };
    const step = spawnAction({ github, workspace, event, inputs: given, env: { ...cache.envFor(event), ...env } });
    const project = { cwd: join(workspace, folder), env: {} };
    return { ...step, finished: step.finished.then((ended) => ({ ...ended, project })) };
  }
  const job = (event, more) => start(event, more).finished;
  const pushEvent = branchEvent("push", { sha });
  /** What a new pull request finds: the ids of main's runs, and the trials in its baseline. */
  async function history() {
    const { project, outputs } = await job(pullRequest());
    const runs = await listRuns(project, { branch: "main", limit: 100 });
    for (const { run_id } of runs) expect((await loadRun(project, run_id)).run_id).toBe(run_id);
    const [{ baseline }] = JSON.parse(readFileSync(outputs["json-path"], "utf8")).scenarios;
    return { runs: runs.map(({ run_id }) => run_id).sort(), trials: baseline?.passed ?? 0 };
  }
  return { state, github, cache, agent, start, job, pushEvent, history, push: (more) => job(pushEvent, more) };
}

const historyOf = (...steps) => ({ runs: steps.map(({ outputs }) => outputs["run-id"]).sort(), trials: steps.length });

test("a branch's runs reach its pull requests, and no other event saves anything", async () => {
  const { cache, push, job, history } = await startRepository("apps/[Bot]");
  const first = await push();
  expect(first.stdout).toContain("No history was restored");
  expect([...messagesOf(first, "warning"), ...messagesOf(first, "error")]).toEqual([]);
  const saved = cache.entries.length;

  const others = [pullRequest(), { ...pullRequest(), name: "pull_request_target", ref: "refs/heads/main" }];
  for (const step of [first, ...(await Promise.all(others.map((event) => job(event))))]) await step.runPost();
  expect(cache.entries).toHaveLength(saved);
  expect((await job(pullRequest())).stdout.match(/Cache restored successfully/g)).toHaveLength(1);
  expect(await history()).toEqual(historyOf(first));
});

test("jobs that overlap all keep their runs, though each saves while the others upload", async () => {
  const { cache, push, history } = await startRepository();
  const first = await push();
  const { promise: allAreUploading, resolve } = Promise.withResolvers();
  let uploads = 0;
  cache.onRequest = async (operation) => {
    if (operation !== "upload") return;
    if (++uploads === 3) resolve();
    await allAreUploading;
  };
  const overlapping = await Promise.all([push(), push(), push()]);
  expect(overlapping.flatMap((step) => messagesOf(step, "warning"))).toEqual([]);
  expect(await history()).toEqual(historyOf(first, ...overlapping));
});

test.each([LOOKUP, "download"])(
  "a job for which %s fails says that it has no history, and hides none",
  async (fault) => {
    const { cache, github, push, job, history } = await startRepository();
    const first = await push();
    cache.failing.add(fault);
    const [blind] = await Promise.all([push(), job(pullRequest())]);
    expect(blind).toMatchObject({ code: 0, stdout: expect.stringContaining("No history was restored") });
    expect(github.comments[0].body).toMatch(/no baseline on main.*restore failed/);
    expect(messagesOf(blind, "warning")).toEqual([expect.stringMatching(/could not be restored.*Failed to restore/)]);
    cache.failing.clear();
    expect(await history()).toEqual(historyOf(first, blind));
  },
);

test("a cache that does not answer is given up, and the suite is played", async () => {
  const { cache, job } = await startRepository();
  cache.onRequest = () => new Promise(() => {});
  const step = await job(pullRequest());
  expect(messagesOf(step, "warning")).toEqual([expect.stringContaining("did not answer")]);
  expect(step.code).toBe(0);
});

test("the post step saves what a failed save, a later step or a killed step left", async () => {
  const { state, cache, agent, start, push, pushEvent, history } = await startRepository();
  cache.failing.add("CreateCacheEntry");
  const refused = await push();
  expect(refused.code).toBe(0);
  expect(messagesOf(await refused.runPost(), "warning")).toEqual([expect.stringContaining("could not be saved")]);
  cache.failing.clear();
  await refused.runPost();

  const second = await push();
  await runCli(["run", "--trials", "1"], { cwd: second.project.cwd, env: { CI: "true" } });
  await second.runPost();

  const [answer, asked] = [state.answer, agent.requests.length];
  state.answer = () => new Promise(() => {});
  const { child, finished } = start(pushEvent);
  await vi.waitUntil(() => agent.requests.length > asked, 30_000);
  child.kill("SIGKILL");
  await (await finished).runPost();
  state.answer = answer;
  expect(await history()).toMatchObject({ runs: { length: 4 }, trials: 3 });
});

test("the cache is left alone when it is turned off, when there is none, and with a Worker", async () => {
  const { cache, agent, push } = await startRepository();
  const asked = [];
  cache.onRequest = async (operation) => asked.push(operation);
  const [off, none, worker] = await Promise.all([
    push({ inputs: { cache: false } }),
    push({ env: { ACTIONS_CACHE_SERVICE_V2: "", ACTIONS_RESULTS_URL: "" } }),
    push({ inputs: { "api-url": agent.url, "api-token": "worker-token" } }),
  ]);
  await Promise.all([off, none, worker].map((step) => step.runPost()));
  expect([off.code, none.code, asked]).toEqual([0, 0, []]);
  expect(none.stdout).toContain("this runner has no cache service");
  expect(existsSync(join(worker.project.cwd, ".tableread"))).toBe(false);
});
