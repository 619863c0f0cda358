import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { auditSuite } from "../../../authoring/audit/index.ts";
import { listRuns } from "../../../client/history.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { judgeAnswer, startModel } from "../../fakes/model.ts";
import { runCli } from "../../support/cli.ts";
import { httpConfig, modelConfig, play, serving } from "../../support/hosts.ts";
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

test("it lists shared mocks that nothing uses, and mocks that the latest run did not call", async () => {
  const model = await serving(
    startModel(({ toolResults }) => (toolResults[0] ? "ok" : { toolCalls: [{ name: "find" }] })),
  );
  const mocks = { find: { used: { returns: 1 }, nightly: { returns: 2 }, spare: { returns: 3 } } };
  const suites = { core: {}, night: { tools: { "*": { use: "nightly" } } } };
  const fixtures = "fixtures:\n  tools:\n    find: { use: used }\n    book: { returns: 1 }\n";
  const cwd = makeProject({
    "tableread.yaml": modelConfig(model.url, { tools: [{ name: "find" }, { name: "book" }] }, { mocks, suites }),
    "scenarios/a.yaml": scenario("a", "{ tool_called: find }", fixtures),
  });
  const place = { cwd, env: {} };
  expect(await auditSuite(place)).toMatchObject({ unreferenced_mocks: [{ name: "spare" }], uncalled_mocks: null });
  const { run_id } = await play(cwd);
  const uncalled = [{ tool: "book", file: "scenarios/a.yaml", line: 7 }];
  expect((await auditSuite(place)).uncalled_mocks).toEqual({ run_id, mocks: uncalled });
  expect(await listRuns(place)).toHaveLength(1);
});

test("forbidding a word that the stand-in happens to say proves nothing", async () => {
  const cwd = makeProject({
    "tableread.yaml": httpConfig("http://localhost:1"),
    "scenarios/a.yaml": [
      scenario("forbids", "{ transcript_excludes: [good, thanks] }"),
      "scenario: step\nscript: [{ caller: Hi, expect: [{ excludes: you }] }]\n",
      scenario("asks", "{ transcript_excludes: good }, { transcript_contains: booked }"),
    ].join("---\n"),
  });
  const { scenarios } = await auditSuite({ cwd, env: {} });
  expect(scenarios.map(({ status }) => status)).toEqual(["vacuous", "vacuous", "sound"]);
});
