import { expect, test, vi } from "vitest";
import { retryRun } from "../../../client/runs/rerun.ts";
import { apiError, startModel } from "../../fakes/model.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { commit } from "../../support/git.ts";
import { httpConfig, manyScenarios, modelConfig, onBothHosts, play, serving } from "../../support/hosts.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { freePort } from "../../support/server.ts";

const files = (url, count = 2) => ({
  "tableread.yaml": modelConfig(url, { api_key: `\${BOT_KEY}` }),
  "scenarios/a.yaml": manyScenarios(count),
});
const env = { BOT_KEY: "the-first-key" };

function seededCoin(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state > 2147483647 / 2;
  };
}

onBothHosts("a retry", (host) => {
  const at = (project) => ({ cwd: makeProject(project), env, ...host.connection() });

  test("completes a run that a bad key ended, and writes no baseline", async () => {
    let refusing = true;
    const model = await serving(startModel(() => (refusing ? apiError(401, "Bad key", "invalid_api_key") : "ok")));
    const options = at(files(model.url));
    const first = await host.play(options.cwd, { ...options, branch: "main", parallelism: 1 });
    expect(first).toMatchObject({ verdict: "errored", stopped: { reason: "fault" } });
    refusing = false;
    const seen = [];
    const listener = { onProgress: (progress) => seen.push(...progress.finished) };
    const again = await retryRun({ ...options, env: { BOT_KEY: "the-second-key" } }, undefined, listener);
    expect(again).toMatchObject({ run_id: first.run_id, verdict: "passed", passed: 2, stopped: null });
    expect(seen.map(({ status }) => status)).toEqual(["passed", "passed"]);
    expect(JSON.stringify(model.requests.at(-1))).toContain("the-second-key");
    const next = await host.play(options.cwd, { ...options, base: "main" });
    expect(next.scenarios.map(({ baseline }) => baseline)).toEqual([null, null]);
  });

  test("cannot be repeated until an agent that passes half of the time passes by chance", async () => {
    // This seed begins unluckily and then catches up, which is what repeated retries would wait for.
    const coin = seededCoin(17);
    const model = await serving(startModel(() => (coin() ? "ok" : "no")));
    const options = at({ ...files(model.url), "scenarios/a.yaml": manyScenarios(1, "min_pass_rate: 0.5\n") });
    let run = await host.play(options.cwd, { ...options, parallelism: 1 });
    expect(run.verdict).toBe("failed");
    // Retry until chance has brought it back to its min_pass_rate.
    for (let retries = 0; run.scenarios[0].pass_rate < 0.5; retries++) {
      expect(retries).toBeLessThan(20);
      run = await retryRun(options);
      expect(run.verdict).toBe("failed");
    }
  });

  test("plays only what failed, or all, once for each key", async () => {
    const model = await serving(startModel((request) => (request.lastUser === "s0" ? "ok" : "no")));
    const options = at(files(model.url));
    await host.play(options.cwd, { ...options, failOnAny: true, paths: ["scenarios/a.yaml"] });
    const trials = async (more) => (await retryRun({ ...options, ...more })).scenarios.map((one) => one.trials.length);
    expect(await trials({ idempotencyKey: "k" })).toEqual([1, 2]);
    expect(await trials({ idempotencyKey: "k" })).toEqual([1, 2]);
    expect(await trials({ all: true })).toEqual([2, 3]);
  });

  test("starts the agent again, and serves its mocks", async () => {
    const port = await freePort();
    const agent = `import { createServer } from "node:http"; import { json } from "node:stream/consumers";
      createServer(async (request, response) => {
        if (request.method !== "POST") return response.end();
        const answer = await fetch((await json(request)).tools_url + "/look", { method: "POST" });
        response.setHeader("content-type", "application/json").end(JSON.stringify({ reply: await answer.text() }));
      }).listen(${port}, "127.0.0.1");`;
    const url = `http://127.0.0.1:${port}`;
    const options = at({
      "agent.mjs": agent,
      "tableread.yaml": httpConfig(url, { start: { command: `"${process.execPath}" agent.mjs`, ready: url } }),
      "scenarios/a.yaml": manyScenarios(1, "fixtures: { tools: { look: { returns: ok } } }\n"),
    });
    await host.play(options.cwd, options);
    expect((await retryRun({ ...options, all: true })).scenarios[0].passed_trials).toBe(2);
  });

  test("is refused once the agent or the scenarios have changed", async () => {
    const model = await serving(startModel(() => "no"));
    const options = at(files(model.url));
    await host.play(options.cwd, { ...options, failOnAny: true });
    writeFiles(options.cwd, { "tableread.yaml": modelConfig(model.url, { prompt: "Say ok." }) });
    await expect(retryRun(options)).rejects.toThrow("The agent's settings");
    writeFiles(options.cwd, files(model.url, 1));
    await expect(retryRun(options)).rejects.toThrow("The scenarios are no longer");
    expect(model.requests).toHaveLength(2);
  });

  test("over HTTP uses the stored files, and needs the secrets again", async () => {
    const model = await serving(startModel(() => "ok"));
    // Without a relay a Worker cannot reach this model, which gives errors to retry.
    const headers = { prefer: "wait" };
    const run = await (
      await host.api("/v1/test-runs", { body: { files: files(model.url, 1), secrets: env }, headers })
    ).json();
    const retry = (body) => host.api(`/v1/test-runs/${run.run_id}/retry`, { body, headers });
    expect(await (await retry({ all: true })).text()).toContain("BOT_KEY is not set");
    expect((await (await retry({ all: true, secrets: env })).json()).scenarios[0].trials).toHaveLength(2);
  });
});

test("a key that is typed into the config comes again with a git baseline's files", async () => {
  const model = await serving(startModel(() => "ok"));
  const cwd = makeProject();
  const agent = `type: openai\n    model: m\n    prompt: hi\n    base_url: ${model.url}\n    api_key: ollama`;
  commit(cwd, { "tableread.yaml": `agents:\n  bot:\n    ${agent}\n`, "scenarios/a.yaml": manyScenarios(1) });
  await play(cwd, { baseline: "git:HEAD" });
  expect((await retryRun({ cwd, env: {}, all: true })).scenarios[0].trials).toHaveLength(2);
});

test("an interrupted run is pointed to resume", async () => {
  const model = await serving(startModel(() => new Promise(() => {})));
  const cwd = makeProject(files(model.url, 1));
  const { child, finished } = spawnCli(["run"], { cwd, env });
  await vi.waitFor(() => expect(model.requests).toHaveLength(1), 20_000).finally(() => child.kill("SIGKILL"));
  await finished;
  await expect(retryRun({ cwd, env })).rejects.toThrow(/tableread resume \w{20}/);
});

test("the commands print, report and exit as run does", async () => {
  const model = await serving(startModel(() => "no"));
  const cwd = makeProject(files(model.url, 1));
  await runCli(["run"], { cwd, env });
  const retried = await runCli(["retry", "--junit", "out.xml"], { cwd, env });
  expect([retried.code, retried.stderr]).toEqual([1, expect.stringContaining("Playing 1 trial\n")]);
  writeFiles(cwd, { "scenarios/a.yaml": manyScenarios(1).replace(": ok", ': "no"') });
  expect((await runCli(["regrade"], { cwd })).code).toBe(0);
  expect(await runCli(["retry"], { cwd, env })).toMatchObject({ code: 2, stderr: expect.stringContaining("regrade") });
});
