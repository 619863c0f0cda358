import { expect, test } from "vitest";
import { renderOfflineReport } from "../../../report/html/index.tsx";
import { categoryOf, explanation } from "../../../report/view/category.ts";
import { adjacentFailures } from "../../../report/view/failure-order.ts";
import { erroredTrial, failedTrial, passedTrial, resultOf, scenarioOf } from "../../support/results.ts";

const RUNS = {
  live: { status: "running" },
  killed: { status: "running", interrupted: true },
  cancelled: { status: "cancelled", stopped: { reason: "cancelled", message: "The run was cancelled." } },
  completed: {},
};
const baseline = { passed: 30, failed: 0, errored: 0 };
const fellOnce = scenarioOf("a", [failedTrial()], { change: "regressed", rule: "baseline", baseline });
const SCENARIOS = {
  "one failure": fellOnce,
  "a critical failure": { ...fellOnce, rule: "any_failure" },
  "too few trials": scenarioOf("a", [passedTrial()], { status: "errored" }),
  "an error": scenarioOf("a", [erroredTrial()]),
  "no trial": scenarioOf("a", []),
};

test.each([
  ["live", "one failure", "deciding", "Still deciding: the verdict comes when the run ends."],
  ["killed", "one failure", "deciding", "Still deciding: the verdict comes when the run is resumed and ends."],
  ["completed", "one failure", "regressed", "That is a regression."],
  ["live", "a critical failure", "regressed", "No trial may fail"],
  ["live", "too few trials", "deciding", "Still deciding"],
  ["cancelled", "too few trials", "undecided", "The run stopped before it could decide."],
  ["cancelled", "an error", "undecided", "The run stopped before it could decide."],
  ["completed", "an error", "errored", "No trial was judged."],
  ["live", "no trial", "waiting", "It has not been played yet."],
  ["killed", "no trial", "not_played", "It was not played."],
  ["cancelled", "no trial", "not_played", "It was not played."],
])("in a %s run, a scenario with %s is %s", (state, kind, category, words) => {
  const [scenario, run] = [SCENARIOS[kind], resultOf([SCENARIOS[kind]], RUNS[state])];
  expect(categoryOf(run, scenario)).toBe(category);
  expect(explanation(run, scenario)).toContain(words);
});

test.each(["live", "killed"])("no page of a %s run calls the undecided a regression or an error", (state) => {
  const page = renderOfflineReport(resultOf([fellOnce, SCENARIOS["no trial"]], RUNS[state]));
  const text = page.replace(/<(style|script)>.*?<\/\1>|<[^>]+>/gs, " ");
  expect(text).toMatch(/Still deciding.*Not played/s);
  expect(text).not.toMatch(/regress|blocks|errored/i);
});

test("the failures before and after a scenario follow the run's page, and open a trial that failed", () => {
  const { scenarios, ...run } = resultOf([
    scenarioOf("passes", [passedTrial()]),
    scenarioOf("wobbles", [passedTrial(), failedTrial()], { blocking: false }),
    scenarioOf("errs", [erroredTrial()]),
    scenarioOf("falls", [erroredTrial(), passedTrial(), failedTrial()], { change: "regressed" }),
  ]);
  const around = adjacentFailures(run, scenarios, (index) => scenarios[index].trials);
  const [wobbles, errs, falls] = [
    { scenario: 1, trial: 1, name: "wobbles" },
    { scenario: 2, trial: 0, name: "errs" },
    { scenario: 3, trial: 2, name: "falls" },
  ];
  expect([3, 2, 1, 0].map(around)).toEqual([
    { next: errs },
    { previous: falls, next: wobbles },
    { previous: errs },
    { previous: wobbles },
  ]);
});
