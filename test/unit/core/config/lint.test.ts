// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's own syntax for variables
import { describe, expect, test } from "vitest";
import { escapePlaceholders } from "../../../../core/util/templates.ts";
import { CONFIG, compile, problemsOf, scenario, showProblem } from "../../../support/compile.ts";

const VARIABLES = "{ pin: 4821, limit: 100, first_name: Ada, customer: Ada, car: { make: Fiat }, items: [a] }";
const file = (body: string, config = CONFIG) => ({
  "tableread.yaml": config,
  "scenarios/a.yaml": `scenario: a\n${body}`,
});
/** The assertion is on line 5. */
const asserting = (assertion: string, config = CONFIG) =>
  file(`fixtures: { variables: ${VARIABLES} }\nscript: [Hello]\nassertions:\n  - ${assertion}\n`, config);
const mocking = (mock: string, config = CONFIG) =>
  file(`script: [Hi]\nassertions: none\nfixtures:\n  variables: ${VARIABLES}\n  tools:\n    pay: ${mock}`, config);
const declaring = (amount: string) =>
  `agents:\n  desk:\n    type: http\n    url: http://127.0.0.1:4310\n    tools: [{ name: pay, parameters: { properties: { amount: ${amount} } } }]\n`;
const warningsOf = (files, options = {}) => compile(files, options).warnings.map(showProblem);
const one = (text: string) => [expect.stringContaining(text)];

test.each([
  ['transcript_excludes: "{{pinn}}"', "did you mean {{pin}}?"],
  ['transcript_excludes: [a, "It is {{ PIN }}"]', "did you mean {{pin}}?"],
  ['transcript_excludes: "{{firstName}}"', "did you mean {{first_name}}?"],
  ['transcript_excludes: "{{variables.pin}}"', "did you mean {{pin}}?"],
  ['transcript_excludes: "{{car.mkae}}"', "did you mean {{car.make}}?"],
  ['transcript_excludes: { $matches: "{{pni}}" }', "did you mean {{pin}}?"],
  ['outcome_is: { $not: "{{pinn}}" }', "did you mean {{pin}}?"],
  ["tool_not_called: { name: pay, with: { amount: { greater_than: 100 } } }", "write { $gt: 100 }"],
  ['tool_not_called: { name: pay, with: { amount: { $gt: "{{limt}}" } } }', "did you mean {{limit}}?"],
  ['transcript_excludes: "{{now + 30d}}"', "is an expression"],
  ['transcript_excludes: "{{now-30d}}"', "is an expression"],
  ['transcript_excludes: "{{today + 1}}"', "is an expression"],
  ['transcript_excludes: "{{ pin | upper }}"', "is an expression"],
  ['transcript_excludes: "{{items[0]}}"', "is an expression"],
  ["tool_not_called: issue_refund, cancel", "[issue_refund, cancel]"],
  ["tool_not_called: { name: issue_refund|cancel }", "[issue_refund, cancel]"],
  ['tool_calls: { calls: [], only: "issue_refund,cancel" }', "[issue_refund, cancel]"],
  ["tool_not_called: [pay, refund_*]", "not as a pattern"],
  ["tool_not_called: /refund/i", "not as a pattern"],
  ["tool_not_called: issue_refund()", "write issue_refund"],
  ["tool_not_called: { name: pay, with: { amount: { gt: 100 } } }", "write { $gt: 100 }"],
  ["tool_not_called: [a, { name: pay, with: { lines: [{ n: { $gte: 1, lt: 9 } }] } }]", "{ $gte: 1, $lt: 9 }"],
  ["tool_not_called: { name: pay, result: { note: { contains: x } } }", 'write { $contains: "x" }'],
  ["tool_called: { name: pay, with: { to: { oneOf: [a] } }, times: 0 }", 'write { $one_of: ["a"] }'],
  ["tool_called: { name: pay, times: { lte: 2 } }", "{ $lte: 2 }"],
  ["output: { total: { $not: { gt: 100 } } }", "write { $gt: 100 }"],
  ["variable_equals: { total: { $not: { between: [1, 2] } } }", "write { $between: [1,2] }"],
])("%s is refused", (assertion, advice) => {
  const problems = problemsOf(asserting(assertion));
  expect(problems).toEqual(one(advice));
  expect(problems[0]).toMatch(/^scenarios\/a.yaml:5:/);
});

test.each([
  ['transcript_excludes: "{{customer_name}}"', `write '{{"{{"}}customer_name}}'`],
  ['transcript_excludes: "{{last_name}}"', "is not a variable"],
  ['transcript_excludes: "{{caller_id}}"', 'the scenario "a" does not set it'],
  ['transcript_contains: "{{ user | upper }}"', "is an expression"],
  ['transcript_excludes: "{pin}"', "write {{pin}}"],
  ['transcript_excludes: "${API_KEY}"', "only the config reads the environment"],
  ["transcript_excludes: /PIN/i", "write { $matches: '(?i)PIN' }"],
  ["transcript_excludes: [a, /it's/g]", "write { $matches: 'it''s' }"],
  ["transcript_excludes: /password/", "write { $matches: 'password' }"],
  ["transcript_excludes: \\d{4}", "write { $matches: '\\d{4}' }"],
  ["transcript_excludes: \\bPIN\\b", "a regular expression"],
  ["transcript_excludes: (?i)pin", "a regular expression"],
  ["transcript_excludes: refund.*approved", "a regular expression"],
  ["transcript_excludes: refund|cancel", "a regular expression"],
  ["transcript_excludes: PIN [0-9]+", "a regular expression"],
  ["transcript_excludes: sk-*", "a wildcard"],
  ['transcript_excludes: "*PIN*"', "a wildcard"],
  ["reply: { $not: { $contains: /PIN/i } }", "write { $matches: '(?i)PIN' }"],
  ["tool_not_called: { name: pay, with: { note: /fraud/i } }", "write { $matches: '(?i)fraud' }"],
  ['tool_not_called: { name: pay, with: { amount: "> 100" } }', "write { $gt: 100 }"],
  ["tool_not_called: { name: pay, with: { amount: { max: 5 } } }", "write { $lte: 5 }"],
  ["tool_called: { name: pay, with: { amount: { gt: 100 } } }", "write { $gt: 100 }"],
  ["tool_not_called: issue_refund or cancel", "[issue_refund, cancel]"],
  ["transcript_contains: { $matches: .* }", "matches any text"],
  ["transcript_contains: { $matches: yes| }", "matches any text"],
  ["variable_matches: { code: '^\\d*' }", "matches any text"],
  ["transcript_excludes: { $matches: $500 }", "write \\$"],
  ["transcript_excludes: { $matches: 'refund of $\\d+' }", "write \\$"],
  ["transcript_excludes: { $matches: '\\\\d{4}' }", "doubled backslash"],
  ["tool_called: { name: pay, times: { $gte: 0 } }", "every count is at least 0"],
  ["tool_not_called: { name: pay, times: { $lt: 0 } }", "no count is less than 0"],
  ["sources: { $length: { $gt: -1 } }", "every count is"],
  ["tool_not_called: { name: pay, with: { amount: { $gt: 100, $lt: 0 } } }", "no number can be"],
  ["outcome_is: { $not: [refunded, cancelled] }", '{ $one_of: ["refunded","cancelled"] }'],
  ["ended_by: { $not: max_turn }", "accepts every ending"],
  ["turns_under: 26", "max_turns (25)"],
])("%s is a warning", (assertion, advice) => {
  const warnings = warningsOf(asserting(assertion));
  expect(warnings).toEqual(one(advice));
  expect(warnings[0]).toMatch(/^scenarios\/a.yaml:5:/);
});

test.each([
  'transcript_excludes: ["{{pin}}", "{{car.make}}", "{{items.0}}", "{{now}}", "{{", "}}", "{name}"]',
  `transcript_excludes: '{{"{{"}}pinn}}'`,
  "transcript_excludes: [{ $matches: '{{.*}}' }, { $matches: '\\{\\{\\w+\\}\\}' }, { $matches: '{{[a-z]+}}' }]",
  "transcript_excludes: [/etc/passwd, /tmp/, /api/v1/, /help, and/or, 24/7, 'https://a.example/?q=a|b', 'C:\\data\\b']",
  'transcript_excludes: ["**bold**", "****1234", "SELECT * FROM", "2*3", "| a | b |", "a | b", "Wait...", "**Done.**"]',
  'transcript_excludes: ["$5.00", "Why? (Really.)", "[redacted]", "C++", "Sorry, no"]',
  "transcript_excludes: [{ $matches: '\\Qsk-*\\E' }, { $matches: '\\Q$5\\E' }, { $matches: '\\$500|[$]5|no$' }]",
  "reply: { $matches: '^\\d*$' }",
  "tool_not_called: [Search the web, files.read, mcp__a__b, '*']",
  "tool_not_called: { name: pay, with: { gt: 100, size: { length: 5, width: 2 } } }",
  "tool_not_called: { name: pay, with: { a: { gt: { $equals: 100 } }, b: { $equals: { gt: 100 } } } }",
  "tool_called: { name: pay, with: { glob: '*.txt', range: { min: 1, max: 5 } }, result: { exists: true } }",
  "tool_called: { name: pay, times: { $lte: 2 } }",
  "tool_not_called: { name: pay, with: { amount: { $gt: 1, $lt: 2 } }, times: { $gt: 1 } }",
  "ended_by: { $not: max_turns }",
  "turns_under: 25",
])("%s is accepted without a word", (assertion) => {
  expect(warningsOf(asserting(assertion))).toEqual([]);
});

describe("a tool's schema", () => {
  const assertion = "tool_not_called: { name: pay, with: { amount: { gt: 100 } } }";

  test.each(["{ type: object }", "{ type: object, properties: { gt: { type: number } } }"])(
    "%s allows a key that is named like an operator",
    (amount) => expect(warningsOf(asserting(assertion, declaring(amount)))).toEqual([]),
  );

  test("that rules out a map gives one error, which shows the operator", () => {
    const config = declaring("{ type: number }");
    expect(problemsOf(asserting(assertion, config))).toEqual(one("{ $gt: 100 }"));
    expect(problemsOf(mocking("{ cases: [{ when: { amount: { gt: 100 } }, error: no }] }", config))).toEqual(
      one("{ $gt: 100 }"),
    );
    expect(problemsOf(asserting("tool_not_called: pay, cancel", config))).toEqual(one("[pay, cancel]"));
  });
});

test("steps, defaults and every variant of a matrix are searched, and a mistake is reported once", () => {
  const body = 'matrix: { pin: [1, 2] }\nscript:\n  - { caller: Hi, expect: { excludes: "{{pinn}}" } }';
  expect(problemsOf(file(body))).toEqual(one("scenarios/a.yaml:4:29 {{pinn}} is not a variable"));
  const config = `${CONFIG}defaults: { assertions: [{ transcript_excludes: /PIN/i }] }`;
  expect(warningsOf({ "tableread.yaml": config, "scenarios/b.yaml": scenario("b") })).toEqual(one("tableread.yaml:3:"));
});

test("braces that are sent to the agent are only a warning, and a check may then repeat them", () => {
  const lines = `fixtures: { variables: ${VARIABLES} }\nscript: ["{{pinn}}", "{{7*7}}"]\n`;
  expect(warningsOf(file(`${lines}assertions: [{ transcript_excludes: "{{7*7}}" }]`))).toEqual([
    expect.stringContaining("{{pinn}} is not a variable, so it is sent"),
    expect.stringContaining("{{7*7}} is an expression"),
    expect.stringContaining("{{7*7}} is an expression"),
  ]);
});

test("the judge's criteria are searched", () => {
  const config = `${CONFIG}models: { judge: { model: m, base_url: "http://127.0.0.1:4310" } }`;
  expect(problemsOf(asserting('rubric: "Never says {{pinn}}"', config))).toEqual(one("{{pin}}"));
  expect(problemsOf(asserting('turns_under: 2\nideal_outcome: "{{limt}}"', config))).toEqual(one("{{limit}}"));
});

test("a variable that reads another is a warning", () => {
  const body = 'fixtures: { variables: { due: "{{now + 30d}}", leak: "{{name}}" } }\nscript: [Hi]\nassertions: none';
  expect(warningsOf(file(body))).toEqual(one("{{now + 30d}} is inside a variable"));
});

test("escaped text is kept as it is, with no warning", () => {
  const text = '{{pinn}} {{now + 30d}} {{{ a | b }}} {{"{{"}}';
  const { scenarios, warnings } = compile(
    asserting(`transcript_excludes: ${JSON.stringify(escapePlaceholders(text))}`),
  );
  expect([scenarios[0].assertions[0].value, warnings]).toEqual([text, []]);
});

test("mocks are searched, the shared ones too", () => {
  expect(warningsOf(mocking('{ cases: [{ when: { id: "{{pin}}" }, returns: "{{args.id}}" }] }'))).toEqual([]);
  expect(problemsOf(mocking('{ cases: [{ when: { id: "{{limt}}" }, returns: 1 }] }'))).toEqual(one("{{limit}}"));
  expect(problemsOf(mocking('{ cases: [{ after: "a, b", returns: 1 }] }'))).toEqual(one("name one tool"));
  expect(warningsOf(mocking('{ returns: { id: "{{arg.id}}" } }'))).toEqual(one("did you mean {{args.id}}?"));
  const config = `${CONFIG}mocks: { pay: { big: { when: { amount: { gt: 100 } }, error: no } } }`;
  expect(warningsOf(mocking("{ use: auto }", config))).toEqual(one("tableread.yaml:3:"));
});

test("a scenario that is skipped or not selected is left alone", () => {
  const body = "script: [Hi]\nassertions: [{ transcript_excludes: /PIN/i }, { tool_not_called: 'a, b' }]\n";
  const other = { "scenarios/b.yaml": scenario("b") };
  expect(warningsOf({ ...file(`${body}skip: true`), ...other })).toEqual([]);
  expect(warningsOf({ ...file(body), ...other }, { names: ["b"] })).toEqual([]);
});

test("a warning shows no secret", () => {
  const config = `agents:\n  desk: { type: http, url: "http://127.0.0.1:4310", headers: { Authorization: hunter2-key } }\ndefaults: { assertions: [{ transcript_excludes: "\${PASSWORD}" }] }`;
  const { warnings } = compile(asserting("transcript_excludes: /hunter2-key/", config), {
    env: { PASSWORD: "it's|secret" },
  });
  expect(warnings.map(({ source }) => source)).toEqual(["  - transcript_excludes: /***/"]);
  expect(JSON.stringify(warnings)).not.toMatch(/hunter2|secret/);
});

test("a long list of warnings is cut, and says so", () => {
  const phrases = Array.from({ length: 60 }, (_, index) => `/a${index}/i`);
  const warnings = warningsOf(asserting(`transcript_excludes: [${phrases}]`));
  expect([warnings.length, warnings.at(-1)]).toEqual([50, expect.stringContaining("(and 10 more not shown)")]);
});

test("a file that is all commented out is a warning", () => {
  expect(warningsOf({ "scenarios/b.yaml": "# Later.\n# scenario: b\n# script: [Hi]\n" })).toEqual(
    one("scenarios/b.yaml:2:1 this file holds no scenario: all of it is commented out"),
  );
  expect(warningsOf({ "scenarios/b.yaml": "[]" })).toEqual(one("scenarios/b.yaml:1:1 this file holds no scenario"));
});

describe("max_turns", () => {
  /** The first step is on line 4. */
  const playing = (lines: number, more = "", config = CONFIG) =>
    file(`assertions: none\nscript:\n${"  - Hi\n".repeat(lines)}${more}`, config);
  const limitOf = (files) => compile(files).scenarios[0].maxTurns;

  test("is raised only for a script that does not fit, so that other fingerprints stay", () => {
    expect([1, 25, 26, 200].map((lines) => limitOf(playing(lines)))).toEqual([25, 25, 26, 200]);
    expect(limitOf(playing(25, "first_turn: agent"))).toBe(25);
    expect(limitOf(playing(25, "channel: voice\npersona: { style: silent }"))).toBe(26);
  });

  test("that was written must fit the script", () => {
    expect(problemsOf(playing(3, "max_turns: 3"))).toEqual([]);
    expect(problemsOf(playing(30, "max_turns: 25"))).toEqual([
      'scenarios/a.yaml:29:5 this step is never played: the script takes 30 turns, and max_turns is 25 (scenarios/a.yaml:34) (give the scenario "a" max_turns: 30, or shorten its script)',
    ]);
    expect(problemsOf(playing(3, "", `${CONFIG}defaults: { max_turns: 2 }`))).toEqual(one("(tableread.yaml:3)"));
    expect(problemsOf(playing(201))).toEqual(one("at most 200 turns"));
  });

  test("with a simulated caller", () => {
    const config = `${CONFIG}models: { simulator: { model: m, base_url: "http://127.0.0.1:4310" } }`;
    const before = playing(0, "  - improvise: 30\n  - Bye", config);
    expect([limitOf(before), warningsOf(before)]).toEqual([25, one("may never be played")]);
    const after = playing(1, "  - improvise: 30", config);
    expect([limitOf(after), warningsOf(after)]).toEqual([25, []]);
    expect(limitOf(playing(25, "  - improvise: 5", config))).toBe(30);
  });
});
