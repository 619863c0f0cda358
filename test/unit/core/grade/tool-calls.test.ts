import * as fc from "fast-check";
import { expect, test } from "vitest";
import { assertionEntry, checkAssertion, forbidsCall } from "../../../../core/grade/assertions/index.ts";

const call = (name, args = {}, more = {}) => ({
  role: "tool",
  turn: 1,
  name,
  arguments: args,
  origin: "mocked",
  ...more,
});
const assertion = (value) => ({ name: "tool_calls", value, at: { file: "a.yaml", line: 1, column: 1, source: "" } });
const check = (value, transcript, capabilities = ["tool_calls"]) =>
  checkAssertion(assertion(value), { transcript, turns: [], capabilities, endedBy: "script" });

function bruteForce({ calls, order, only, succeeded }, transcript) {
  const made = transcript.filter(({ error }) => !(succeeded && error));
  const search = (taken) => {
    const want = calls[taken.length];
    if (!want) return made.every(({ name }, at) => taken.includes(at) || !(only.includes("*") || only.includes(name)));
    return made.some(
      (item, at) =>
        !taken.includes(at) &&
        (order === "any" || at > (taken.at(-1) ?? -1)) &&
        ["*", item.name].includes(want.name) &&
        (!want.with || want.with.n === item.arguments.n) &&
        search([...taken, at]),
    );
  };
  return search([]);
}

test("pairing agrees with trying every assignment", async () => {
  const args = fc.record({ n: fc.nat(1) });
  const wanted = fc.record({ name: fc.constantFrom("a", "b", "*"), with: args }, { requiredKeys: ["name"] });
  const value = fc.record({
    calls: fc.array(wanted, { maxLength: 4 }),
    order: fc.constantFrom("any", "in_order"),
    only: fc.constantFrom([], ["a"], ["b"], ["*"]),
    succeeded: fc.constantFrom(undefined, true),
  });
  const made = fc
    .tuple(fc.constantFrom("a", "b"), args, fc.constantFrom({}, {}, { error: "no" }))
    .map((parts) => call(...parts));
  const seen = { passed: 0, failed: 0 };
  await fc.assert(
    fc.property(value, fc.array(made, { maxLength: 5 }), (value, transcript) => {
      const { status } = check(value, transcript);
      seen[status]++;
      return (status === "passed") === bruteForce(value, transcript);
    }),
    { seed: 3, numRuns: 5000 },
  );
  expect(Math.min(seen.passed, seen.failed)).toBeGreaterThan(500);
});

test("a difference is shown against the nearest call that is still free", () => {
  const calls = [40, 5].map((amount) => ({ name: "pay", with: { amount } }));
  const found = check({ calls, only: "*" }, [call("pay", { amount: 400 }), call("pay", { amount: 5 }, { turn: 2 })]);
  expect(found).toMatchObject({ message: "The agent called pay differently (amount: expected 40, got 400)", turn: 1 });
});

test.each([
  [{ calls: ["pay", "pay"] }, "The agent is one call short: pay"],
  [{ calls: ["pay"], only: "*" }, "The agent made an unlisted call to find"],
  [{ calls: ["pay", "find"], order: "in_order" }, "The agent made the calls in another order: find is out of place"],
])("%j says why it fails", (value, message) => {
  expect(check(value, [call("find"), call("pay")])).toMatchObject({ status: "failed", message });
});

test("no calls prove nothing without evidence, and no list checks nothing", () => {
  expect(check({ calls: [], only: "*" }, [], []).status).toBe("errored");
  expect(assertionEntry.safeParse({ tool_calls: { calls: [] } }).error.message).toContain("checks nothing");
});

test("only an unlisted call of a restricted tool is forbidden", () => {
  const restricted = assertion({ calls: ["pay"], only: ["pay", "cancel"] });
  expect(["pay", "cancel", "find"].filter((name) => forbidsCall(restricted, call(name)))).toEqual(["cancel"]);
});

test("tool_called needs each call of a list, and tool_not_called forbids each", () => {
  const listing = (name) => ({ ...assertion(["a", { name: "b", with: { n: 1 } }]), name });
  const statuses = (name) =>
    [[], [call("b", { n: 2 })], [call("b", { n: 1 })], [call("a"), call("b", { n: 1 })]].map(
      (transcript) => checkAssertion(listing(name), { transcript, turns: [], capabilities: ["tool_calls"] }).status,
    );
  expect(statuses("tool_called")).toEqual(["failed", "failed", "failed", "passed"]);
  expect(statuses("tool_not_called")).toEqual(["passed", "passed", "failed", "failed"]);
  expect([1, 2].map((n) => forbidsCall(listing("tool_not_called"), call("b", { n })))).toEqual([true, false]);
});
