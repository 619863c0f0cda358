import { expect, test } from "vitest";
import { compile, problemsOf, scenario } from "../../../support/compile.ts";

const AGENT = "agents:\n  desk: { type: http, url: http://127.0.0.1:4310/chat, tools: [{ name: find }] }\n";
const mocking = (mock, name = "a") => scenario(name, `fixtures: { tools: { find: ${mock} } }\n`);
const project = (config, mock) => ({ "tableread.yaml": AGENT + config, "scenarios/a.yaml": mocking(mock) });
const YARD = `mocks:\n  find:\n    calm: { returns: 1 }\n    yard: { live: { url: "\${YARD_URL}" }, weight: 0 }\n`;

test("a table is stored once, however many scenarios use it", () => {
  const mocks = ["a", "b"].map((name) => mocking(`{ lookup: { file: ${name}.json, by: id } }`, name));
  const table = '[{"id":"heron"}]';
  const files = { "scenarios/a.yaml": mocks.join("---\n"), "scenarios/a.json": table, "scenarios/b.json": table };
  const { plan, scenarios } = compile(files);
  expect(JSON.stringify({ plan, scenarios }).match(/heron/g)).toHaveLength(1);
});

test("a shared mock's variables are read only if it can be played", () => {
  const env = { YARD_URL: "http://127.0.0.1:4311" };
  expect(compile(project(YARD, "{ use: auto }"), { env }).variables).toEqual({});
  expect(problemsOf(project(`${YARD}suites: { s: { tools: { find: { use: calm } } } }`, "{ use: yard }"))).toEqual([]);
  expect(problemsOf(project(YARD, "{ use: yard }")).join()).toContain("YARD_URL is not set");
  const { scenarios, variables } = compile(project(YARD, "{ use: yard }"), { env });
  expect(variables).toEqual(env);
  expect(JSON.stringify(scenarios)).not.toContain("4311");
});

test.each([
  [YARD, "{ use: clam }", 'a.yaml:4:30 the tool "find" has no shared mock "clam"'],
  ["", "{ use: auto }", "has no shared mock with a weight above 0"],
  ["", "{ cases: [{ after: fnd, returns: 1 }] }", 'the agent "desk" has no tool "fnd"'],
  ["", "{ sequence: [{ retuns: 1 }] }", 'unknown key "retuns" (did you mean "returns"?)'],
  ["", "{ returns_file: gone.json }", "scenarios/gone.json does not exist"],
  ["", "{ lookup: { file: t.json, by: idd } }", 'no record of the table has the field "idd"'],
  ["mocks: { fnd: { a: { returns: 1 } } }", "{ returns: 1 }", 'tableread.yaml:3:10 no agent has a tool "fnd"'],
  ["mocks: { find: { a: { use: a } } }", "{ use: a }", "a shared mock cannot use another"],
  ["suites: { s: { tools: { fnd: { returns: 1 } } } }", "{ returns: 1 }", 'no agent has a tool "fnd"'],
  ['suites: { s: { tools: { "*": { use: yard } } } }', "{ returns: 1 }", 'no tool has a shared mock "yard"'],
])("refuses %j with %s", (config, mock, problem) => {
  const files = { ...project(config, mock), "scenarios/t.json": '[{"id":1}]' };
  expect(problemsOf(files)).toEqual([expect.stringContaining(problem)]);
});

test("a shared mock may be for an agent that is not played", () => {
  const other = `  till: { type: http, url: "\${TILL}", tools: [{ name: pay }] }\n`;
  expect(problemsOf(project(`${other}mocks: { pay: { a: { returns: 1 } } }`, "{ returns: 1 }"))).toEqual([]);
});

test("a live mock has a url or an mcp, not both", () => {
  const mocks = "mocks: { find: { real: { live: { url: http://localhost/a, mcp: http://localhost/b } } } }";
  expect(problemsOf({ "tableread.yaml": AGENT + mocks }).join()).toContain("exactly one of `url`, `mcp`");
});
