import { expect, test } from "vitest";
import { auditSuite } from "../../../authoring/audit/index.ts";
import { listRuns } from "../../../client/runs/history.ts";
import { startModel } from "../../fakes/model.ts";
import { httpConfig, modelConfig, play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

const scenario = (name, assertions, more = "") =>
  `scenario: ${name}\nscript: [Hi]\nassertions: [${assertions}]\n${more}`;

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
  const project = { cwd, env: {} };
  expect(await auditSuite(project)).toMatchObject({ unreferenced_mocks: [{ name: "spare" }], uncalled_mocks: null });
  const { run_id } = await play(cwd);
  const uncalled = [{ tool: "book", file: "scenarios/a.yaml", line: 7 }];
  expect((await auditSuite(project)).uncalled_mocks).toEqual({ run_id, mocks: uncalled });
  expect(await listRuns(project)).toHaveLength(1);
});

test("forbidding a word that the idle agent happens to say proves nothing", async () => {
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
