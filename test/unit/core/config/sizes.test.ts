import { expect, test } from "vitest";
import { LIMITS } from "../../../../core/util/limits.ts";
import { CONFIG, compile, problemsOf, scenario } from "../../../support/compile.ts";

const upTo = (count) => Array.from({ length: count }, (_, index) => index);
const MEGABYTE_OF_TEXT = "x".repeat(1_000_000);
const variables = (lines) => scenario("a", `fixtures:\n  variables:\n${lines.map((line) => `    ${line}\n`).join("")}`);
const matrix = (rows, columns) => `matrix: { x: [${upTo(rows)}], y: [${upTo(columns)}] }\n`;
const inScenario = (text, files = {}) => problemsOf({ "scenarios/a.yaml": text, ...files });
const mocked = (mock) => `fixtures:\n  tools:\n    search: ${mock}\n`;

test.each([
  ["a list in brackets", `[${"1,".repeat(900_000)}]`, "the file holds more than 500000 values (split it"],
  ["a list of dashes", "- 1\n".repeat(510_000), "the file holds more than 500000 values (split it"],
  ["a map of empty keys", "a:\n".repeat(510_000), "the file holds more than 500000 values (split it"],
  ["brackets", "[".repeat(900_000), "1:66 values are nested more than 64 deep"],
  ["dashes", "- ".repeat(900_000), "1:131 values are nested more than 64 deep"],
])("too much of %s is refused before it is parsed", (_, text, message) => {
  expect(inScenario(text)).toEqual([expect.stringContaining(message)]);
});

test("punctuation in text is not counted as values, and an excess is shown at its line", () => {
  const prose = "a, b: [c] - ".repeat(40_000);
  const text = variables([`quoted: "${prose}"`, `block: |\n      ${prose}`]);
  expect(compile({ "scenarios/a.yaml": text }).scenarios[0].variables.quoted).toBe(prose);
  expect(inScenario(`${text}    list: [${"1,".repeat(LIMITS.yamlValues)}]`)[0]).toMatch(/^scenarios\/a.yaml:9:/);
});

test("a document of many values that is within the limit is read", () => {
  const text = variables([`list: [${"1,".repeat(160_000)}]`]);
  expect(compile({ "scenarios/a.yaml": text }).scenarios[0].variables.list).toHaveLength(160_000);
});

test("aliases of a large text are refused at the one that passes the limit", () => {
  const aliased = (count) => variables([`text: &text ${MEGABYTE_OF_TEXT}`, `list: [${"*text,".repeat(count)}]`]);
  expect(inScenario(aliased(3000))).toEqual([
    "scenarios/a.yaml:7:162 this document is larger than the limit of 24 MB once its aliases are expanded",
  ]);
  expect(inScenario(aliased(3))).toEqual([]);
});

test("a large mock in a large matrix is refused by its key, unless it is in a file", () => {
  const large = "x".repeat(500_000);
  expect(inScenario(scenario("a", matrix(90, 100) + mocked(`{ returns: ${large} }`)))).toEqual([
    expect.stringMatching(
      /^scenarios\/a.yaml:7:5 .* 128 MB: .* 9000 combinations .* "fixtures.tools.search".*returns_file/,
    ),
  ]);
  const fromFile = scenario("a", matrix(20, 20) + mocked("{ returns_file: large.txt }"));
  expect(inScenario(fromFile, { "scenarios/large.txt": large })).toEqual([]);
});

test.each([
  ["a shared mock", `mocks: { search: { large: { returns: ${MEGABYTE_OF_TEXT} } } }`, "{ use: large }"],
  ["an override", `suites: { all: { tools: { search: { returns: ${MEGABYTE_OF_TEXT} } } } }`, "{ returns: 1 }"],
])("%s counts once for each scenario that gets it", (_, config, mock) => {
  expect(inScenario(scenario("a", matrix(20, 20) + mocked(mock)), { "tableread.yaml": CONFIG + config })).toEqual([
    expect.stringContaining("each scenario has its own copy of the shared mocks"),
  ]);
});

test("a large default is refused where it is written", () => {
  const files = Object.fromEntries(upTo(200).map((n) => [`scenarios/${n}.yaml`, scenario(`s${n}`)]));
  const config = `${CONFIG}defaults:\n  persona:\n    goal: ${MEGABYTE_OF_TEXT}`;
  expect(problemsOf({ ...files, "tableread.yaml": config })).toEqual([
    expect.stringMatching(/^tableread.yaml:5:5 .* each scenario has its own copy of "persona.goal"/),
  ]);
});

const REPEATED = `"${"{{text}}".repeat(3000)}"`;
const LARGE_VARIABLE = `fixtures:\n  variables: { text: ${MEGABYTE_OF_TEXT} }\n`;

test.each([
  ["a description", scenario("a", `description: ${REPEATED}\n${LARGE_VARIABLE}`), CONFIG],
  ["a mock", scenario("a", `${LARGE_VARIABLE}  tools: { search: { returns: ${REPEATED} } }`), CONFIG],
  ["a matrix", scenario("a", `description: ${REPEATED}\nmatrix: { text: [short, ${MEGABYTE_OF_TEXT}] }`), CONFIG],
  ["a request", scenario("a", LARGE_VARIABLE), CONFIG.replace(" }", `, request: ${REPEATED} }`)],
])("a template in %s cannot multiply text past the limit", (_, text, config) => {
  expect(inScenario(text, { "tableread.yaml": config })).toEqual([
    expect.stringContaining("larger than the limit of 24 MB once each {{name}}"),
  ]);
});

test("one large value of a matrix is not counted for every combination", () => {
  const text = scenario("a", `description: "{{x}}"\nmatrix: { x: [${upTo(200)}, ${MEGABYTE_OF_TEXT}] }`);
  expect(compile({ "scenarios/a.yaml": text }).scenarios).toHaveLength(201);
});

test("reading stops at the file for which an upload has no room", () => {
  const paths = upTo(9).map((n) => `${n}.txt`);
  const files = Object.fromEntries(paths.map((path) => [`scenarios/${path}`, `${path}${"x".repeat(7_000_000)}`]));
  const text = scenario("a", mocked(`{ sequence: [${paths.map((path) => `{ returns_file: ${path} }`)}] }`));
  expect(inScenario(text, files)).toEqual([
    expect.stringMatching(/^scenarios\/a.yaml:6 with scenarios\/3.txt, .* limit of 24 MB for an upload/),
  ]);
});

test("a large mock file that is cut short is refused as invalid, and not for its size", () => {
  const files = { "scenarios/rows.json": `[${'"row",'.repeat(500_000)}` };
  expect(inScenario(scenario("a", mocked("{ returns_file: rows.json }")), files)).toEqual([
    expect.stringContaining("scenarios/rows.json is not valid JSON"),
  ]);
});
