import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { listRuns } from "../../../client/runs/history.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { httpConfig, manyScenarios, onBothHosts, play, serving } from "../../support/hosts.ts";
import { makeProject, writeFiles } from "../../support/project.ts";

async function project(answer = () => ({ reply: "ok" })) {
  const { url } = await serving(startHttpAgent(answer));
  const cwd = makeProject({ "tableread.yaml": httpConfig(url), "scenarios/a.yaml": manyScenarios(1) });
  const keep = (keep_days) => writeFiles(cwd, { "tableread.yaml": httpConfig(url, {}, { history: { keep_days } }) });
  return { cwd, keep, cli: (...args) => runCli(args, { cwd }) };
}

onBothHosts("retention", (host) => {
  test("a pull request or a side branch cannot shorten it, and main leaves the last 10 runs", async () => {
    const { cwd, keep } = await project();
    const ids = [];
    const run = async (options) => {
      const result = await host.play(cwd, { project: "kept", failOnAny: true, ...options });
      ids.push(result.run_id);
    };
    const stored = async () =>
      host.name === "embedded"
        ? await listRuns({ cwd, env: {}, project: "kept" })
        : (await (await host.api("/v1/test-runs?project=kept")).json()).runs;
    for (let count = 0; count < 10; count++) await run({ branch: "main" });
    keep(0);
    await run({ branch: "main", base: "main" });
    await run({ branch: "change" });
    expect(await stored()).toHaveLength(12);
    await run({ branch: "main" });
    expect((await stored()).map(({ run_id }) => run_id).reverse()).toEqual(ids.slice(3));
    if (host.name === "embedded") expect(readdirSync(join(cwd, ".tableread/runs")).join()).not.toContain(ids[0]);
    else expect((await host.api(`/v1/test-runs/${ids[0]}`)).status).toBe(404);
  });
});

test("after 90 days an abandoned run, its Runner and an unused baseline are gone", async () => {
  const asked = Promise.withResolvers();
  let hangs = true;
  const { cwd } = await project(() => (hangs ? new Promise(() => asked.resolve()) : { reply: "ok" }));
  const killed = spawnCli(["run"], { cwd });
  await asked.promise;
  killed.child.kill("SIGKILL");
  await killed.finished;
  hangs = false;
  const [abandoned] = await listRuns({ cwd, env: {} });
  const files = () => readdirSync(join(cwd, ".tableread"), { recursive: true }).join();
  await play(cwd, { branch: "old" });
  for (let count = 0; count < 10; count++) await play(cwd);
  expect(files()).toContain(`runners/${abandoned.run_id}`);

  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 91 * 86_400_000, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  await play(cwd);
  expect(files()).not.toContain(abandoned.run_id);
  expect((await play(cwd, { base: "old" })).scenarios[0].baseline).toBeNull();
});

test("runs, show and delete find a run by default or by the start of its id", async () => {
  const { cwd, cli } = await project();
  expect(await cli("show")).toMatchObject({ code: 2, stderr: expect.stringContaining("no run of tableread.yaml") });
  const [first, second] = [await play(cwd, { trials: 2 }), await play(cwd)];
  expect(JSON.parse((await cli("runs", "--json")).stdout).map((run) => run.run_id)).toEqual([
    second.run_id,
    first.run_id,
  ]);
  const shown = await cli("show", first.run_id.slice(0, 8), "--name", "s0", "--json", "out.json");
  expect(shown.stdout).toMatch(/Trial 2: passed.*\n +1 caller s0\n +1 agent +ok/);
  expect(JSON.parse(readFileSync(join(cwd, "out.json"), "utf8")).run_id).toBe(first.run_id);
  expect((await cli("delete")).stdout).toContain(second.run_id);
  expect((await cli("delete", "--suite", first.suite)).stdout).toContain("Deleted 1 run ");
  expect((await cli("runs")).stdout).toBe("No runs.\n");
});

test("cancel ends a run that another process is playing", async () => {
  const asked = Promise.withResolvers();
  const { cwd, cli } = await project(() => new Promise(() => asked.resolve()));
  const running = spawnCli(["run"], { cwd });
  onTestFinished(() => void running.child.kill("SIGKILL"));
  await asked.promise;
  expect(await cli("delete")).toMatchObject({ code: 2, stderr: expect.stringContaining("Cancel it first") });
  expect(await cli("cancel")).toMatchObject({ code: 0, stdout: expect.stringContaining("Cancelled the run") });
  expect(await running.finished).toMatchObject({ code: 2, stdout: expect.stringContaining("The run was cancelled") });
});
