import { expect, test } from "vitest";
import { generateScenarios } from "../../../authoring/generate/index.ts";
import { startModel } from "../../fakes/model.ts";
import { modelConfig, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

const KEY = "sk-not-a-real-key-0123456789";
const draft = (name, rest = "") =>
  `scenario: ${name}\nscript: [Hi]\nassertions: [{ transcript_contains: 19.90 }]\n${rest}`;
const answer = (...scenarios) => JSON.stringify({ scenarios });

async function setUp(answers, files = {}, rest = {}) {
  const model = await serving(startModel(() => answers[model.requests.length - 1]));
  const tools = [{ name: "find", parameters: { type: "object" } }];
  const cwd = makeProject({ "tableread.yaml": modelConfig(model.url, { tools }, rest), ...files });
  return { model, project: { cwd, env: { OPENAI_API_KEY: KEY } } };
}

test("an invalid draft is asked for once more with its errors, then dropped", async () => {
  const wrong = (name) => draft(name, "fixtures: { tools: { fnid: { returns: 1 } } }");
  const { model, project } = await setUp([answer(draft("a"), wrong("a"), wrong("c")), answer(draft("a"), wrong("c"))]);
  const { yaml, names, notes } = await generateScenarios(project, { count: 3 });
  expect(names).toEqual(["a", "a_2"]);
  expect(yaml).toContain("transcript_contains: 19.90");
  expect(notes).toEqual([expect.stringMatching(/"c" was dropped.*no tool "fnid"/)]);
  expect(model.requests).toHaveLength(2);
  expect(model.requests[1].lastUser).toContain("did you mean");
});

test.each([
  ["live", draft("a", "fixtures: { tools: { find: { cases: [{ live: { url: 'http://localhost:1' } }] } } }")],
  ["returns_file", draft("a", "fixtures: { tools: { find: { returns_file: ../tableread.yaml } } }")],
  ["lookup", draft("a", "fixtures: { tools: { find: { lookup: { file: a.json, by: id } } } }")],
  ["attach", draft("a").replace("[Hi]", "[{ attach: ../tableread.yaml }]")],
])("a draft cannot hold %s", async (key, yaml) => {
  const { project } = await setUp([answer(yaml), answer(yaml)]);
  await expect(generateScenarios(project)).rejects.toThrow(`may not hold "${key}"`);
});

test("documents are cut and lose their secrets, and the agent's model is retried", async () => {
  const files = { "long.md": "x".repeat(70_000), "short.md": `The key is ${KEY}.` };
  const { model, project } = await setUp([{ status: 500 }, answer(draft("a"))], files, { models: {} });
  const { notes } = await generateScenarios(project, { focus: "knowledge", count: 1, from: Object.keys(files) });
  expect(JSON.parse(model.requests[1].lastUser).documents.map(({ text }) => text)).toEqual([
    "The key is ***.",
    "x".repeat(59_985),
  ]);
  expect(notes).toEqual([expect.stringContaining("of long.md were read")]);
  await expect(generateScenarios(project, { focus: "knowledge" })).rejects.toThrow("needs documents");
});
