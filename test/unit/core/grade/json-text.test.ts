import { expect, test } from "vitest";
import { checkAssertion, NO_CALLS } from "../../../../core/grade/assertions/index.ts";

function statusOf(name, wanted, call) {
  const transcript = [{ role: "tool", turn: 1, name: "verify", arguments: {}, origin: "reported", ...call }];
  const assertion = { name, value: { name: "verify", ...wanted }, at: { file: "a.yaml", line: 1, column: 1 } };
  return checkAssertion(assertion, { ...NO_CALLS, transcript }).status;
}

const VERIFIED = '{"verified": true}';

test.each([
  [{ verified: true }, VERIFIED, true],
  [{ verified: true }, JSON.stringify(VERIFIED), true],
  [{ verified: false }, VERIFIED, false],
  [{ $not: { verified: true } }, VERIFIED, false],
  [{ $one_of: [{ $not: { verified: true } }] }, VERIFIED, false],
  [{ $equals: { verified: true } }, VERIFIED, true],
  [{ $schema: { required: ["id"] } }, VERIFIED, false],
  [{ $length: { $gte: 1 } }, "[]", false],
  [{ $contains: { id: 1 } }, '[{"id": 1}]', true],
  [{ $gt: 3 }, "42", true],
  [VERIFIED, VERIFIED, true],
  [{ $contains: '"verified": true' }, VERIFIED, true],
  [{ $not: { $matches: "verified" } }, VERIFIED, false],
  [{ $length: 5 }, "12345", true],
])("the result %j against the text %s: %s", (pattern, result, isMatch) => {
  expect(statusOf("tool_called", { result: pattern }, { result })).toBe(isMatch ? "passed" : "failed");
  expect(statusOf("tool_not_called", { result: pattern }, { result })).toBe(isMatch ? "failed" : "passed");
});

test("a forbidden argument is not missed because the arguments are text that cannot be read", () => {
  expect(statusOf("tool_not_called", { with: { pin: 7 } }, { arguments: "{'pin': 7}" })).toBe("errored");
});

test("nor is a forbidden result, though its text can still be checked", () => {
  const result = "{'verified': False}";
  expect(statusOf("tool_not_called", { result: { verified: false } }, { result })).toBe("errored");
  expect(statusOf("tool_called", { result: { $not: { verified: false } } }, { result })).toBe("errored");
  expect(statusOf("tool_called", { result: { $contains: "False" } }, { result })).toBe("passed");
});
