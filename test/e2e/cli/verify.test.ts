import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { deleteRun } from "../../../client/runs/history.ts";
import { retryRun } from "../../../client/runs/rerun.ts";
import { verifyAgent } from "../../../client/runs/verify.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { runCli } from "../../support/cli.ts";
import { commit, git } from "../../support/git.ts";
import { httpConfig, manyScenarios, play, serving } from "../../support/hosts.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { startWorkerd } from "../../support/workerd.ts";

async function project(connection = {}) {
  const state = { reply: "ok" };
  const { url } = await serving(startHttpAgent(({ message }) => ({ reply: message === "s0" ? state.reply : "ok" })));
  const cwd = makeProject();
  commit(cwd, {
    "tableread.yaml": httpConfig(url, { headers: { key: `\${KEY}` } }, { gate: { top_up_trials: 0 } }),
    "scenarios/a.yaml": manyScenarios(2, "trials: 2\n"),
    "bot.js": "1",
  });
  const options = { cwd, env: {}, project: crypto.randomUUID(), ...connection };
  const run = (more) => play(cwd, { ...options, env: { KEY: "a-secret-value" }, ...more });
  const verify = async (more) => {
    const { verified, earlier, reasons } = await verifyAgent({ ...options, ...more });
    return verified ? (earlier ? "verified before" : "verified") : reasons.join(" ");
  };
  return { cwd, state, options, run, verify };
}

describe.each(["embedded", "workerd"])("verify on %s", (name) => {
  let worker: Awaited<ReturnType<typeof startWorkerd>> | undefined;
  beforeAll(async () => {
    if (name === "workerd") worker = await startWorkerd();
  });
  afterAll(() => worker?.close());

  test("only a whole run of this agent counts, and a rollback outlives its run", async () => {
    const { cwd, options, run, verify } = await project(
      worker && { apiUrl: worker.url, apiToken: async () => worker.token },
    );
    expect(await verify()).toContain("no stored run");
    await run({ names: ["s0"] });
    expect(await verify()).toContain("only a part");
    await run({ trials: 1 });
    expect(await verify()).toContain("s0 was judged in 1 of the 2 trials");
    const { run_id } = await run();
    writeFiles(cwd, { "report.xml": "" });
    expect(await verify()).toBe("verified");
    for (const change of [{ "bot.js": "2" }, { "bot.js": "1", "new.js": "" }]) {
      writeFiles(cwd, change);
      expect(await verify()).toContain("another agent");
    }
    git(cwd, "clean", "--force");
    await deleteRun(options, run_id);
    expect(await verify()).toBe("verified before");
  });
});

test("a known failure does not verify, and an older pass does not hide it", async () => {
  const { state, run, verify } = await project();
  await run({ branch: "other" });
  state.reply = "no";
  await run({ trials: 4 });
  expect((await run({ base: "main" })).verdict).toBe("passed");
  expect(await verify()).toMatch(/s0 passed 0 of \d+ trials, under its min_pass_rate of 0.7/);
});

test("a run of uncommitted work holds for its commit, and --revision replaces the tree", async () => {
  const { cwd, run, verify, options } = await project();
  writeFiles(cwd, { "bot.js": "2" });
  await run();
  commit(cwd);
  expect(await verify()).toBe("verified");
  await run({ revision: "v1" });
  const cli = (revision) => runCli(["verify", "--project", options.project, "--revision", revision], { cwd });
  expect((await cli("v2")).code).toBe(1);
  writeFiles(cwd, { "scenarios/a.yaml": manyScenarios(2, "critical: true\n") });
  expect(await verify({ revision: "v1" })).toContain("played different scenarios, or with a different min_pass_rate");
  git(cwd, "restore", ".");
  expect((await cli("v1")).code).toBe(0);
});

test("retrying until the pass rate is back does not verify the agent", async () => {
  const { state, options, run, verify } = await project();
  state.reply = "no";
  await run();
  state.reply = "ok";
  let retried: Awaited<ReturnType<typeof retryRun>>;
  for (let n = 0; n < 5; n++) retried = await retryRun({ ...options, env: { KEY: "a-secret-value" } });
  expect(retried.scenarios[0].pass_rate).toBeGreaterThan(0.7);
  expect(await verify()).toContain("s0 blocked its run before a retry");
});
