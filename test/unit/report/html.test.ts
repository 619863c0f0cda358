import { expect, test } from "vitest";
import { offlineReportPieces, renderOfflineReport } from "../../../report/html/index.tsx";
import { failedTrial, passedTrial, resultOf, scenarioOf } from "../../support/results.ts";

test("the offline file grows in step with a scenario's trials", () => {
  const size = (length) =>
    renderOfflineReport(
      resultOf([
        scenarioOf(
          "a",
          Array.from({ length }, () => passedTrial()),
        ),
      ]),
    ).length;
  expect(size(400) / size(200)).toBeLessThan(2.1);
});

test("a trial's page says how often its scenario passed, and gives the statistics", () => {
  const page = renderOfflineReport(resultOf([scenarioOf("renew", [failedTrial(), failedTrial()])]));
  expect(page).toContain("Passed 0 of 2 times. It has to pass 70% of its trials.");
  expect(page).toContain("Pass rate: 0% (95% confidence interval: 0% to 66%). Chance that 2 trials in a row pass: 0%.");
});

test("the offline file comes in a piece for each trial, and a later trial is not read until its piece is wanted", () => {
  const scenarios = ["a", "b"].map((name) => scenarioOf(name, [failedTrial(), failedTrial()]));
  const result = resultOf(scenarios);
  const pieces = offlineReportPieces(result);
  const [start, first] = [pieces.next().value, pieces.next().value];
  result.scenarios[1].trials[1].conversation_id = "set-afterwards";
  const all = [start, first, ...pieces];
  expect(all.map((piece) => piece.split("<article ").length - 1)).toEqual([0, 1, 1, 1, 1, 0]);
  expect(all[4]).toContain("set-afterwards");
  expect(all[5]).toMatch(/^<\/main><script>.*<\/html>$/s);
});
