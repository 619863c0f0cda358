import { expect, test } from "vitest";
import { listRuns } from "../../../client/runs/history.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { runCli } from "../../support/cli.ts";
import { commit } from "../../support/git.ts";
import { httpConfig, manyScenarios, play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

test("versions are played alike, compared, and kept out of main's baseline", async () => {
  const usage = { input_tokens: 3, output_tokens: 4 };
  const now = await serving(startHttpAgent(() => ({ reply: "ok", usage })));
  const old = await serving(startHttpAgent(({ message }) => ({ reply: message === "s0" ? "no" : "ok" })));
  const cwd = makeProject();
  commit(cwd, {
    "tableread.yaml": httpConfig(now.url, { versions: { old: { url: old.url } } }),
    "scenarios/a.yaml": manyScenarios(2),
  });
  const compare = (...args) => runCli(["compare", ...args], { cwd });

  const mistyped = await compare("--agent-version", "current", "--agent-version", "odl");
  expect([mistyped.code, await listRuns({ cwd, env: {} })]).toEqual([2, []]);

  const { code, stdout } = await compare("--agent-version", "old", "--trials", "6");
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /s0 +old +0\/6 +0% \(0% to 39%\).*\n +current +6\/6 +100% \(61% to 100%\) +7 .* better \(p = 0.0011\)/,
  );
  expect(stdout).toContain("significantly better in 1 scenario, worse in 0");

  const [current, earlier] = await listRuns({ cwd, env: {} });
  const reversed = JSON.parse((await compare(current.run_id, earlier.run_id, "--json")).stdout);
  expect(reversed.scenarios.map(({ scores }) => scores[1].difference.significant)).toEqual(["worse", null]);
  expect((await compare()).stdout).toContain("better in 1 scenario");
  expect((await play(cwd, { base: "main" })).scenarios[0].baseline).toBeNull();
});
