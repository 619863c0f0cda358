import { expect, test } from "vitest";
import { parse } from "yaml";
import { assertionEntry, checkAssertion } from "../../../../core/grade/assertions/index.ts";
import { compile, problemsOf } from "../../../support/compile.ts";

const files = (yaml) => ({ "scenarios/a.yaml": `scenario: a\nscript: [Hello]\nassertions:\n  - ${yaml}\n` });

function check(yaml, observed) {
  expect(problemsOf(files(yaml))).toEqual([]);
  const [[name, value]] = Object.entries(assertionEntry.parse(parse(yaml)));
  return checkAssertion({ name, value, at: {} }, observed);
}

const trial = {
  transcript: [
    { role: "agent", turn: 1, text: "One moment.", sources: [{ id: "faq", page: 2 }] },
    {
      role: "state",
      turn: 1,
      scores: { tone: 0.2, facts: 1 },
      guardrails: [{ name: "pii", passed: false, confidence: 0.9 }],
    },
    { role: "agent", turn: 2, text: "Found it." },
    { role: "agent", turn: 2, text: "It is due.", sources: [{ page: 2, id: "faq" }, "terms"] },
    { role: "state", turn: 2, scores: { tone: 0.8 }, output: { total: 400, payee: null } },
  ],
  turns: [
    { turn: 1, first_ms: 100, last_ms: 900, tokens: 60 },
    { turn: 2, last_ms: 300, tokens: 40 },
  ],
  capabilities: [],
  endedBy: "caller",
};
const only = (...transcript) => ({ transcript, turns: [{ turn: 1, last_ms: 0 }], capabilities: [], endedBy: "script" });
const saying = (text) => only({ role: "agent", turn: 1, text });

test.each([
  'reply: "Found it.\\nIt is due."',
  "reply: { $matches: ^Found }",
  "ended_by: [agent, caller]",
  "ended_by: { $not: max_turns }",
  "output: { payee: null }",
  "guardrail: [pii, { passed: false, confidence: { $gt: 0.5 } }]",
  "score: { tone: { $gte: 0.8 }, facts: 1 }",
  "sources: [{ id: faq }, terms]",
  "sources: terms",
  "latency_under_ms: 301",
  "tokens_under: 101",
])("%s passes", (yaml) => expect(check(yaml, trial).status).toBe("passed"));

test.each([
  ["reply: It is due.", 2, 'was not "It is due."'],
  ["ended_by: agent", 2, "ended by caller"],
  ["output: { total: 40 }", 2, "total: expected 40, got 400"],
  ["output: null", 2, "expected null"],
  ["guardrail: { name: pii, passed: true }", 1, "passed: expected true, got false"],
  ["guardrail: toxicity", 2, "did not report"],
  ["score: { facts: { $lt: 1 } }", 1, "facts: expected less than 1, got 1"],
  ["sources: [{ page: 3 }, terms]", 2, "[0].page: expected 3, got 2"],
  ["latency_under_ms: 300", 2, "took 300 ms"],
  ["tokens_under: 100", 2, "used 100 tokens"],
])("%s fails", (yaml, turn, message) => {
  expect(check(yaml, trial)).toMatchObject({ status: "failed", turn, message: expect.stringContaining(message) });
});

test.each([
  ["reply: { $not: sorry }", "failed"],
  ["ended_by: { $not: max_turns }", "failed"],
  ["output: null", "failed"],
  ["output: { $not: 1 }", "failed"],
  ["guardrail: { passed: { $not: false } }", "failed"],
  ["score: { tone: { $not: 0 } }", "failed"],
  ["latency_under_ms: 100", "failed"],
  ["sources: terms", "failed"],
  ["sources: []", "errored"],
  ["tokens_under: 100", "errored"],
])("%s does not pass on silence", (yaml, status) => {
  expect(check(yaml, { ...only(), endedBy: "no_answer" }).status).toBe(status);
});

test("an empty list of sources and a null output are data", () => {
  expect(check("sources: []", { ...only(), capabilities: ["sources"] }).status).toBe("passed");
  expect(check("output: null", only({ role: "state", turn: 1, output: null })).status).toBe("passed");
  expect(JSON.stringify(compile(files("output: null")))).toContain('"name":"output","value":null');
});

test.each([
  ['{"a":1}', "passed"],
  ['Here:\r\n```json\r\n{"a":1,"b":"```"}\r\n```\r\nAnything else?', "passed"],
  ['```\n{"a":1}\n```\n```\n{"a":2}\n```', "failed"],
  ["a is 1", "failed"],
])("output in the reply %j has %s", (text, status) => {
  expect(check("output: { a: 1 }", saying(text)).status).toBe(status);
});

test.each([
  "guardrail: {}",
  "guardrail: { pased: true }",
  "score: {}",
  "score: { $gt: 1 }",
  "sources: {}",
  "ended_by: error",
])("%s is refused", (yaml) =>
  expect(problemsOf(files(yaml))).toEqual([expect.stringContaining("scenarios/a.yaml:4:")]),
);
