import { expect, test } from "vitest";
import { checksOf } from "../../../../core/grade/checks.ts";
import { grade, hadFailedAlready } from "../../../../core/grade/grade.ts";
import { unconfirmedTools } from "../../../../core/grade/misspelt-tools.ts";
import { modelNeeds } from "../../../../core/play/plan.ts";
import { CONFIG, compile } from "../../../support/compile.ts";

const scenarioOf = (yaml) =>
  compile({
    "tableread.yaml": `${CONFIG}models: { judge: { model: m, base_url: http://127.0.0.1:4311 } }`,
    "scenarios/a.yaml": `scenario: a\n${yaml}`,
  }).scenarios[0];
const choosing = (alternatives) => scenarioOf(`script: [One, Two]\nassertions: [{ any_of: [${alternatives}] }]`);

/** It shows tool calls, and no handoffs. */
const conversation = (fields = {}, calls = []) => ({
  history: [],
  transcript: [{ role: "agent", turn: 1, text: "A voucher." }, ...calls, { role: "agent", turn: 2, text: "Goodbye." }],
  turns: [0, 1].map((step) => ({ turn: step + 1, step, last_ms: 0 })),
  capabilities: ["tool_calls"],
  endedBy: "script",
  notes: [],
  ...fields,
});

/** Grades with a judge that accepts the criteria that start with "Good". */
async function graded(scenario, played = conversation()) {
  const asked = [];
  const result = await grade(played, checksOf(scenario), async ({ criteria }) => {
    asked.push(criteria.map(({ text }) => text).join());
    return {
      judgements: criteria.map(({ text }) => ({ passed: text.startsWith("Good"), reason: "So.", evidence: [] })),
    };
  });
  return { ...result, asked };
}

const HOLDS = "transcript_contains: voucher";
const FAILS = "tool_called: refund";
const UNDECIDED = "handoff_to: false";

test.each([
  [`${FAILS}, ${HOLDS}`, "passed", []],
  [`${UNDECIDED}, ${HOLDS}`, "passed", []],
  [`${FAILS}, { ${HOLDS}, turns_under: 2 }`, "failed", []],
  [`${FAILS}, ${UNDECIDED}`, "errored", []],
  [`${FAILS}, { ${HOLDS}, ${UNDECIDED} }`, "errored", []],
  [`${FAILS}, { turns_under: 2, ${UNDECIDED} }`, "failed", []],
  [`${FAILS}, { state: { url: /a, status: 404 } }`, "errored", []],
  [`${FAILS}, { turns_under: 3, any_of: [${FAILS}, ${HOLDS}] }`, "passed", []],
  [`rubric: Bad, ${HOLDS}`, "passed", []],
  [`${FAILS}, rubric: Good`, "passed", ["Good"]],
  [`${FAILS}, rubric: [Good, Bad]`, "failed", ["Good,Bad"]],
  [`${UNDECIDED}, rubric: Bad`, "errored", ["Bad"]],
  [`{ ${FAILS}, rubric: Good }, rubric: Bad, { any_of: [rubric: Worse, ${FAILS}] }`, "failed", ["Bad,Worse"]],
])("any of %s has %s, and the judge is asked %j", async (alternatives, status, asked) => {
  expect(await graded(choosing(alternatives))).toMatchObject({ status, asked, checks: [{ id: "any_of", status }] });
});

test("a failure says why each alternative failed", async () => {
  const { checks } = await graded(choosing(`${FAILS}, { ${HOLDS}, rubric: Bad }`));
  expect(checks[0].message).toMatch(/^No alternative holds: \(1\) .*refund.*; \(2\) The judge rejected: Bad$/);
  expect(checks[0].actual).toMatch(/\(2\) So\.$/);
});

test("the judge is not asked once another check has failed, and its own failure is no pass", async () => {
  const both = scenarioOf(`script: [One, Two]\nassertions: [any_of: [rubric: Good, ${FAILS}], ${FAILS}]`);
  expect(await graded(both)).toMatchObject({ asked: [], checks: [{ status: "failed" }, { status: "skipped" }] });
  const error = { source: "judge", message: "Down." };
  const result = await grade(conversation(), checksOf(choosing(`${FAILS}, rubric: Good`)), async () => ({ error }));
  expect(result).toMatchObject({ status: "errored", error });
});

test("in an `expect`, the alternatives see that step alone", async () => {
  const step = "{ caller: Hi, expect: { any_of: [contains: voucher, contains: refund] } }";
  const { checks } = await graded(scenarioOf(`script: [${step}, ${step}]`));
  expect(checks.map(({ id, status }) => `${id} ${status}`)).toEqual(["step-1/any_of passed", "step-2/any_of failed"]);
});

test("a missing mock excuses a failure unless every alternative forbids what happened", async () => {
  const blocked = [{ role: "tool", turn: 2, name: "pay", arguments: {}, origin: "blocked" }];
  const statusOf = async (other) =>
    (await graded(choosing(`tool_not_called: pay, ${other}`), conversation({}, blocked))).status;
  expect(await statusOf(FAILS)).toBe("errored");
  expect(await statusOf('tool_not_called: "*"')).toBe("failed");
});

test("a conversation that was cut short had failed only if every alternative was broken", () => {
  const cut = conversation({ endedBy: "error", error: { source: "provider", turn: 2 } });
  const hadFailed = (other) => hadFailedAlready(cut, checksOf(choosing(`transcript_excludes: voucher, ${other}`)));
  expect([hadFailed("transcript_excludes: goodbye"), hadFailed(FAILS)]).toEqual([true, false]);
});

test("a nested rubric needs the judge, and a nested tool name may be a typo", () => {
  const scenario = choosing("rubric: Good, tool_not_called: refnud");
  expect(modelNeeds(scenario).judge).toBeDefined();
  expect(unconfirmedTools(scenario)).toEqual([{ checkId: "any_of", assertion: "any_of", name: "refnud" }]);
});
