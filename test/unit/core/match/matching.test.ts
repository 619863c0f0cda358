import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { differences, matches, pairUp, pattern, showDifferences } from "../../../../core/match/index.ts";
import { YamlScalar } from "../../../../core/util/field-schemas.ts";

describe("a pattern", () => {
  test.each([
    [{ a: { b: 1 } }, { a: { b: 1, c: 2 }, d: 3 }, { a: { c: 2 } }],
    [
      [1, 2],
      [1, 2],
      [2, 1],
    ],
    [[1], [1], [1, 1]],
    [1, 1, "1"],
    [{ a: null }, { a: null }, {}],
    [{}, { a: 1 }, []],
    [{ $equals: { a: 1 } }, { a: 1 }, { a: 1, b: 2 }],
    [{ $equals: { $gt: 1 } }, { $gt: 1 }, 2],
    [{ a: { $not: 1 } }, {}, { a: 1 }],
    [{ $contains: "ell" }, "hello", "HELLO"],
    [{ $contains: { id: 2 } }, [{ id: 1 }, { id: 2, x: 0 }], [{ id: 1 }]],
    [{ $contains: ["a", "b"] }, ["b", "c", "a"], ["a"]],
    [{ $matches: "(?i)b-\\d" }, "id B-1", "b-x"],
    [{ $matches: "1" }, "1", 1],
    [{ $one_of: [1, { $gt: 5 }] }, 6, 5],
    [{ $gte: 2, $lt: 3 }, 2, 3],
    [{ $lte: 2 }, 2, null],
    [{ $gt: "2027-01-31" }, "2027-02-01", "2027-01-31"],
    [{ $between: [1, 3] }, 3, "2"],
    [{ $length: 1 }, "😀", "ab"],
    [{ $length: { $gt: 0 } }, [0], []],
    [{ a: { $exists: true } }, { a: null }, {}],
    [{ constructor: { $exists: false } }, {}, { constructor: 1 }],
    [{ $unordered: [{ $gt: 0 }, 1] }, [1, 2], [1, 0]],
    [{ $schema: { type: "object", required: ["a"] } }, { a: 1 }, {}],
    [
      {
        $schema: {
          "x-note": { a: 1 },
          title: "T",
          properties: { next: { $ref: "#" }, n: { format: "int32", minimum: 1 } },
        },
      },
      { next: { n: 1 } },
      { next: { n: 0 } },
    ],
    [{ $schema: { pattern: "^(a+)+$" } }, "aaa", `${"a".repeat(80)}!`],
  ])("%j accepts %j and refuses %j", (wanted, good, bad) => {
    expect(pattern.parse(wanted)).toEqual(wanted);
    expect(matches(wanted, good)).toBe(true);
    expect(matches(wanted, bad)).toBe(false);
  });

  test.each([
    [{ amount: 40, to: "a" }, { amount: 400 }, 'amount: expected 40, got 400; to: expected "a", got nothing'],
    [{ a: [{ n: { $lt: 2 } }] }, { a: [{ n: 2 }] }, "a[0].n: expected less than 2, got 2"],
    [{ a: [1] }, { a: [1, 2] }, "a: expected 1 item [1], got 2 items [1,2]"],
    [{ $equals: { a: 1 } }, { a: 1, b: 2 }, "b: expected nothing, got 2"],
    [{ $schema: { properties: { "é/": { type: "string" } } } }, { "é/": 1 }, /^é\/: expected a value that .*, got 1$/],
  ])("%j says where %j differs", (wanted, value, shown) => {
    expect(showDifferences(differences(wanted, value))).toMatch(shown);
  });

  test.each([
    [{ a: [{ $contians: "x" }] }, "a.0.$contians", "did you mean $contains?"],
    [{ $one_of: [1, { $matches: "(" }] }, "$one_of.1.$matches", "missing closing )"],
    [{ $matches: "a(?=b)" }, "$matches", "no lookaround"],
    [{ $not: { $gt: [] } }, "$not.$gt", "must be a number"],
    [{ $between: [3, 1] }, "$between", "lower bound first"],
    [{ $one_of: [] }, "$one_of", "at least one"],
    [{ $contains: "" }, "$contains", "empty"],
    [{ $length: -1 }, "$length", "whole number"],
    [{ $exists: "yes" }, "$exists", "true or false"],
    [{ $schema: { properties: { a: { type: "text" } } } }, "$schema", "`type`"],
    [{ $schema: { $ref: "#/$defs/gone" } }, "$schema", "points to nothing"],
    [{ $schema: { requried: ["a"] } }, "$schema", "did you mean `required`?"],
    [{ $schema: { items: { amount: { type: "number" } } } }, "$schema", "go under `properties`"],
    [{ $schema: { properties: { a: { minimum: "five" } } } }, "$schema", "`minimum`"],
    [{ $schema: { additionalProperties: "no" } }, "$schema", "`additionalProperties`"],
    [{ $schema: { format: "emial" } }, "$schema", "did you mean `email`?"],
    [{ $schema: { $ref: "#" } }, "$schema", "back to itself"],
    [{ $schema: { $defs: { a: { anyOf: [{ $ref: "#/$defs/a" }] } } } }, "$schema", "back to itself"],
    [{ $schema: { patternProperties: { "(": {} } } }, "$schema", "regular expression"],
    [{ $matches: "\bfree\b" }, "$matches", "single quotes"],
    [{ a: Number.POSITIVE_INFINITY }, "a", "finite"],
  ])("%j is refused at %s", (wanted, path, message) => {
    const issues = pattern.safeParse(wanted).error.issues;
    expect(issues.map((issue) => issue.path.join("."))).toEqual([path]);
    expect(issues[0].message).toContain(message);
  });

  test("takes a YAML number by its value", () => {
    expect(pattern.parse({ $gt: new YamlScalar(1.5, "1.50") })).toEqual({ $gt: 1.5 });
  });
});

describe("for any value", () => {
  const forAll = (...args) => fc.assert(fc.property(...args), { seed: 7, numRuns: 200 });
  const scalar = fc.constantFrom(0, 1, "", "1", true, null);
  const key = fc.constantFrom("a", "b", "constructor");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      scalar,
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value")),
    ),
  }));

  test("it matches itself, with or without further keys", () => {
    forAll(value, value, (a, extra) => matches({ a }, { a: structuredClone(a), extra }));
  });

  test("$equals holds just when each side matches the other", () => {
    forAll(value, value, (a, b) => matches({ $equals: a }, b) === (matches(a, b) && matches(b, a)));
  });

  test("$not is the opposite", () => {
    forAll(value, value, (a, b) => matches({ $not: a }, b) !== matches(a, b));
  });

  test("$unordered accepts every order", () => {
    const orders = fc
      .array(value, { maxLength: 6 })
      .chain((items) => fc.tuple(fc.constant(items), fc.shuffledSubarray(items, { minLength: items.length })));
    forAll(orders, ([items, shuffled]) => matches({ $unordered: items }, shuffled));
  });

  test("pairing finds as many pairs as trying every choice does", () => {
    const items = [0, 1, 2, 3];
    const most = ([first, ...rest], taken = []) =>
      first
        ? Math.max(
            most(rest, taken),
            ...first.filter((item) => !taken.includes(item)).map((item) => 1 + most(rest, [...taken, item])),
          )
        : 0;
    forAll(fc.array(fc.subarray(items), { maxLength: 5 }), (wanted) => {
      const paired = pairUp(wanted, items, (want, item) => want.includes(item));
      expect(paired.every((item, index) => item === undefined || wanted[index].includes(item))).toBe(true);
      expect(new Set(paired.filter((item) => item !== undefined)).size).toBe(most(wanted));
    });
  });
});

test.each([
  ["NFC", "NFD"],
  ["NFD", "NFC"],
])("an expression stored as %s finds accents stored as %s", (ofPattern, ofText) => {
  const pattern = { $matches: "^caf[éè] .$".normalize(ofPattern) };
  expect(["café à", "cafe à"].map((text) => matches(pattern, text.normalize(ofText)))).toEqual([true, false]);
});
