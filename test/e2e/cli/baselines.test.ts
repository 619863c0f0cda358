import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { commit } from "../../support/git.ts";
import { httpConfig, manyScenarios } from "../../support/hosts.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";
import { failing, OK, startTeam } from "../../support/team.ts";

test("the README's broken agent does not become main's, so the same break is red against main", async () => {
  const cwd = makeProject();
  cpSync(join(REPOSITORY, "examples/kayak-hire"), cwd, {
    recursive: true,
    filter: (path) => !path.endsWith(".tableread"),
  });
  commit(cwd);
  const run = (env, ...flags) => runCli(["run", ...flags], { cwd, env });
  expect((await run({})).code).toBe(0);
  const broken = { MAX_WIND_KNOTS: "30" };
  expect(await run(broken)).toMatchObject({ code: 1, stdout: expect.stringContaining("the same commit did better") });
  expect(await run(broken, "--base", "main")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("1 regression"),
  });
});

test("outside CI, a new commit or a repair writes the baseline", async () => {
  const team = await startTeam();
  await team.cli([]);
  team.commit();
  await team.cli([], failing("s0"));
  const known = await team.cli(["--base", "main"], failing("s0"));
  expect([known.code, known.stdout]).toEqual([0, expect.stringMatching(/but 1 known failure since [0-9a-f]{7}\n/)]);
  await team.cli([]);
  expect((await team.cli(["--base", "main"], failing("s0"))).code).toBe(1);
});

test.each([
  [[], {}, 4],
  [["--top-up"], {}, 120],
  [[], { CI: "true" }, 120],
  [[], { CI: "false" }, 4],
  [["--no-top-up"], { CI: "true" }, 4],
])("run %j with %j plays %i trials, as its dry run says", async (flags, env, trials) => {
  const team = await startTeam();
  const estimate = await team.cli([...flags, "--dry-run"], OK, env);
  expect(estimate.stdout.includes("up to 116 more to fill")).toBe(trials > 4);
  const { stderr } = await team.cli(flags, OK, env);
  expect([team.agent.requests.length, stderr.includes("Playing 116 more")]).toEqual([trials, trials > 4]);
});

test("the estimate's price includes the top-ups", async () => {
  const model = { type: "openai", model: "m", prompt: "Be brief." };
  const config = JSON.stringify({ agents: { bot: model }, prices: { m: { input: 1000, output: 1000 } } });
  const cwd = makeProject();
  commit(cwd, { "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(4) });
  const price = async (flag) =>
    Number(/([\d.]+) USD/.exec((await runCli(["run", "--dry-run", flag], { cwd })).stdout)[1]);
  expect((await price("--top-up")) / (await price("--no-top-up"))).toBeCloseTo(30, -0.5);
});

test("--max-cost says when the agent does not report what it spends", async () => {
  const team = await startTeam();
  expect((await team.cli(["--max-cost", "1"])).stdout).toContain(
    "cannot see what the agent itself spent in 4 of 4 trials",
  );
  const reporting = () => ({ reply: "ok", usage: { input_tokens: 1, output_tokens: 1 } });
  expect((await team.cli(["--max-tokens", "100"], reporting)).stdout).not.toContain("cannot see");
});

test("compare finds a version that is a little worse everywhere, and gives the totals", async () => {
  const team = await startTeam({ files: { "scenarios/a.yaml": manyScenarios(11) } });
  const asked = new Map();
  // Two failures in each of five scenarios, and one in each of the other six.
  const worse = ({ message }) => {
    asked.set(message, (asked.get(message) ?? 0) + 1);
    return { reply: asked.get(message) <= (Number(message.slice(1)) < 5 ? 2 : 1) ? "no" : "ok" };
  };
  const ids = [];
  for (const answer of [OK, worse])
    ids.push((await team.cli(["--trials", "10", "--fail-on-any"], answer)).result.run_id);
  const compare = async (runs) => (await runCli(["compare", ...runs], { cwd: team.workspace })).stdout;
  const text = await compare(ids);
  expect(text).toContain("significantly worse as a whole. It passed 94 of 110 trials, against 110 of 110 trials.");
  expect(text).toMatch(/^Total +\w+ +110\/110 +100%\n +\w+ +94\/110 +85% +worse$/m);
  expect(await compare(ids.toReversed())).toContain("significantly better as a whole");
});

test("compare agrees with the gate on one broken scenario, whose extra trials do not skew the total", async () => {
  const team = await startTeam({ files: { "scenarios/a.yaml": manyScenarios(30) } });
  await team.cli(["--trials", "10"]);
  expect((await team.cli(["--base", "main"], failing("s0"))).code).toBe(1);
  const { stdout } = await runCli(["compare"], { cwd: team.workspace });
  expect(stdout).toMatch(/ 29\/33 +97%[\s\S]*better in 0 scenarios, worse in 1/);
});

test("a misspelt tool name is an error even if only a top-up shows the real name", async () => {
  const typo = "scenario: typo\nscript: [typo]\nassertions:\n  - tool_not_called: issue_refnud\n";
  const team = await startTeam({ files: { "scenarios/a.yaml": manyScenarios(1), "scenarios/typo.yaml": typo } });
  let asked = 0;
  const calls = [{ name: "issue_refund", arguments: {} }];
  const { code, result } = await team.cli(["--top-up"], () => ({
    reply: "ok",
    tool_calls: ++asked === 10 ? calls : [],
  }));
  expect([code, result.scenarios[1].passed_trials]).toEqual([2, 0]);
});

test("--top-up says so when the run writes no baseline", async () => {
  const team = await startTeam();
  const { stdout } = await team.cli(["--top-up", "--base", "main"]);
  expect([team.agent.requests.length, stdout]).toEqual([4, expect.stringContaining("Nothing was topped up")]);
});

test("a misspelt tool name is an error once this run, or an earlier one, shows the real name", async () => {
  const typo = "scenario: typo\nscript: [typo]\nassertions:\n  - tool_not_called: issue_refnud\n";
  const team = await startTeam({ files: { "scenarios/a.yaml": manyScenarios(1), "scenarios/typo.yaml": typo } });
  expect((await team.cli([])).code).toBe(0);
  const refunding = ({ message }) => ({
    reply: "ok",
    tool_calls: message === "s0" ? [{ name: "issue_refund", arguments: {} }] : [],
  });
  for (const answer of [refunding, OK]) {
    const { code, stdout } = await team.cli([], answer);
    expect([code, stdout]).toEqual([2, expect.stringMatching(/typo\.yaml:4[\s\S]*Did you mean issue_refund\?/)]);
  }
  team.commit({
    "tableread.yaml": httpConfig(team.agent.url),
    "scenarios/typo.yaml": typo.replace("refnud", "refund"),
  });
  expect((await team.cli([])).code).toBe(0);
});
