import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { deleteRun } from "../../../client/runs/history.ts";
import { runSuite } from "../../../client/runs/start.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { httpConfig, manyScenarios, onBothHosts, serving } from "../../support/hosts.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../support/project.ts";

const MAIN = { branch: "main" };
const FEATURE = { branch: "feature" };
const PULL = { branch: "change", base: "main" };

/** A project with two agents, which give whatever answer a run is played with. An answer with "ok" passes. */
async function steered(host, { scenarios = 1, history = {} } = {}) {
  let answer = () => "ok";
  const { url } = await serving(startHttpAgent(() => ({ reply: answer() })));
  const agents = { bot: { type: "http", url }, other: { type: "http", url } };
  const config = httpConfig(url, {}, { agents, gate: { baseline_trials: 4 }, history });
  const cwd = makeProject({ "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(scenarios) });
  const connection = host.connection();
  return {
    cwd,
    run(options, reply) {
      answer = typeof reply === "function" ? reply : () => reply;
      return host.play(cwd, { ...connection, ...options });
    },
    remove: ({ run_id }) => deleteRun({ cwd, env: {}, ...connection }, run_id),
  };
}

/** Where the first scenario's passing conversation came from and what the agent said in it, or why there is none. */
function compared({ scenarios: [{ last_passing, no_last_passing, baseline_transcript }] }) {
  if (!last_passing) return no_last_passing;
  return `${last_passing.source} ${last_passing.branch}: ${(last_passing.transcript ?? baseline_transcript)[1].text}`;
}

test("a new branch is compared with the baseline that an earlier release stored for main", async () => {
  const sample = join(REPOSITORY, "test/stored/format-3");
  const cwd = makeProject();
  cpSync(join(sample, "project"), cwd, { recursive: true });
  cpSync(join(sample, "embedded/storage"), join(cwd, ".tableread"), { recursive: true });
  const { run_id, commit, created_at } = JSON.parse(readFileSync(join(sample, "embedded/result.json"), "utf8"));
  const { url } = await serving(startHttpAgent(() => ({ reply: "No idea." })));
  const { scenarios } = await runSuite({ cwd, env: { AGENT_URL: url }, project: "stored", branch: "feat" });
  expect(scenarios[1].last_passing).toMatchObject({
    source: "earlier_run",
    branch: "main",
    run_id,
    commit,
    created_at,
  });
  expect(scenarios[1].last_passing.transcript.at(-1).text).toContain("nine");
});

onBothHosts("the last passing conversation", (host) => {
  test("of main serves a feature branch, until that has one of its own, and the gate is not told", async () => {
    const { run } = await steered(host);
    const main = await run({ ...MAIN, commit: "abc" }, "ok, main");
    expect(compared(main)).toBeUndefined();
    const broken = await run(FEATURE, "no");
    expect(broken.scenarios[0]).toMatchObject({
      ...{ change: "new", baseline: null, blocking: true },
      last_passing: { run_id: main.run_id, commit: "abc", created_at: main.created_at },
    });
    expect(compared(broken)).toBe("earlier_run main: ok, main");
    await run({ ...FEATURE, writeBaseline: false }, "ok, feature");
    await run(MAIN, "ok, newer");
    expect(compared(await run(FEATURE, "no"))).toBe("earlier_run feature: ok, feature");
  });

  test("outlives its run while main stays broken", async () => {
    const { run, remove } = await steered(host, { history: { keep_days: 0 } });
    const green = await run({ ...MAIN, defaultBranch: "main" }, "ok, once");
    const seen = [];
    for (let count = 0; count < 20; count++) seen.push(compared(await run({ ...MAIN, defaultBranch: "main" }, "no")));
    expect(seen).toEqual(["baseline main: ok, once", ...Array(19).fill("earlier_run main: ok, once")]);
    await expect(remove(green)).rejects.toThrow(/no (such )?run/);
  }, 60_000);

  test("is the baseline's for a regression, and otherwise one of the same run", async () => {
    const { run } = await steered(host);
    await run(MAIN, "ok, main");
    await run(PULL, "ok, first push");
    const regressed = await run(PULL, "no");
    expect(compared(regressed)).toBe("baseline main: ok, main");
    expect(regressed.scenarios[0].last_passing.transcript).toBeUndefined();
    let asked = 0;
    expect(compared(await run(PULL, () => (asked++ === 0 ? "no" : "ok, again")))).toBe("this_run change: ok, again");
  });

  test("never comes from another pull request, project or agent, or from a scenario since edited", async () => {
    const { run, cwd } = await steered(host);
    await run({ branch: "main", base: "release" }, "ok, from a fork");
    await run({ ...MAIN, project: crypto.randomUUID() }, "ok, elsewhere");
    await run({ ...MAIN, agent: "other" }, "ok, the other agent");
    expect(compared(await run(MAIN, "no"))).toBe("never_passed");
    await run(MAIN, "ok");
    writeFiles(cwd, { "scenarios/a.yaml": manyScenarios(1).replace("[s0]", "[Hello]") });
    expect(compared(await run(MAIN, "no"))).toBe("never_passed");
  });

  test("is gone once its run and the copy are deleted, and the result says so", async () => {
    const { run, remove } = await steered(host);
    const runs = [await run(MAIN, "ok"), await run(FEATURE, "no")];
    for (const one of runs) await remove(one);
    expect(compared(await run(MAIN, "no"))).toBe("deleted");
  });

  test("is fetched for 100 scenarios, and the others say why they have none", async () => {
    const { run } = await steered(host, { scenarios: 102 });
    await run({ ...MAIN, writeBaseline: false }, "ok");
    const { scenarios } = await run({ ...MAIN, writeBaseline: false }, "no");
    expect(scenarios.map(({ last_passing, no_last_passing }) => last_passing?.source ?? no_last_passing)).toEqual([
      ...Array(100).fill("earlier_run"),
      ...Array(2).fill("too_many_failures"),
    ]);
  }, 60_000);
});
