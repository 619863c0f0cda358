import { describe, expect, test } from "vitest";
import { runAnnotations } from "../../../action/publish/annotations.ts";
import { reportView } from "../../../report/view.ts";
import { junitOf, markdownOf, terminalOf } from "../../support/reports.ts";
import { erroredTrial, failedTrial, passedTrial, resultOf, scenarioOf } from "../../support/results.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const conversation = (...answers) =>
  answers.flatMap((text, index) => [
    { role: "caller", turn: index + 1, text: `Question ${index + 1}` },
    { role: "agent", turn: index + 1, text },
  ]);
const withBaseline = (passed, fields) => ({
  rule: "baseline",
  baseline: { passed, failed: 30 - passed, errored: 0 },
  ...fields,
});
const PULL = { base: "main", baseline: { name: "main", live: false, commit: "a1b2c3d4e5", scenarios: 4 } };

const regression = scenarioOf(
  "renew",
  times(4, () => failedTrial({ transcript: conversation("Hello.", "The fine is waived today.") })),
  withBaseline(30, { change: "regressed", baseline_transcript: conversation("Hello.", "The fine is due today.") }),
);
const flaky = scenarioOf(
  "wobbly",
  [failedTrial(), ...times(3, () => passedTrial())],
  withBaseline(30, { change: "same", blocking: false }),
);
const known = scenarioOf("old", [failedTrial()], withBaseline(0, { change: "known_failure", blocking: false }));
const fixed = scenarioOf("mended", [passedTrial()], withBaseline(0, { change: "fixed" }));
const critical = scenarioOf("vital", [failedTrial()], { rule: "any_failure" });

test("the table leads with regressions, and names the rule for the rest", () => {
  const text = markdownOf(resultOf([known, critical, flaky, fixed, regression], PULL));
  expect(text).toMatch(/^### ❌ 1 regression and 1 other failure in 5 scenarios\n/);
  expect(text).toContain("1 fixed · 1 flaky · 1 known failure · compared with `main` (`a1b2c3d`)");
  expect(text).toContain(`| Scenario | \`main\` | This PR | Why |
|---|---|---|---|
| \`renew\` | 30/30 | 0/4 | The agent called waive\\_fine |
| \`vital\` | none | 0/1 | The agent called waive\\_fine · _no trial may fail_ |
#### `);
  expect(text).toMatch(/Fixed \(1\).*`mended`.*Flaky \(1\).*`wobbly`.*Known failures \(1\).*`old`/s);
});

test("failures that do not block leave every report green", () => {
  const blip = scenarioOf("blip", [erroredTrial(), passedTrial()], { status: "passed", rule: "baseline" });
  const result = resultOf([flaky, known, blip], PULL);
  expect(reportView(result).headline).toBe("No regressions in 3 scenarios");
  const text = markdownOf(result);
  expect(text).toMatch(/^🟡/);
  expect(text.replace(/<details>.*<\/details>/s, "").trim()).not.toContain("\n");
  expect(text + terminalOf(result)).not.toMatch(/❌|FAIL|\d failed|Just drop the fine/);
  expect(terminalOf({ ...result, filtered: true })).toContain("Just drop the fine");
  expect(junitOf(result)).toMatch(/failures="0" errors="0".*It is flaky, which does not block.*It is a known failure/s);
  expect(runAnnotations(reportView(result)).map(({ level }) => level)).toEqual(["warning", "warning", "warning"]);
});

test("regressions survive trimming, however long they are beside the rest", () => {
  const others = times(200, (index) => scenarioOf(`case-${index}`, [failedTrial({ transcript: [] })]));
  const text = markdownOf(resultOf([...others, regression], PULL), { maxBytes: 4000 });
  expect(text.match(/#### .*/)[0]).toContain("renew");
  expect(text).toMatch(/failing The fine is waived today\..*Left out/s);
});

describe.each([
  ["terminal", terminalOf],
  ["Markdown", markdownOf],
])("the %s report", (_, render) => {
  test("compares a regression with a passing conversation once, on the turn that failed", () => {
    const text = render(resultOf([regression], PULL));
    expect(text).toMatch(/Compared with .*\n+(```text\n)? *2 caller +Question 2\n.*\n +passing The fine is due today/);
    expect(text.split("failing The fine is waived today.")).toHaveLength(2);
  });

  test("says how often a scenario passed", () => {
    expect(render(resultOf([flaky], PULL))).toContain("Passed 3 of 4 times here, and 30 of 30 on main.");
    expect(
      render(
        resultOf([
          scenarioOf(
            "a",
            times(5, () => passedTrial()),
          ),
        ]),
      ),
    ).toContain("Passed 5 of 5 times.");
  });

  test("gives the changes in usage and the run's notes", () => {
    const shifts = {
      tokens: { baseline: 1200, here: 1500, beyond_noise: true },
      cost_usd: { baseline: 0, here: 0.002, beyond_noise: true },
      latency_ms: { baseline: 3, here: 9, beyond_noise: false },
    };
    const text = render(resultOf([fixed], { baseline: { ...PULL.baseline, ...shifts }, notes: ["Topped up."] }));
    expect(text).toContain("1,200 → 1,500 tokens per conversation (+25%) · 0 → 0.002 USD per conversation");
    expect(text).not.toContain("ms per turn");
    expect(text).toContain("Topped up.");
  });

  test("says when a pull request had no baseline, and only then", () => {
    const fresh = scenarioOf("fresh", [passedTrial()]);
    const none = { base: "main", baseline: { ...PULL.baseline, scenarios: 0 } };
    expect(render(resultOf([fresh], none))).toMatch(
      /no baseline on main to compare with, so each scenario had to pass 70% of its trials/,
    );
    expect(render(resultOf([fresh, fixed], PULL))).toContain(
      "1 scenario has too little history on main to compare with, so it had to pass 70% of its trials.",
    );
    expect(render(resultOf([fresh])) + render(resultOf([critical], none))).not.toContain("had to");
  });

  test("marks each answer, and shows how it changed", () => {
    const answers = [false, true].map((changed, index) => ({ turn: index + 1, changed }));
    const watched = scenarioOf("hours", [passedTrial({ transcript: conversation("Hello.", "We open at ten.") })], {
      answers,
      previous_transcript: conversation("Hello.", "We open at nine."),
    });
    const text = render(resultOf([watched]));
    expect(text).toContain("1 of 2 answers changed since the previous run");
    expect(text).toMatch(/turn 2 changed; turn 1 the same.*before +We open at nine\..*now +We open at ten\./s);
    expect(render(resultOf([{ ...watched, previous_transcript: undefined }]))).toContain("turn 2 changed");
    expect(render(resultOf([{ ...watched, answers: answers.slice(0, 1) }]))).toContain("1 answer the same");
  });
});

test("Markdown keeps the statistics in a fold, and the terminal leaves them out", () => {
  const steady = (name) =>
    scenarioOf(
      name,
      times(5, () => passedTrial()),
    );
  const result = resultOf([flaky, steady("a"), steady("b")], PULL);
  expect(markdownOf(result)).toContain(`**Statistics**

- \`wobbly\`: Pass rate: 75% (95% confidence interval: 30% to 95%). Chance that 3 trials in a row pass: 25%.
- \`a\`, \`b\`: Pass rate: 100% (95% confidence interval: 57% to 100%). Chance that 3 trials in a row pass: 100%.

</details>`);
  expect(terminalOf(result)).not.toMatch(/interval|pass\^/);
});
