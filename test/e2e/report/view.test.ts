import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { listRuns } from "../../../client/runs/history.ts";
import { servePages } from "../../../client/runs/view.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { httpConfig, manyScenarios, play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

async function project(answer = () => ({ reply: "ok, said the agent" })) {
  const agent = await serving(startHttpAgent(answer));
  return makeProject({ "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": manyScenarios(1) });
}
function started(args, cwd) {
  const program = spawnCli(args, { cwd });
  onTestFinished(() => void program.child.kill("SIGKILL"));
  return program;
}
const viewing = (cwd) => serving(servePages({ cwd, env: {}, report: console.error }));
const textAt = async (url) => (await fetch(url)).text();
const PATIENCE = { timeout: 30_000 };

test("`view` serves the latest run and the history until Ctrl-C", async () => {
  const cwd = await project();
  const [first, latest] = [await play(cwd), await play(cwd)];
  const { child, output, finished } = started(["view"], cwd);
  await vi.waitFor(() => expect(output.stdout).toContain("Ctrl-C"), PATIENCE);
  const [run, history] = output.stdout.match(/http:\/\/127\.0\.0\.1\S+/g);
  expect(run).toContain(latest.run_id);
  expect(await textAt(`${run}/scenarios/1/trials/1`)).toContain("said the agent");
  expect(await textAt(history)).toContain(first.run_id);

  const { port } = new URL(run);
  expect(await runCli(["view", "--port", port], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`the port ${port} is in use`),
  });
  child.kill("SIGINT");
  expect(await finished).toMatchObject({ code: 0, stderr: "" });
});

test("with no history it says so, and stores nothing", async () => {
  const cwd = await project();
  await expect(viewing(cwd)).rejects.toThrow("There is no run of tableread.yaml yet.");
  expect(existsSync(join(cwd, ".tableread"))).toBe(false);
});

test("it answers only to loopback's names, and only with pages", async () => {
  const cwd = await project();
  const { run_id } = await play(cwd);
  const { run } = await viewing(cwd);
  const statusAs = async (host) => (await once(get(run, { headers: { host } }), "response"))[0].resume().statusCode;
  const hosts = ["localhost:8080", "rebound.test", "localhost.rebound.test"];
  expect(await Promise.all(hosts.map(statusAs))).toEqual([200, 403, 403]);

  const status = async (path, method) => (await fetch(new URL(path, run), { method })).status;
  expect(await status(run, "DELETE")).toBe(405);
  expect(await status(`/v1/test-runs/${run_id}`, "DELETE")).toBe(404);
  for (const id of ["0".repeat(20), "..%2Fother"]) expect(await status(`/runs/${id}`, "GET")).toBe(404);
  expect(readdirSync(join(cwd, ".tableread/runs")).filter((name) => !name.startsWith(run_id))).toEqual([]);
});

test("it shows a run that another process plays, and does not take it over when that dies", async () => {
  let asked = 0;
  const cwd = await project(() => new Promise(() => asked++));
  const player = started(["run"], cwd);
  await vi.waitFor(() => expect(asked).toBe(1), PATIENCE);
  const { run } = await viewing(cwd);
  expect(await textAt(run)).toMatch(/<body[^>]* data-live/);
  player.child.kill("SIGKILL");
  await player.finished;
  expect(await textAt(run)).toContain("The run was interrupted");
  expect(await listRuns({ cwd, env: {} })).toMatchObject([{ interrupted: true }]);
  expect(asked).toBe(1);
});

test("a trial's page words its passed checks, and does not blame the connection for missing usage", async () => {
  const agent = await serving(startHttpAgent(() => ({ reply: "ok, 1.50", tool_calls: [{ name: "find" }] })));
  const script = "script: [{ caller: Hi, expect: [{ contains: 1.50 }, { excludes: [a b, c] }] }]";
  const checks = ["tool_called:\n      name: find", "transcript_contains: [ok,\n      ok]", "tokens_under: 9 # few"];
  const cwd = makeProject({
    "tableread.yaml": httpConfig(agent.url),
    "scenarios/a.yaml": `scenario: a\n${script}\nassertions:\n  - ${checks.join("\n  - ")}\n`,
  });
  await play(cwd);
  const page = await textAt(`${(await viewing(cwd)).run}/scenarios/1/trials/1`);
  expect(Array.from(page.matchAll(/-c-\d">([^<]+)<p/g), ([, label]) => label)).toEqual([
    "Tokens under: 9",
    "Transcript contains: 1.50",
    "Transcript excludes: [a b, c]",
    "Tool called, as line 4 asks",
    "Transcript contains, as line 6 asks",
  ]);
  expect(page).toContain("The agent does not report what a check needs");
});

test("a run of another version is no flip in the history", async () => {
  let reply = "ok";
  const agent = await serving(startHttpAgent(() => ({ reply })));
  const config = httpConfig(agent.url, { versions: { next: { timeout_seconds: 20 } } });
  const cwd = makeProject({ "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(1) });
  await play(cwd);
  reply = "no";
  await play(cwd, { version: "next", failOnAny: true });
  const page = await textAt((await viewing(cwd)).history);
  expect(page).toMatch(/<h2>Agent bot<.*<h2>Agent bot, version next</s);
  expect(page).not.toContain("1 flip");
});
