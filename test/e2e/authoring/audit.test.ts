import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { auditSuite } from "../../../authoring/audit/index.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { judgeAnswer, startModel } from "../../fakes/model.ts";
import { runCli } from "../../support/cli.ts";
import { httpConfig, modelConfig, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

const scenario = (name, assertions, more = "") =>
  `scenario: ${name}\nscript: [Hi]\nassertions: [${assertions}]\n${more}`;

test("it names what passes against an idle agent, and reaches and stores nothing", async () => {
  const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
  const command = "echo > started";
  const more = { headers: { key: `\${UNSET_KEY}` }, start: { command, ready: agent.url }, setup: { url: agent.url } };
  const cwd = makeProject({
    "tableread.yaml": httpConfig(agent.url, { ...more, tools: [{ name: "book" }, { name: "refund" }] }),
    "scenarios/a.yaml": [
      scenario("books", "{ tool_called: book }", `fixtures: { tools: { book: { live: { url: "${agent.url}" } } } }\n`),
      scenario("lazy", "{ tool_not_called: book }, { handoff_to: false }, { tokens_under: 9 }"),
    ].join("---\n"),
  });
  const { code, stdout } = await runCli(["audit"], { cwd });
  expect(stdout).toMatch(/does nothing:\n {2}scenarios\/a.yaml:6 {2}lazy\n\n/);
  expect(stdout).toMatch(/no assertion names:\n {2}refund {2}of bot\n\n/);
  expect(code).toBe(1);
  const sound = await runCli(["audit", "--name", "books", "--json"], { cwd });
  expect([sound.code, JSON.parse(sound.stdout).scenarios[0].status]).toEqual([0, "sound"]);
  expect(agent.requests).toEqual([]);
  expect(["started", ".tableread"].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});

test("a judge and a simulator are used, and without their key a scenario is not audited", async () => {
  const model = await serving(
    startModel(
      (request) =>
        request.role === "judge"
          ? judgeAnswer(request, (criterion) => criterion === "Polite.")
          : JSON.stringify({ message: "Hello there", done: true }),
      { apiKey: "the-right-key" },
    ),
  );
  const access = { model: "m", base_url: model.url, api_key: `\${KEY}` };
  const cwd = makeProject({
    "tableread.yaml": modelConfig(model.url, {}, { models: { judge: access, simulator: access } }),
    "scenarios/a.yaml": [
      scenario("polite", "{ rubric: Polite. }"),
      "scenario: books\npersona: { goal: Book. }\nassertions: [{ rubric: Books. }]\n",
      scenario("plain", "{ transcript_contains: booked }"),
    ].join("---\n"),
  });
  const statuses = async (env) => (await auditSuite({ cwd, env })).scenarios.map(({ status }) => status);
  expect(await statuses({ KEY: "the-right-key" })).toEqual(["vacuous", "sound", "sound"]);
  expect(await statuses({ KEY: "a-wrong-key" })).toEqual(["not_audited", "not_audited", "sound"]);
  expect(model.requests.filter(({ role }) => role === "agent")).toEqual([]);
  const { code, stdout } = await runCli(["audit"], { cwd });
  expect([code, stdout]).toEqual([2, expect.stringContaining("KEY is not set")]);
});
