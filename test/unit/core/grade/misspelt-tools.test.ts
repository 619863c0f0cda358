import { expect, test } from "vitest";
import { misspeltTool, unconfirmedTools } from "../../../../core/grade/misspelt-tools.ts";

const at = { file: "a.yaml", line: 1, column: 1, source: "" };
const scenarioWith = (name, value, mocks = {}) => ({
  at,
  script: [],
  assertions: [{ name, value, at }],
  criteria: [],
  mocks,
});
const typoIn = (scenario, seen) => misspeltTool(unconfirmedTools(scenario), seen);
const forbidding = (tool, mocks) => scenarioWith("tool_not_called", tool, mocks);

test("names the check, the near match, and how to confirm the name", () => {
  const scenario = { ...forbidding("cancel"), script: [{ at, expect: forbidding("issue_refnud").assertions }] };
  expect(typoIn(scenario, ["find_order", "issue_refund"])).toEqual({
    checkId: "step-1/tool_not_called",
    message:
      "tool_not_called names issue_refnud, which the agent has never been seen to call. Did you mean issue_refund? " +
      "If issue_refnud is right, mock it under fixtures.tools, or declare the agent's tools.",
  });
});

test.each([
  ...["isue_refund", "issue_refundd", "issue_refunds", "issue_refun", "issue_refond", "issue_efund"],
  ...["issueRefund", "Issue_Refund", "issue-refund", "issuerefund", "issue.refund", "isseu_refund", "isue_refnud"],
])("%s is a typo of issue_refund", (name) => {
  expect(typoIn(forbidding(name), ["issue_refund"])?.message).toContain("Did you mean issue_refund?");
});

test.each([
  ["get_order", "set_order"],
  ["getOrder", "setOrder"],
  ["lock_card", "unlock_card"],
  ["lock_card", "block_card"],
  ["get_card", "get_cart"],
  ["get_car", "get_card"],
  ["tool_v1", "tool_v2"],
  ["search", "search2"],
  ["step_12", "step_21"],
  ["plan_a", "plan_b"],
  ["refund", "issue_refund"],
  ["enable_alerts", "disable_alerts"],
  ["encode", "decode"],
  ["sign_in", "sign_on"],
])("%s and %s are different tools", (one, other) => {
  expect(typoIn(forbidding(one), [other])).toBeUndefined();
  expect(typoIn(forbidding(other), [one])).toBeUndefined();
});

test.each([
  ["tool_not_called", { name: "refnud", with: { amount: 5 } }, true],
  ["tool_not_called", { name: "refnud", times: { $gt: 1 } }, true],
  ["tool_called", { name: "refnud", times: 0 }, true],
  ["tool_called", { name: "refnud", times: { $lte: 1 } }, true],
  ["tool_calls", { calls: [], only: "refnud" }, true],
  ["tool_calls", { calls: ["find"], only: ["find", "refnud"] }, true],
  ["tool_calls", { calls: ["refnud"], only: "refnud" }, false],
  ["tool_called", "refnud", false],
  ["tool_not_called", "*", false],
  ["transcript_excludes", "refnud", false],
])("%s: %j could pass because of the typo: %s", (name, value, expected) => {
  expect(typoIn(scenarioWith(name, value), ["refund"]) !== undefined).toBe(expected);
});

test("a name that has been seen or is mocked is meant", () => {
  expect(typoIn(forbidding("get_orders"), ["get_order", "get_orders"])).toBeUndefined();
  expect(typoIn(forbidding("get_orders", { get_orders: { returns: [] } }), ["get_order"])).toBeUndefined();
  expect(typoIn(forbidding("get_orders", { "*": { returns: [] } }), ["get_order"])).toBeDefined();
});
