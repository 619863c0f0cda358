import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENT_TYPES } from "../../../../core/agents/index.ts";
import { mapSubschemas } from "../../../../core/config/schema/json-schema.ts";
import { CONFIG, problemsOf, scenario } from "../../../support/compile.ts";
import { SCHEMAS, underlined } from "../../../support/editor.ts";
import { REPOSITORY } from "../../../support/project.ts";

const agent = (keys) => `agents:\n  desk: { type: openai, model: m, ${keys} }\n`;
const PATHS = { config: "tableread.yaml", scenario: "scenarios/a.yaml" };

test("the examples' files fit the schemas", () => {
  const files = globSync("examples/*/{tableread.yaml,scenarios/**/*.yaml}", { cwd: REPOSITORY });
  expect(files.length).toBeGreaterThan(5);
  for (const file of files) {
    const kind = file.endsWith("tableread.yaml") ? "config" : "scenario";
    expect(underlined(kind, readFileSync(join(REPOSITORY, file), "utf8")), file).toEqual([]);
  }
});

test.each([
  ["config", `agents:\n  a:\n    type: openai\n    model: m\n    stream: \${STREAM}\n    timeout_seconds: \${WAIT:-5}`],
  ["config", agent(`api: "\${API}"`)],
  ["config", agent("start: { ready: http://localhost }, versions: { b: { start: { cwd: b }, prompt: null } }")],
  ["config", agent("versions: { b: { type: http, url: http://localhost, model: null } }")],
  ["config", agent("voice: { model: n }, defaults: { max_turns: 3, persona: null }")],
  ["config", `${CONFIG}suites:\nmodels:\n`],
  ["config", `${CONFIG}suites: { all: { trials: 2, defaults: { fixtures: { tools: { a: null } } } } }`],
  ["scenario", scenario("a", "persona: { caller_id: +15550100 }\nmax_turns: null\ntags: one")],
  ["scenario", "- { scenario: 1, script: [42], assertions: [{ tool_called: { name: a, times: { $gt: 1 } } }] }"],
])("the editor and Tableread both accept the %s %j", (kind, yaml) => {
  expect(underlined(kind, yaml)).toEqual([]);
  expect(problemsOf({ [PATHS[kind]]: yaml }, { env: { OPENAI_API_KEY: "k", STREAM: "true", API: "chat" } })).toEqual(
    [],
  );
});

test.each([
  ["config", "agents: {}", "at least 1"],
  ["config", `${CONFIG}suite: {}`, "suite"],
  ["config", "agents: { desk: { type: htp } }", "type"],
  ["config", "agents: { desk: { type: http } }", "url"],
  ["config", agent("url: http://localhost"), "url"],
  ["config", agent("timeout_seconds: soon"), "timeout_seconds"],
  ["config", agent("versions: { b: { modle: n } }"), "modle"],
  ["config", agent("voice: { modle: n }"), "modle"],
  ["config", agent("defaults: { max_turn: 1 }"), "max_turn"],
  ["config", `${CONFIG}models: { judge: { modle: m } }`, "model"],
  ["config", `${CONFIG}suites: { all: { tag: a } }`, "tag"],
  ["config", `${CONFIG}mocks: { a: { b: { retruns: 1 } } }`, "retruns"],
  ["config", `${CONFIG}prices: { m: { input: 1, output: 1, inptu: 1 } }`, "inptu"],
  ["scenario", "script: [Hello]\nassertions: [{ outcome_is: done }]", "scenario"],
  ["scenario", scenario("a", `trials: \${N}`), "trials"],
  ["scenario", scenario("a", "fixtures: { tools: { a: { cases: [{ sequence: [{ eror: x }] }] } } }"), "eror"],
  ["scenario", scenario("a", "persona: { style: trol }"), "style"],
  ["scenario", scenario("a", "fixtures: { tools: { a: { retruns: 1 } } }"), "retruns"],
  ["scenario", scenario("a").replace("Hello", "{ caler: Hello }"), "caler"],
  ["scenario", scenario("a").replace("outcome_is", "contains"), "contains"],
])("the editor and Tableread both refuse the %s %j", (kind, yaml, cause) => {
  expect(underlined(kind, yaml).join("\n")).toContain(cause);
  expect(problemsOf({ [PATHS[kind]]: yaml })).not.toEqual([]);
});

test.each(AGENT_TYPES.map(({ type }) => type))("the keys of a %s agent are known to the editor", (type) => {
  const branches = SCHEMAS["config.schema.json"].properties.agents.additionalProperties.allOf;
  const branch = branches.find((candidate) => candidate.if.properties.type.const === type);
  const keys = Object.keys(AGENT_TYPES.find((known) => known.type === type).schema.shape);
  expect(Object.keys(branch.then.properties)).toEqual(expect.arrayContaining(keys));
});

test.each(Object.keys(SCHEMAS))("every key of %s has a description", (name) => {
  const bare = [];
  function visit(schema, path) {
    for (const [key, property] of Object.entries(schema.properties ?? {})) {
      const target = SCHEMAS[name].$defs[property.$ref?.replace("#/$defs/", "")];
      if (!(target ?? property).description) bare.push(`${path}.${key}`);
    }
    return mapSubschemas(schema, (inner, key) => visit(inner, `${path}.${key}`));
  }
  visit(SCHEMAS[name], "");
  expect(bare).toEqual([]);
});
