import { expect, test } from "vitest";
import { compileSuite } from "../../../../core/config/compile.ts";
import { uploadedRepository } from "../../../../core/config/files.ts";
import { LIMITS } from "../../../../core/util/limits.ts";
import { CONFIG, problemsOf, refusals, STARTED_AT, scenario } from "../../../support/compile.ts";

const inScenario = (text) => problemsOf({ "scenarios/a.yaml": text });
const inConfig = (text, options = {}) => problemsOf({ "tableread.yaml": text }, options);
const HEAD = "scenario: a\nscript: [Hello]\n";

test("a misspelt key or assertion gets the nearest one", () => {
  expect(inScenario(`${HEAD}asserts:\n  - outcome_is: done`)).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:3:1 unknown key "asserts" (did you mean "assertions"?)",
    ]
  `);
  expect(inScenario(`${HEAD}assertions:\n  - transcript_contians: hi`)).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:4:5 unknown key "transcript_contians" (did you mean "transcript_contains"?)",
    ]
  `);
  expect(inScenario("scenario: a\nscript:\n  - caller: Hi\n    expect:\n      - contians: hi")).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:5:9 unknown key "contians" (did you mean "contains"?)",
    ]
  `);
  expect(inConfig("agents:\n  desk:\n    type: http\n    ulr: http://127.0.0.1:4310")).toMatchInlineSnapshot(`
    [
      "tableread.yaml:4:5 unknown key "ulr" (did you mean "url"?)",
    ]
  `);
  expect(inConfig("agents:\n  desk:\n    type: opnai")).toMatchInlineSnapshot(`
    [
      "tableread.yaml:3:5 unknown agent type "opnai" (did you mean "openai"?)",
    ]
  `);
  expect(inConfig(CONFIG.replace("agents", "agent"))).toMatchInlineSnapshot(`
    [
      "tableread.yaml:1:1 unknown key "agent" (did you mean "agents"?)",
    ]
  `);
});

test("a scenario needs something to say and something to check", () => {
  expect(inScenario("scenario: a")).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:1:1 the scenario "a" has nothing to say (give it a "script", or a persona with a "goal")",
      "scenarios/a.yaml:1:1 the scenario "a" checks nothing (give it "assertions" or an "expect" on a step, or say "assertions: none")",
    ]
  `);
  expect(
    inScenario(`${HEAD}fixtures:\n  variables:\n    assertions:\n      - outcome_is: done`),
  ).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:5:5 "assertions" is indented under another key, so it checks nothing (move it to the left, in line with "scenario"; if it is data, put the key in quotes)",
    ]
  `);
  expect(inScenario("scenario: a\nscript:\n  - Hi\n  - expect: { contains: hi }")).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:4:5 this step has nothing to say (put "expect" in the step whose answer it checks, in line with "caller")",
    ]
  `);
});

test("wrong values in several files are reported together, in order", () => {
  expect(
    problemsOf({
      "tableread.yaml": `${CONFIG}defaults: { max_turns: 201 }`,
      "scenarios/a.yaml": scenario("a", "trials: many\ncritical: yes\npersona: { style: terce }"),
      "scenarios/b.yaml": scenario("b", "fixtures:\n  now: tomorrow\n  tools:\n    find: { returns: 1, error: no }"),
    }),
  ).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:4:1 "trials" must be a number, not the text "many"",
      "scenarios/a.yaml:5:1 "critical" must be true or false, not the text "yes"",
      "scenarios/a.yaml:6:12 "style" cannot be "terce" (did you mean "terse"?)",
      "scenarios/b.yaml:5:3 "now" must be a date, or a date and time with its offset, such as 2027-03-02T09:00:00+01:00",
      "scenarios/b.yaml:7:5 "find" needs exactly one of \`returns\`, \`returns_file\`, \`error\`, \`sequence\`, \`cases\`, \`lookup\`, \`use\`, \`live\`, \`run\`",
      "tableread.yaml:3:13 "max_turns" must be at most 200",
    ]
  `);
});

test("text that YAML would misread is refused with the fix", () => {
  const saying = (line) => inScenario(`scenario: a\nassertions: [{ outcome_is: done }]\nscript:\n  - ${line}`);
  expect(saying("caller: Where is order #7?")).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:4:13 YAML reads "#7?" as a comment, which would cut this text short (put the whole text in quotes, or put a space after "#" if it is a comment)",
    ]
  `);
  expect(saying("One thing: is it open")).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:4:5 unknown key "One thing" (if this is text with ": " or "," in it, put it in quotes)",
    ]
  `);
  expect(saying("caller: {{name}}")).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:4:14 a key must be plain text (if this is text that starts with "{{", put the whole text in quotes)",
    ]
  `);
  expect(inScenario("scenario: a\nscript:\n\t- Hi")).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:3:1 invalid YAML: Tabs are not allowed as indentation (indent with spaces)",
    ]
  `);
  expect(inScenario(scenario("a") + scenario("b"))).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:4:1 "scenario" is given twice (keep one; between two scenarios, put a line of "---")",
    ]
  `);
});

test("a scenario name must be unique", () => {
  expect(problemsOf({ "scenarios/b.yaml": `${scenario("b")}---\n${scenario("a")}` })).toMatchInlineSnapshot(`
    [
      "scenarios/b.yaml:5:1 the scenario name "a" is already used at scenarios/a.yaml:1 (give one of them another name)",
    ]
  `);
});

test("a file that is missing, outside, empty or not UTF-8", () => {
  const config = (path) => `agents:\n  desk:\n    type: http\n    url: http://127.0.0.1:4310\n    tools_file: ${path}`;
  expect(problemsOf({ "tableread.yaml": config("tool.json"), "tools.json": "[]" })).toMatchInlineSnapshot(`
    [
      "tableread.yaml:5:5 tool.json does not exist (did you mean tools.json?)",
    ]
  `);
  expect(inConfig(config("../tools.json"))).toMatchInlineSnapshot(`
    [
      "tableread.yaml:5:5 "../tools.json" is outside the repository (give a path from this file's folder that stays inside it)",
    ]
  `);
  expect(inConfig("# nothing yet")).toMatchInlineSnapshot(`
    [
      "tableread.yaml:1 tableread.yaml is empty",
    ]
  `);
  expect(inScenario({ base64: btoa("scenario: a\ndescription: caf\xe9") })).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:2 scenarios/a.yaml is not UTF-8 text (save it as UTF-8)",
    ]
  `);
});

test("an empty selection is an error", () => {
  const files = { "scenarios/a.yaml": scenario("books", "tags: [smoke]") };
  expect(problemsOf(files, { names: ["boks"], tags: ["smok"] })).toMatchInlineSnapshot(`
    [
      "no scenario is named "boks" (did you mean "books"?)",
      "no scenario has the tag "smok" (did you mean "smoke"?)",
    ]
  `);
  expect(problemsOf(files, { suite: "defualt" })).toMatchInlineSnapshot(`
    [
      "the config has no suite "defualt" (did you mean "default"?)",
    ]
  `);
  expect(problemsOf(files, { agent: "dsk" })).toMatchInlineSnapshot(`
    [
      "the config has no agent "dsk" (did you mean "desk"?)",
    ]
  `);
  expect(problemsOf(files, { version: "live" })).toMatchInlineSnapshot(`
    [
      "tableread.yaml:2:3 the agent "desk" has no version "live"",
    ]
  `);
  expect(inConfig(`${CONFIG}suites:\n  core: { tags: [slow] }`)).toMatchInlineSnapshot(`
    [
      "tableread.yaml:4:3 the suite "core" selects no scenario (tags or names rule out all 1 that were found)",
    ]
  `);
  expect(inConfig(`${CONFIG}suites:\n  core: { scenarios: [scenarios, tests/*.yaml] }`)).toMatchInlineSnapshot(`
    [
      "tableread.yaml:4:34 no scenario file matches "tests/*.yaml" (patterns start at the config's folder)",
    ]
  `);
});

test("a missing model or variable is reported before the run starts", () => {
  expect(inScenario(`${HEAD}assertions:\n  - rubric: Is polite.`)).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:4:5 this needs a judge, and the config names none (add models: { judge: { model: … } } to the config)",
    ]
  `);
  expect(
    problemsOf({
      "tableread.yaml": "agents:\n  desk: { type: openai, model: m, prompt_file: prompt.md }",
      "prompt.md": "Be brief.\nYou work at {{shop}}.",
      "scenarios/a.yaml": scenario("a", "fixtures: { variables: { shops: Quay } }"),
    }),
  ).toMatchInlineSnapshot(`
    [
      "prompt.md:2:13 the prompt reads {{shop}}, which is not set (the scenario "a" does not set it in fixtures.variables; did you mean "shops"?)",
      "tableread.yaml:2:3 the environment variable OPENAI_API_KEY is not set (set it, or put it in a .env file beside the config)",
    ]
  `);
});

test("input past a limit is refused", () => {
  const tens = (name) => Array(10).fill(`*${name}`).join(", ");
  const aliases = [1, 2, 3, 4, 5, 6].map((level) => `k${level}: &k${level} [${tens(`k${level - 1}`)}]`);
  expect(inScenario(["k0: &k0 x", ...aliases].join("\n"))).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:7:15 the file holds more than 500000 values once its aliases are expanded",
    ]
  `);
  expect(inScenario(`${"[".repeat(70)}${"]".repeat(70)}`)).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml:1:66 values are nested more than 64 deep",
    ]
  `);
  expect(inScenario("#".repeat(LIMITS.yamlFileBytes + 1))).toMatchInlineSnapshot(`
    [
      "scenarios/a.yaml scenarios/a.yaml is larger than the limit of 2 MB (split it into several files)",
    ]
  `);
  const eleven = Array.from({ length: 11 }, (_, index) => scenario(`s${index}`, "trials: 10000\n"));
  expect(inScenario(eleven.join("---\n"))).toMatchInlineSnapshot(`
    [
      "a run may hold at most 100000 trials (lower the trials, or split the suite)",
    ]
  `);
});

test("a blank scenario file is refused, and one that is commented out is not", () => {
  expect(problemsOf({ "scenarios/b.yaml": "\n" })).toEqual(["scenarios/b.yaml:1 scenarios/b.yaml is empty"]);
  expect(problemsOf({ "scenarios/b.yaml": "# scenario: b\n" })).toEqual([]);
});

test("tools and variables are checked against those that the agent declares", () => {
  const fixtures = "fixtures:\n  variables: { shops: Quay }\n  tools: { refnd: { returns: ok } }";
  expect(
    problemsOf({
      "tableread.yaml": CONFIG.replace(" }", ", tools: [{ name: refund }], variables: [shop] }"),
      "scenarios/a.yaml": `${HEAD}assertions:\n  - tool_not_called: refunds\n  - tool_called: "*"\n${fixtures}`,
    }),
  ).toEqual([
    'scenarios/a.yaml:4:5 the agent "desk" has no tool "refunds" (did you mean "refund"?)',
    'scenarios/a.yaml:7:16 the agent "desk" has no variable "shops" (did you mean "shop"?)',
    'scenarios/a.yaml:8:12 the agent "desk" has no tool "refnd" (did you mean "refund"?)',
  ]);
});

test("leftovers from pasting get a hint", () => {
  expect(inScenario(scenario("a").replace(" ", "\u00a0"))).toEqual([
    "scenarios/a.yaml:1:1 invalid YAML: Implicit keys need to be on a single line (this line holds a no-break space: type an ordinary one)",
  ]);
  expect(inScenario(`\`\`\`yaml\n${scenario("a")}\`\`\``)[0]).toMatch(
    /^scenarios\/a.yaml:1:1 .*remove the Markdown code fence/,
  );
});

test.each([
  ["scenario: a\nscript:\n  - Note: I am late\nassertions: none", /a.yaml:3:5 .*put it in quotes/],
  ["scenario: a\nscript:\n  - Caller: I am late\nassertions: none", /a.yaml:3:5 .*did you mean "caller"/],
  [`${HEAD}assertions:\n  - tool_not_called: *`, /a.yaml:4:22 .*starts with "\*" or "&", put the whole text in quotes/],
])("%j gets a hint that says how to fix it", (text, told) => {
  expect(inScenario(text)).toEqual([expect.stringMatching(told)]);
});

test.each([
  ["fixtures:\n  variables:\n    KEY: [{ transcript_contains: x }]", "assertions"],
  ["fixtures:\n  tools:\n    find:\n      returns:\n        KEY: [{ contains: x }]", "expect"],
  ["persona:\n  facts:\n    KEY: It is booked.", "ideal_outcome"],
])(
  "a check that is nested in %j is rejected even when there are other checks, unless its key is quoted",
  (data, key) => {
    expect(inScenario(scenario("a", data.replace("KEY", key)))).toEqual([
      expect.stringContaining(`"${key}" is indented`),
    ]);
    expect(inScenario(scenario("a", data.replace("KEY", `"${key}"`)))).toEqual([]);
  },
);

test.each([
  ["assertions", "scenario", "fixtures", { fixtures: { variables: { assertions: [{ transcript_contains: "x" }] } } }],
  ["expect", "caller", "input", { script: [{ caller: "Hi", input: { expect: [{ contains: "x" }] } }] }],
  ["ideal_outcome", "scenario", "persona", { persona: { facts: { ideal_outcome: "It is booked." } } }],
])("a misplaced %j is rejected in JSON text, where every key is quoted", (key, sibling, field, misplaced) => {
  const json = JSON.stringify({ scenario: "b", script: ["Hi"], assertions: [{ outcome_is: "done" }], ...misplaced });
  const problemsIn = (path, text) => problemsOf({ [path]: text }, { paths: [path] });
  const column = json.lastIndexOf(`"${key}"`) + 1;
  for (const path of ["b.json", "b.yaml"]) {
    expect(problemsIn(path, json)).toEqual([
      `${path}:1:${column} "${key}" is nested in another key, so it checks nothing (move it next to "${sibling}"; if it is data, use a .yaml file and write ${field} without quotes)`,
    ]);
  }
  expect(problemsIn("b.yaml", json.replace(`"${field}":`, `${field}: `))).toEqual([]);
});

test("a schema's message continues a sentence that starts with the key", () => {
  expect(inScenario(scenario("a", "trials: 0\ntags: [' ']"))).toEqual([
    'scenarios/a.yaml:4:1 "trials" must be at least 1',
    'scenarios/a.yaml:5:8 an item of "tags" must not be empty',
  ]);
});

test("a caller of the compiler can say how its user sets a variable", () => {
  const repository = uploadedRepository({
    "tableread.yaml":
      'agents:\n  a: { type: openai, model: m, api_key: k, prompt: "{{shop}}", headers: { x: "{{day}}" } }',
    "scenarios/a.yaml": scenario("a"),
  });
  expect(
    refusals(() =>
      compileSuite(
        { config: "tableread.yaml" },
        { repository, environment: {}, defaultEndpoint: {}, startedAt: STARTED_AT, variableHint: "use --var" },
      ),
    ),
  ).toEqual([
    expect.stringContaining("the prompt reads {{shop}}, which is not set (use --var; choose from:"),
    expect.stringContaining("the request reads {{day}}, which is not set (use --var; choose from:"),
  ]);
});

test("an `expect` inside a step's input is refused only if it holds assertions", () => {
  const withInput = (value) => inScenario(scenario("a").replace("Hello", `{ input: { expect: ${value} } }`));
  expect([withInput("[{ contains: x }]").length, withInput("[rain]").length]).toEqual([1, 0]);
});
