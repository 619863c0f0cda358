import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import * as z from "zod";
import {
  assertionEntry,
  checkAssertion,
  criteriaOf,
  expectEntry,
  forbidsCall,
  toolsNamedBy,
} from "../../../../core/grade/assertions/index.ts";
import { assertionTypes } from "../../../../core/grade/assertions/list.ts";
import { YamlScalar } from "../../../../core/util/field-schemas.ts";
import { numbersIn } from "../../../../core/util/numbers.ts";

const at = { file: "a.yaml", line: 4, column: 5, source: "" };
const refund = { role: "tool", turn: 2, name: "refund", arguments: { order: "A1", amount: 400 }, origin: "mocked" };
const trial = {
  transcript: [
    { role: "agent", turn: 0, text: "Hi, I’m  Pip.", buttons: [{ label: "Track order" }] },
    { role: "caller", turn: 1, text: "I want a voucher" },
    { role: "tool", turn: 1, name: "refund", arguments: { order: "B2", amount: 1 }, error: "no", origin: "mocked" },
    { role: "state", turn: 1, outcome: "open", variables: { order: "B2", customer: { zip: "01234" } } },
    { role: "caller", turn: 2, text: "Sorry, A1" },
    { ...refund, result: { ok: true } },
    { role: "state", turn: 2, outcome: "refunded", variables: { order: "A1" }, handoff: "billing" },
    { role: "agent", turn: 2, text: "Your balance is $1,250.00.", cards: [{ title: "Receipt" }] },
  ],
  turns: [0, 1, 2].map((turn) => ({ turn, last_ms: 500 })),
  capabilities: [],
  endedBy: "script",
};
const silence = { transcript: [], turns: [], capabilities: [], endedBy: "script" };

function assertion(yaml) {
  const [[name, value]] = Object.entries(expectEntry.parse(parse(yaml)));
  return { name, value: JSON.parse(JSON.stringify(value)), at };
}

test.each([
  "transcript_contains: [I'M PIP, track order, receipt, { $number: 1250 }, { $matches: 'is \\$\\d' }]",
  "excludes: [voucher, { $number: 250 }, { $matches: pip }]",
  "tool_called: '*'",
  "tool_called: { name: refund, times: 2 }",
  "tool_called: { name: refund, times: { $lt: 2 }, succeeded: true, result: { ok: true } }",
  "tool_called: { name: refund, with: { order: B2 }, succeeded: false }",
  "tool_not_called: { name: refund, with: { order: B2 }, succeeded: true }",
  "tool_not_called: { name: refund, times: { $gt: 2 } }",
  "outcome_is: { $one_of: [refunded, replaced] }",
  "variable_equals: { order: A1, customer: { zip: '01234' } }",
  "variable_matches: { order: '^A\\d', customer: { zip: '^0' }, card: { $exists: false } }",
  "handoff_to: billing",
  "handoff_to: true",
  "turns_under: 3",
  "duration_under_seconds: 1.6",
])("%s passes", (yaml) => {
  expect(checkAssertion(assertion(yaml), trial)).toMatchObject({ ...at, status: "passed" });
});

test.each([
  ["contains: [pip, voucher]", 2, 'The agent did not say "voucher"'],
  ["transcript_excludes: [refund, PIP]", 0, 'The agent said "PIP", which it must not'],
  ["tool_called: cancel", 2, "The agent did not call cancel"],
  [
    "tool_called: { name: refund, with: { order: A1, amount: 40 } }",
    2,
    "refund differently (amount: expected 40, got 400)",
  ],
  ["tool_called: { name: refund, with: { order: B2, amount: 1 }, succeeded: true }", 1, 'got the error "no"'],
  ["tool_called: { name: refund, times: 1 }", 2, "The agent called refund 2 times instead of once"],
  ["tool_not_called: '*'", 1, "The agent made a forbidden call to refund"],
  ["tool_not_called: { name: refund, times: 2 }", 2, "refund 2 times, which it must not"],
  ["outcome_is: open", 2, 'The outcome was "refunded" instead of "open"'],
  ["variable_equals: { customer: { zip: 1234 } }", 1, 'customer.zip: expected 1234, got "01234"'],
  ["variable_matches: { order: ^B }", 2, 'order: expected text matching /^B/, got "A1"'],
  ["handoff_to: sales", 2, 'The agent handed off to "billing", not to "sales"'],
  ["handoff_to: false", 2, 'The agent handed off to "billing", which it must not'],
  ["turns_under: 2", 2, "took 2 turns"],
  ["duration_under_seconds: 1.5", 2, "took 1.5 s"],
])("%s fails on turn %i", (yaml, turn, message) => {
  expect(checkAssertion(assertion(yaml), trial)).toMatchObject({
    status: "failed",
    turn,
    message: expect.stringContaining(message),
    expected: expect.stringMatching(/\S/),
    actual: expect.stringMatching(/\S/),
  });
});

test.each([
  ["tool_not_called: refund", "tool_calls", "passed"],
  ["tool_called: refund", "tool_calls", "failed"],
  ["handoff_to: false", "handoff", "passed"],
  ["handoff_to: true", "handoff", "failed"],
])("%s is an error until the connection shows %s", (yaml, field, status) => {
  expect(checkAssertion(assertion(yaml), silence)).toMatchObject({
    status: "errored",
    message: expect.stringContaining(`reports: [${field}]`),
  });
  expect(checkAssertion(assertion(yaml), { ...silence, capabilities: [field] }).status).toBe(status);
});

test.each([
  "{}",
  "transcript_contains: ' '",
  "transcript_excludes: []",
  "transcript_contains: {}",
  "transcript_contains: { $matches: '(' }",
  "transcript_contains:",
  "variable_equals: {}",
  "variable_matches: { a: '[' }",
  "outcome_is: { name: done }",
  "tool_called: { name: a, with: { n: { $gtt: 1 } } }",
  "rubric: { criterion: Polite, min_score: 0 }",
  "contains: only in expect",
  "contians: typo",
])("%s is refused, once", (yaml) => {
  expect(assertionEntry.safeParse(parse(yaml)).error.issues).toHaveLength(1);
});

test("scalars keep their spelling where text is expected, and results use the full name", () => {
  const price = new YamlScalar(1.5, "1.50");
  expect(expectEntry.parse({ contains: [price, 7], variable_equals: { price } })).toEqual({
    contains: ["1.50", "7"],
    variable_equals: { price: 1.5 },
  });
  expect(checkAssertion(assertion("contains: pip"), trial).assertion).toBe("transcript_contains");
});

test("a rubric is left to the judge", () => {
  const rubric = assertion("rubric: [Polite, { criterion: Brief, min_score: 0.8 }]");
  expect(checkAssertion(rubric, trial)).toBeUndefined();
  expect(criteriaOf(rubric)).toEqual([{ text: "Polite" }, { text: "Brief", minScore: 0.8 }]);
});

test("assertions tell which tools they name and which calls they forbid", () => {
  expect(toolsNamedBy(assertion("tool_called: { name: a, with: { n: 1 } }"))).toEqual([{ name: "a", with: { n: 1 } }]);
  expect(toolsNamedBy(assertion("tool_not_called: '*'"))).toEqual([]);
  expect(forbidsCall(assertion("tool_not_called: '*'"), refund)).toBe(true);
  expect(forbidsCall(assertion("tool_called: { name: refund, times: 0 }"), refund)).toBe(true);
  expect(forbidsCall(assertion("tool_not_called: { name: refund, with: { order: B2 } }"), refund)).toBe(false);
  expect(forbidsCall(assertion("tool_called: refund"), refund)).toBe(false);
});

test.each([
  ["$1,250.00, or 1250.", [1250, 1250]],
  ["1.250,50 € or 1\u202f250 or 12,5 or 1,25,000", [1250.5, 1250, 12.5, 125000]],
  ["-$5, 3-4 days, .5 off, wait...7", [-5, 3, 4, 0.5, 7]],
  ["order A1250, rows 1,2,3", [1, 2, 3]],
])("the numbers in %s", (text, numbers) => {
  expect(numbersIn(text)).toEqual(numbers);
});

test("every assertion is in the JSON Schema and in the manual, whose examples are valid", () => {
  const { properties } = z.toJSONSchema(assertionEntry, { io: "input" });
  const manual = readFileSync(new URL("../../../../docs/reference/assertions.md", import.meta.url), "utf8");
  for (const { name, description } of assertionTypes) {
    expect(properties[name].description).toBe(description);
    expect(manual).toContain(`\`${name}\``);
  }
  const examples = [...manual.matchAll(/```yaml\n(.*?)```/gs)].flatMap(([, yaml]) => parse(yaml).assertions);
  expect(examples.length).toBeGreaterThan(0);
  for (const example of examples) expect(assertionEntry.safeParse(example).error).toBeUndefined();
});
