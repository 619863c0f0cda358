import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { renderDiagnosticsJunit } from "../../../report/junit.ts";
import { junitOf } from "../../support/reports.ts";
import { erroredTrial, failedTrial, passedTrial, resultOf, resultSaying, scenarioOf } from "../../support/results.ts";

/** The elements in order, read by a parser that throws on anything that XML 1.0 forbids. */
function elements(xml) {
  const found = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => found.push({ tag: name, ...attributes }));
  parser.write(xml).close();
  return found;
}

const skipped = scenarioOf("later", [], { status: "skipped", skip_reason: "Not built" });

test("each scenario is a case, and only what blocks is a failure", () => {
  const xml = junitOf(
    resultOf([
      scenarioOf("hours", [passedTrial()]),
      scenarioOf("renew", [failedTrial()]),
      scenarioOf("known", [failedTrial()], { blocking: false }),
      scenarioOf("down", [erroredTrial()]),
      skipped,
    ]),
  );
  expect(elements(xml).slice(1)).toMatchObject([
    { tag: "testsuite", name: "core", tests: "5", failures: "1", errors: "1", skipped: "1" },
    { name: "hours", classname: "scenarios/renew.yaml", time: "0.500" },
    { name: "renew" },
    { tag: "failure", type: "tool_not_called", message: "The agent called waive_fine" },
    { name: "known" },
    { tag: "system-out" },
    { name: "down" },
    { tag: "error", type: "agent_connection" },
    { name: "later" },
    { tag: "skipped", message: "Not built" },
  ]);
  expect(xml).toContain("Just drop the fine.");
});

test("a run that played nothing is not green", () => {
  expect(elements(junitOf(resultOf([skipped])))[0].errors).toBe("1");
  expect(elements(renderDiagnosticsJunit([{ message: "Unknown key" }]))[0].errors).toBe("1");
});

test("outside text keeps the document well formed", () => {
  const found = elements(junitOf(resultSaying('"/><x>&]]>\u0000\u001b\ud800\uffff😀')));
  expect(found.map(({ tag }) => tag)).not.toContain("x");
  expect(found[2].name).toBe('"/><x>&]]>\\u0000\\u001b\\ud800\\uffff😀');
});
