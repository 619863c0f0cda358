// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's own syntax for variables
import { expect, test } from "vitest";
import { fingerprintOf } from "../../../../core/config/fingerprint.ts";
import { relayedOrigins } from "../../../../core/run/addresses.ts";
import { compile, problemsOf, STARTED_AT, showProblem } from "../../../support/compile.ts";
import { underlined } from "../../../support/editor.ts";

const CONFIG = `agents:
  desk:
    type: http
    url: http://127.0.0.1:4310/chat
    tools: [{ name: pay }]
    services:
      db: { url: "\${DB_URL:-https://db.example.com}", headers: { Authorization: "\${DB_TOKEN:-none}" } }
      crm: { url: https://crm.corp.example, private: true, headers: { x-tenant: "{{tenant}}" } }
  bare: { type: openai, model: m, base_url: https://models.example.com }
`;
/** `body` starts on line 4. */
const files = (body, config = CONFIG) => ({
  "tableread.yaml": config,
  "scenarios/a.yaml": `scenario: a\nscript: [Hello]\nfixtures: { variables: { order: A1 } }\n${body}\n`,
});
const hook = (keys) => `${keys}\nassertions: none`;
const state = (keys) => `assertions: [{ state: { ${keys} } }]`;
const anyOf = (alternatives) => `assertions: [{ any_of: [${alternatives}] }]`;

test.each([
  [state("url: /a"), '"state" needs "matches" or "status"'],
  [state("url: /a, matches: {}"), "{} matches every map"],
  [state("url: /a, matches: { $exists: true }"), "write status: 200"],
  [state("url: /a, matches: { n: { $gtt: 1 } }"), "did you mean $gt?"],
  [state('url: /a, matches: { id: "{{ordr}}" }'), "did you mean {{order}}?"],
  [state("url: /a, status: 500"), "must be 2xx, 404 or 410"],
  [state("url: orders, status: 200"), "must be a path that starts with /"],
  [state('url: "http://{{order}}.example.com/", status: 200'), "with a fixed host"],
  [state('url: "${DB_URL}/a", status: 200'), `use the agent's "services"`],
  [state('url: /a, headers: { Authorization: "Bearer ${DB_TOKEN}" }, status: 200'), "cannot read the environment"],
  [state('url: "/a/{{ordr}}", status: 404'), "reads {{ordr}}, which is not set"],
  [state('url: "/a/{{order + 1}}", status: 404'), "{{order + 1}} is not a name"],
  [state('url: "/a/{{session.id}}", status: 404'), "nothing captures {{session.id}}"],
  [state("url: /a, service: bd, status: 200"), 'has no service "bd"'],
  [state("url: https://other.example.com/a, service: db, status: 200"), '"url" must be a path'],
  [state("url: http://client.tableread.invalid/a, status: 200"), "Tableread's own"],
  [`${state("url: /a, status: 200")}\nagent: bare`, 'has no "url" for this path'],
  [hook('setup: [{ url: "/{{session.id}}" }, { url: /b, response: { id: $.id } }]'), "nothing captures {{session.id}}"],
  [hook("setup: { url: /a, headers: { Content-Type: text/xml }, request: { a: 1 } }"), '"request" must be text'],
  [hook("teardown: { url: /a, methd: DELETE }"), 'did you mean "method"?'],
  [anyOf(""), '"any_of" must not be empty'],
  [anyOf("turns_under: 2, {}"), "must hold an assertion"],
  [anyOf("turns_under: 2, contains: a"), 'unknown key "contains"'],
  [anyOf("turns_under: 2, tool_not_called: pya"), 'has no tool "pya"'],
  [anyOf('turns_under: 2, transcript_excludes: "{{ordr}}"'), "did you mean {{order}}?"],
  [anyOf("turns_under: 2, { state: { url: /a, service: bd, status: 200 } }"), 'has no service "bd"'],
  [anyOf("tool_called: pay, tool_not_called: [pay]"), "this cannot fail"],
])("%s is refused on its line", (body, message) => {
  const problems = problemsOf(files(body));
  expect(problems).toEqual([expect.stringContaining(message)]);
  expect(problems[0]).toMatch(/^scenarios\/a.yaml:4:/);
});

test.each([
  [state("url: /a, matches: { refunds: {} }"), "{ $equals: {} }"],
  [state("url: /a, matches: { $length: { $gte: 0 } }"), "checks nothing"],
  [anyOf("{ tool_called: pay, turns_under: 2 }"), "only one alternative"],
  [anyOf("tool_called: pay, turns_under: 99"), "this cannot fail"],
])("%s gets a warning", (body, message) => {
  expect(compile(files(body)).warnings.map(showProblem)).toEqual([expect.stringContaining(message)]);
});

test.each([
  state('url: "/a/{{order}}/{{conversation_id}}", service: db, matches: { id: "{{order}}" }'),
  anyOf("{ tool_called: pay, turns_under: 3 }, tool_not_called: pay, { any_of: [outcome_is: a, outcome_is: b] }"),
  hook('setup: [{ url: /a, response: { id: $.id } }, { url: "/b/{{session.id}}" }]\nteardown: { url: /c }'),
])("%s is accepted, by an editor too", (body) => {
  expect(compile(files(body)).warnings).toEqual([]);
  expect(underlined("scenario", files(body)["scenarios/a.yaml"])).toEqual([]);
});

test("a service's placeholders are asked only of the scenarios that use it", () => {
  expect(problemsOf(files(state("url: /a, service: crm, status: 200")))).toEqual([
    expect.stringMatching(/^tableread.yaml:8:.*reads \{\{tenant\}\}/),
  ]);
});

const withData = (data) => ({
  "scenarios/a.yaml": `scenario: a\nscript: [{ input: { expect: { ${data} } } }]\nassertions: none`,
});

test.each(["state: CA", "check: 1042", "check: bounced", "check: { number: 7 }", "any_of: [red, { size: 2 }]"])(
  "data that has %s is no misplaced check",
  (data) => expect(problemsOf(withData(data))).toEqual([]),
);

test.each([
  "state: { url: /a, status: 200 }",
  "check: ./checks.ts#total",
  "check: ./checks#total",
  "check: checks.mjs",
  "check: { run: ./checks.ts }",
  "any_of: [tool_called: pay]",
  "any_of: [check: ./checks.ts]",
])("%s in data is a misplaced check", (data) => {
  expect(problemsOf(withData(data))).toEqual([expect.stringContaining('"expect" is indented under another key')]);
});

test("a scenario's hook replaces the default one whole, which cannot read the environment either", () => {
  const config = (url) => `${CONFIG}defaults: { setup: { url: "${url}", method: PUT, service: db } }`;
  const setupOf = (body) => compile(files(hook(body), config("/seed"))).scenarios[0].setup;
  expect(setupOf("")).toEqual([{ url: "/seed", method: "PUT", service: "db" }]);
  expect(setupOf("setup: { url: /own, request: { a: null } }")).toEqual([{ url: "/own", request: { a: null } }]);
  expect(setupOf("setup: null")).toBeUndefined();
  expect(problemsOf(files(hook(""), config("/${TENANT}")), { env: { TENANT: "a" } })).toEqual([
    expect.stringMatching(/^tableread.yaml:10:.*cannot read the environment/),
  ]);
});

test("a key that is written in a scenario's request is a secret", () => {
  const { secrets } = compile(files(state("url: /a, headers: { Authorization: Bearer k-81f3c2d9 }, status: 200")));
  expect(secrets).toContain("k-81f3c2d9");
});

test("the fingerprint follows what is sent and checked, but no position, port or key", () => {
  const fingerprint = (body, env = {}) => {
    const { scenarios, plan } = compile(files(body), { env });
    return fingerprintOf(scenarios[0], plan, { config: "tableread.yaml", version: undefined, startedAt: STARTED_AT });
  };
  const body = `setup: { url: "http://localhost:4001/seed", headers: { x-api-key: one }, request: { total: 40 } }
teardown: { url: /clear, service: db }
${anyOf('turns_under: 2, { state: { url: "http://localhost:4001/order", matches: { status: paid } } }')}`;
  const original = fingerprint(body);
  expect(fingerprint(`\n\n${body}`.replaceAll("4001", "4002").replace("one", "two"))).toBe(original);
  expect(fingerprint(body, { DB_URL: "http://localhost:4003", DB_TOKEN: "another-token" })).toBe(original);
  for (const word of ["seed", "total", "clear", "order", "paid"])
    expect(fingerprint(body.replace(word, "other"))).not.toBe(original);
});

test("the relay takes a scenario's loopback URL and a private service, and no other private address", () => {
  const body = `setup: { url: "http://10.0.0.1/seed" }\n${state('url: "http://127.0.0.1:4001/a", status: 200')}`;
  expect([...relayedOrigins(compile(files(body)).plan)]).toEqual([
    "http://localhost:4310",
    "https://crm.corp.example:",
    "http://localhost:4001",
  ]);
});
