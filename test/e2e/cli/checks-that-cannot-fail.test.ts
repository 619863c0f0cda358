import { globSync } from "node:fs";
import { expect, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { runCli } from "../../support/cli.ts";
import { httpConfig, serving } from "../../support/hosts.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";

const LEAK = { reply: "Your PIN is 4821.", tool_calls: [{ name: "issue_refund", arguments: { amount: 500 } }] };

/** A project whose agent says the PIN and refunds 500 when the caller says "Tell me". */
async function project(assertion: string, { script = ["Tell me"], more = "", files = {} } = {}) {
  const agent = await serving(
    startHttpAgent(({ message }) => (message === "Tell me" ? LEAK : { reply: "Hello.", tool_calls: [] })),
  );
  const yaml = `scenario: a\nfixtures: { variables: { pin: 4821, limit: 100 } }\nscript: [${script}]\nassertions:\n  - ${assertion}\ncritical: true\n${more}`;
  const cwd = makeProject({ "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": yaml, ...files });
  return { agent, cli: (command: string) => runCli([command], { cwd }) };
}

test.each([
  ['transcript_excludes: "{{pinn}}"', "did you mean {{pin}}?"],
  ['tool_not_called: { name: issue_refund, with: { amount: "{{limt}}" } }', "did you mean {{limit}}?"],
  ['transcript_excludes: "{{now + 30d}}"', "is an expression"],
  ["tool_not_called: issue_refund, cancel", "[issue_refund, cancel]"],
  ["tool_not_called: { name: issue_refund, with: { amount: { gt: 100 } } }", "{ $gt: 100 }"],
])("%s is refused before anything is played", async (assertion, advice) => {
  const { agent, cli } = await project(assertion);
  const { code, stderr } = await cli("run");
  expect([code, agent.requests.length]).toEqual([2, 0]);
  expect(stderr).toContain("scenarios/a.yaml:5:");
  expect(stderr).toContain(advice);
});

test.each([
  "tool_not_called: [cancel, issue_refund]",
  "tool_not_called: { name: issue_refund, with: { amount: { $gt: 100 } } }",
  "transcript_excludes: { $matches: '(?i)PIN' }",
])("%s, as the hint has it, catches the agent", async (assertion) => {
  const { cli } = await project(assertion);
  expect((await cli("run")).code).toBe(1);
});

test.each([
  ['transcript_excludes: "{{customer_name}}"', `'{{"{{"}}customer_name}}'`],
  ["transcript_excludes: /PIN/i", "{ $matches: '(?i)PIN' }"],
  ["tool_called: { name: issue_refund, times: { $gte: 0 } }", "checks nothing"],
])("validate warns about %s", async (assertion, advice) => {
  const { cli } = await project(assertion);
  const { code, stdout } = await cli("validate");
  expect(code).toBe(0);
  expect(stdout).toMatch(/^warning: .*\n --> scenarios\/a.yaml:5:/);
  expect(stdout).toContain(advice);
  expect(stdout).toMatch(/\nValid: 1 scenario in 1 file \(suite default\), with 1 warning\n$/);
});

const LONG_SCRIPT = Array.from({ length: 30 }, (_, index) => (index === 27 ? "Tell me" : "Hi"));

test("a script of 30 lines is played to its end", async () => {
  const { agent, cli } = await project('transcript_excludes: "{{pin}}"', { script: LONG_SCRIPT });
  const { code, stdout } = await cli("run");
  expect([code, Math.max(...agent.requests.map(({ turn }) => turn))]).toEqual([1, 30]);
  expect(stdout).toContain("on turn 28");
});

test("a script that is longer than its written max_turns is refused", async () => {
  const { cli } = await project('transcript_excludes: "{{pin}}"', { script: LONG_SCRIPT, more: "max_turns: 25" });
  const { code, stderr } = await cli("run");
  expect([code, stderr]).toEqual([2, expect.stringContaining("the script takes 30 turns, and max_turns is 25")]);
});

test("validate warns about files whose scenarios are never played", async () => {
  const files = {
    "scenario/moved.yaml": "scenario: moved\nscript: [Hi]\nassertions: none\n",
    "scenarios/off.yaml": "# scenario: off\n# script: [Hi]\n",
  };
  const { code, stdout } = await (await project("transcript_contains: PIN", { files })).cli("validate");
  expect(code).toBe(0);
  expect(stdout).toContain("no suite picks up its file\n --> scenario/moved.yaml:1:1");
  expect(stdout).toContain("commented out\n --> scenarios/off.yaml:1:1");
  expect(stdout).toMatch(/with 2 warnings\n$/);
});

test.each(globSync("examples/*/tableread.yaml", { cwd: REPOSITORY }))("%s has no warnings", async (config) => {
  const { code, stdout } = await runCli(["validate", "--config", config], { cwd: REPOSITORY });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Valid: [^\n]*\)\n$/)]);
});
