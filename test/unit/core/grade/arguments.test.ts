import { expect, test } from "vitest";
import { problemsOf } from "../../../support/compile.ts";

const parameters = {
  type: "object",
  $defs: { node: { type: "object", properties: { zip: { type: "string" }, next: { $ref: "#/$defs/node" } } } },
  properties: {
    id: { type: "string" },
    count: { type: "integer" },
    either: { type: ["number", "string"] },
    note: { type: "string", nullable: true },
    place: { anyOf: [{ $ref: "#/$defs/node" }, { type: "null" }] },
    open: { oneOf: [{ type: "string" }, {}] },
    loop: { $ref: "#/properties/loop" },
    far: { $ref: "other.json#/a" },
    mode: { anyOf: [{ type: "string", enum: ["cash", "card"] }, { type: "null" }] },
    tags: { type: "array", items: { enum: ["a", "b"] } },
  },
};
const agent = { type: "http", url: "http://127.0.0.1:4310/chat", tools: [{ name: "ship", parameters }] };
const problems = (rest) =>
  problemsOf({
    "tableread.yaml": JSON.stringify({ agents: { desk: agent } }),
    "scenarios/a.yaml": `scenario: a\n${rest}`,
  });
const problemsWith = (args) =>
  problems(`script: [Hi]\nassertions: [{ tool_called: { name: ship, with: { ${args} } } }]`);

test.each([
  "id: '7', count: 2, either: 1.5, note: null, place: null, tags: [a]",
  "place: { next: { zip: '1' } }, open: 1, loop: 1, far: 1, unknown: 1",
  "id: { $not: 1 }, count: { $one_of: [1, '1'] }, place: { $exists: false }, tags: { $length: 2 }",
])("%s is let through", (args) => expect(problemsWith(args)).toEqual([]));

test.each([
  ["count: 1.5", 'a whole number as "count", not 1.5'],
  ["count: { $equals: '1' }", 'a whole number as "count", not "1"'],
  ["either: true", 'a number or text as "either"'],
  ["place: { next: { zip: 1234 } }", 'text as "place.next.zip"'],
  ["count: { $gt: '100' }", 'a whole number as "count", not more than "100"'],
  ["id: { $between: [1, 5] }", 'text as "id"'],
  ["count: { $matches: '^1' }", 'a whole number as "count"'],
  ["id: { a: 1 }", 'text as "id"'],
  ["tags: [a, 2]", 'text as "tags[1]"'],
])("%s is ruled out", (args, message) => expect(problemsWith(args)).toEqual([expect.stringContaining(message)]));

test("the error is on the value's own line", () => {
  const script = `script:
  - caller: Hi
    expect:
      - tool_calls:
          calls:
            - ship
            - name: ship
              with:
                count: 1
                id: 7
`;
  expect(problems(script)).toEqual([
    'scenarios/a.yaml:11:17 the tool "ship" takes text as "id", not 7 (put the value in quotes)',
  ]);
});

const forbidding = (args) =>
  problems(`script: [Hi]\nassertions: [{ tool_not_called: { name: ship, with: { ${args} } } }]`);

test("choices that are all of the wrong type are ruled out", () => {
  expect(forbidding("id: { $one_of: [12, 13] }")).toHaveLength(2);
});

test.each([
  ["cuont: { $gt: 100 }", 'has no argument "cuont" (did you mean "count"?'],
  ["place: { zipp: '1' }", 'has no argument "place.zipp"'],
  ["mode: csh", 'does not take "csh" as "mode" (did you mean "cash"?'],
])("the slip %s is refused where it would never show", (args, message) => {
  expect(forbidding(args)).toEqual([expect.stringContaining(message)]);
  expect(
    problems(`script: [Hi]\nassertions: [{ tool_called: { name: ship, times: 0, with: { ${args} } } }]`),
  ).toHaveLength(1);
  expect(problemsWith(args)).toEqual([]);
});

test.each([
  "admin: true, mode: voucher, count: { $gt: 1.5 }",
  "cuont: { $exists: true }, mode: { $equals: Cash }",
  "mode: { $one_of: [cash, Cash] }",
])("%s may be forbidden", (args) => expect(forbidding(args)).toEqual([]));
