import { expect, test } from "vitest";
import { startModel } from "../../fakes/model.ts";
import { runCli } from "../../support/cli.ts";
import { manyScenarios, modelConfig, onBothHosts, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

/** Each conversation is one call of 15 tokens, which costs $0.15. */
const prices = { m: { input: 10_000, output: 10_000 } };
const project = (url, rest = { prices }, count = 10) => ({
  "tableread.yaml": modelConfig(url, {}, rest),
  "scenarios/a.yaml": manyScenarios(count),
});

onBothHosts("a budget", (host) => {
  test.each([{ maxTokens: 40 }, { maxCost: 0.4 }])("%o stops the run as errored", async (limit) => {
    const model = await serving(startModel(() => "ok"));
    const result = await host.play(project(model.url), { ...limit, parallelism: 1 });
    expect(result).toMatchObject({ verdict: "errored", passed: 3, stopped: { reason: "budget" } });
    expect(model.requests).toHaveLength(3);
  });

  test("that leaves a failure unsettled does not call it a regression", async () => {
    const model = await serving(startModel(({ lastUser }) => (lastUser === "s0" ? "no" : "ok")));
    const result = await host.play(project(model.url), { maxTokens: 40, parallelism: 1 });
    expect(result).toMatchObject({ verdict: "errored", blocking: 0 });
    expect(result.scenarios[0]).toMatchObject({ status: "errored", failed_trials: 1 });
  });

  test("a top-up stays inside it", async () => {
    const model = await serving(startModel(() => "ok"));
    const result = await host.play(project(model.url, { prices }, 2), { maxTokens: 150, branch: "main" });
    expect([result.verdict, model.requests.length]).toEqual(["passed", 8]);
  });

  test("on cost is refused for a model with no price", async () => {
    const model = await serving(startModel(() => "ok"));
    await expect(host.play(project(model.url, {}), { maxCost: 1 })).rejects.toThrow('needs a price for "m"');
    expect(model.requests).toEqual([]);
  });
});

test("a dry run estimates without a key or a call", async () => {
  const model = await serving(startModel(() => "ok"));
  const cwd = makeProject({
    ...project(model.url),
    "tableread.yaml": modelConfig(model.url, { api_key: `\${UNSET}` }, { prices }),
  });
  const { code, stdout } = await runCli(["run", "--dry-run", "--trials", "2", "--branch", "main", "--top-up"], { cwd });
  expect([code, model.requests]).toEqual([0, []]);
  expect(stdout).toMatch(
    /20 if every trial passes\s+up to 200 more to fill.*\s+up to 180 more to settle.*\s+roughly: +[\d,]+ tokens.* USD/,
  );
});
