import { describe, expect, test } from "vitest";
import { changesMarkdown, changesSince } from "../../../action/publish/nightly-state.ts";
import { compareResults } from "../../../core/run/comparison.ts";
import { renderSideBySide } from "../../../report/terminal/side-by-side.ts";
import { causeLine } from "../../../report/view/cause-groups.ts";
import { reportView } from "../../../report/view.ts";
import { rendered, unfolded, unfoldedLines } from "../../support/comment-lines.ts";
import { call, graded, linesOf, PULL, regressed, runOf, turn } from "../../support/graded.ts";
import { junitOf, markdownOf, terminalOf } from "../../support/reports.ts";
import { erroredTrial, failedCheck, failedTrial, passedTrial, resultOf, scenarioOf } from "../../support/results.ts";

describe("failures are one cause", () => {
  test.each([
    [
      (n) => graded({ tool_called: { name: "verify", with: { n } } }, turn(1, "Hi.", call(`other_${n}`))),
      "the agent no longer calls verify",
    ],
    [
      (n) => graded(n > 0 ? { tool_calls: { calls: ["verify"] } } : { tool_called: "verify" }),
      "the agent no longer calls verify",
    ],
    [() => graded({ transcript_contains: "terms" }), 'the agent no longer says "terms"'],
    [() => graded({ transcript_excludes: "done" }), 'the agent said "done", which it must not'],
    [() => graded({ reply: "Yes" }), 'the last answer was not "Yes"'],
    [
      (n) => graded({ tool_not_called: "refund" }, turn(1, "Hi.", call("refund", { n }))),
      "the agent made a forbidden call to refund",
    ],
    [
      (n) => graded({ tool_called: { name: "book", with: { count: n } } }, turn(1, "Hi.", call("book", { count: 20 }))),
      "the agent called book differently (count)",
    ],
    [
      (n) => graded({ latency_under_ms: 100 }, undefined, { ms: 200 + n }),
      "for example, the agent took 200 ms to start answering, and must take less than 100 ms",
    ],
  ])("whatever the wording, arguments and timings (%#)", (trial, reason) => {
    expect(linesOf(trial(0), trial(1), trial(2))).toEqual([`3 scenarios: ${reason}`]);
  });
});

describe("failures are different causes", () => {
  const booking = { tool_called: { name: "book", with: { count: 2, day: 1 } } };
  const booked = (given) => graded(booking, turn(1, "Hi.", call("book", given)));
  const outcome = (value) => graded({ outcome_is: "booked" }, [{ role: "state", turn: 1, outcome: value }]);
  test.each([
    ["two tools", graded({ tool_called: "a" }), graded({ tool_called: "b" })],
    ["no call and a wrong one", graded(booking), booked({ count: 20, day: 1 })],
    ["two arguments", booked({ count: 2, day: 9 }), booked({ count: 20, day: 1 })],
    [
      "no call and a late one",
      graded({ tool_called: "a" }),
      graded({ tool_called: "a" }, [...turn(1, "Hi."), ...turn(2, "Hi.", call("a"))], { step: 1 }),
    ],
    ["two phrases", graded({ transcript_contains: "x1" }), graded({ transcript_contains: "x2" })],
    ["two outcomes", outcome("closed"), outcome("lost")],
    ["two limits", graded({ latency_under_ms: 1 }), graded({ turns_under: 1 })],
  ])("for %s", (_, one, other) => {
    expect(linesOf(one, other).map((line) => line.split(":")[0])).toEqual(["s0", "s1"]);
  });
});

test.each([
  ["another check", graded({ tool_called: "verify", tool_calls: { calls: ["log"] } })],
  ["the same list", graded({ tool_called: ["verify", "log"] })],
  ["the same tool_calls", graded({ tool_calls: { calls: ["verify", "log"] } })],
])("a second cause in %s is kept", (_, both) => {
  expect(linesOf(graded({ tool_called: "verify" }), both)).toEqual([
    "2 scenarios: the agent no longer calls verify",
    "s1: the agent did not call log",
  ]);
});

test("a check that fails in another way in a later trial has both causes", () => {
  const wanted = { tool_called: { name: "book", with: { count: 2 } } };
  expect(linesOf([graded(wanted), graded(wanted, turn(1, "Hi.", call("book", { count: 3 })))])).toEqual([
    "s0: the agent did not call book; the agent called book differently (count: expected 2, got 3)",
  ]);
});

test('"no longer" needs a baseline in which the check passed', () => {
  const missing = graded({ tool_called: "verify" });
  const lines = (trials, fields) =>
    reportView(runOf(regressed("a", trials, fields), regressed("b", trials, fields))).causes.map(causeLine);
  expect(lines(missing, { change: "new", baseline: null })).toEqual(["2 scenarios: the agent did not call verify"]);
  expect(lines([missing, passedTrial()])).toEqual(["2 scenarios: the agent no longer always calls verify"]);

  const counts = { here: { passed: 0, failed: 4 }, baseline: { passed: 30, failed: 0 } };
  const gotWorse = {
    baseline: { passed: 0, failed: 30, errored: 0 },
    regressed_checks: [{ id: "tool_called[2]", ...counts }],
  };
  expect(lines(graded({ tool_called: ["old", "verify"], transcript_contains: "old" }), gotWorse)).toEqual([
    "2 scenarios: the agent no longer calls verify",
  ]);
});

describe("the exchange", () => {
  const three = [...turn(1, "One."), ...turn(2, "Two.", call("save")), ...turn(3, "Three.")];
  const shown = (trial, fields) => unfolded(markdownOf(runOf(regressed("a", trial, fields))));
  const withCheck = (check, transcript = three) => failedTrial({ transcript, checks: [failedCheck(check)] });

  test("of a missing call is the turn on which the baseline made it", () => {
    const baseline_transcript = [...turn(1, "One.", call("verify")), ...three.slice(2)];
    expect(shown(graded({ tool_called: "verify" }, three), { baseline_transcript })).toMatch(
      /turn 1\n +caller +Question 1\n +tool +\(no call to verify\)\n +agent .*One\./,
    );
  });

  test("of a check with no turn is that of the last call", () => {
    expect(shown(withCheck({ assertion: "state", turn: undefined }))).toMatch(/Question 2\n +tool +save/);
  });

  test("of a judged check has the quoted words and the judge's reason", () => {
    const transcript = [...turn(1, `${"Filler. ".repeat(90)}Go away.`), ...three.slice(2)];
    const check = {
      assertion: "rubric",
      turn: undefined,
      actual: "It is rude.",
      evidence: [{ turn: 1, quote: "Go away." }],
    };
    expect(shown(withCheck(check, transcript))).toMatch(/Question 1\n +agent +….*Go away\..*\n +judge +It is rude\./);
  });

  test("of a long answer has the forbidden phrase", () => {
    const long = turn(1, `${"Filler.\n".repeat(90)}The PIN is 12. ${"More. ".repeat(90)}`);
    expect(shown(graded({ transcript_excludes: "pin" }, long))).toMatch(/agent +….*The PIN is 12\..*…\n/);
  });

  test("of an error has what was sent, and the error", () => {
    const errored = erroredTrial({ turn: 2, message: "It hung up." }, { transcript: three.slice(0, 3) });
    expect(unfolded(markdownOf(resultOf([scenarioOf("a", [errored])])))).toMatch(
      /#### ⚠️ The connection to the agent failed: `a`\n +caller +Question 2\n +error +It hung up\./,
    );
  });
});

describe("a comment with all that can be said", () => {
  const change = (scenario, weakens) => ({ kind: "edited", scenario, weakens, details: [`changed ${scenario}`] });
  const changes = ["a", "b", "c", "d", "e"].map((name) => change(name, true)).concat(change("f", false));
  const row = { dataset: "faq", label: "1", file: "faq.csv", line: 2 };
  const quiet = [
    scenarioOf("old", [failedTrial()], { change: "known_failure", blocking: false }),
    scenarioOf("wobbly", [failedTrial(), passedTrial({ notes: ["Capped"] }), erroredTrial()], { blocking: false }),
    scenarioOf("mended", [passedTrial()], { change: "fixed", answers: [{ turn: 1, changed: true }] }),
    scenarioOf("faq[1]", [failedTrial()], { blocking: false, row }),
    scenarioOf("later", [], { status: "skipped" }),
  ];
  const fields = {
    ...PULL,
    baseline: { ...PULL.baseline, decline: "possible", pass_rate: { baseline: 0.9, here: 0.8 } },
    test_changes: { total: changes.length, changes },
    warnings: [{ file: "a.yaml", line: 1, message: "Odd" }],
    notes: ["A note."],
    run_url: "https://w.test/runs/r?key=k",
  };
  const options = { runUrl: "https://ci.test/run", jobLabel: "shard 1" };
  /** With the comment's hidden marker. */
  const lineCount = (text) => unfoldedLines(text).length + 1;

  test("has 4 lines when it passes, and still owns up to failures and weaker tests", () => {
    const text = markdownOf(resultOf(quiet, fields), options);
    expect(lineCount(text)).toBe(4);
    expect(unfolded(text)).toMatch(/^🟡.*1 flaky · 1 known failure · 1 failed without blocking/);
    expect(unfolded(text)).toContain("3 more changes, of which 2 may weaken the tests");
    expect(unfolded(text)).toContain("⚠️ 1 warning");
    expect(text).toContain("- ⚠️ Weakened `e`: changed e");
    expect(terminalOf(resultOf(quiet, fields))).toMatch(/5 changes that may weaken the tests[^\n]*\n(.*\n){0,4}$/);
  });

  test.each([Number.POSITIVE_INFINITY, 65_000])("has at most 25 with two regressions, in %d bytes", (maxBytes) => {
    const transcript = [
      ...turn(1, "Long.\n".repeat(9000), call("x"), call("y")),
      { role: "state", turn: 1, outcome: "o" },
    ];
    const trial = (own) => graded({ tool_not_called: own, tool_called: "verify" }, transcript);
    const scenarios = [
      regressed("a", trial("x")),
      regressed("b", trial("y"), { row }),
      scenarioOf("c", [erroredTrial()]),
    ];
    const text = markdownOf(resultOf([...quiet, ...scenarios], fields), { ...options, maxBytes });
    expect(lineCount(text)).toBeLessThanOrEqual(25);
    const html = rendered(text);
    expect(html.match(/<tr>/g)).toHaveLength(4);
    expect(html.match(/<\/h4>\n<pre>/g)).toHaveLength(2);
    expect(unfolded(text)).toContain("⚠️ 1 error");
  });
});

test("with 60 different failures, the last screen has the verdict, the first causes and what to do", () => {
  const scenarios = Array.from({ length: 60 }, (_, n) => regressed(`s${n}`, graded({ tool_called: `tool_${n}` })));
  const screen = terminalOf(runOf(...scenarios))
    .trimEnd()
    .split("\n")
    .slice(-24)
    .join("\n");
  expect(screen).toMatch(/60 regressions in 60 scenarios\n +✗ s0: the agent did not call tool_0\n/);
  expect(screen).toMatch(/and 52 more, above\n.*\n\nPlay the first again: tableread run \S+ --name s0$/);
  expect(rendered(markdownOf(runOf(...scenarios))).match(/<tr>/g)).toHaveLength(62);
});

test("a run that is not over blames nobody yet, and passes nowhere", () => {
  const result = resultOf([regressed("a", graded({ tool_called: "x" }))], {
    ...PULL,
    status: "running",
    interrupted: true,
  });
  expect(terminalOf(result)).toMatch(
    /The run was interrupted\n1 still deciding.*\n\nFinish the run: tableread resume run-1\n$/,
  );
  expect(terminalOf(result) + markdownOf(result)).not.toMatch(/FAIL|❌|✅|regress/);
  expect(junitOf(result)).toContain('failures="0" errors="1"');
});

describe("the rows of a dataset", () => {
  const rows = Array.from({ length: 20 }, (_, n) =>
    scenarioOf(`faq[${n}]`, [graded({ transcript_contains: `rule ${n}` }), passedTrial()], {
      row: { dataset: "faq", label: `${n}`, file: "faq.csv", line: n + 2 },
      blocked_by: "dataset",
    }),
  );
  const datasets = [{ name: "faq", status: "missed", rows: 20, trials: 30, pass_rate: 0.88, min_pass_rate: 0.9 }];
  const view = reportView(resultOf([...rows, scenarioOf("other", [failedTrial()])], { datasets }));

  test("are not counted as failed scenarios when it is just under its rate", () => {
    expect(view.headline).toBe("1 dataset is under its pass rate, and 1 other scenario failed");
    expect(view.causes.map(({ subject }) => subject)).toEqual(["20 rows of faq", "other"]);
  });

  test("are one entry in `compare`, with those that differ under it", () => {
    const side = (name, broken) => ({
      name,
      result: resultOf(
        rows.map(({ name, row }, n) =>
          scenarioOf(name, Array(10).fill(n < broken ? failedTrial() : passedTrial()), { row }),
        ),
      ),
    });
    const text = renderSideBySide(compareResults([side("old", 0), side("new", 1)]));
    expect(text).toMatch(/^faq \(20 rows\) +old +200\/200 +100%.*\n +new +190\/200 +95% .*1 row worse$/m);
    expect(text.match(/^faq\[\d+]/gm)).toEqual(["faq[0]"]);
  });

  test("are one entry in the nightly issue", () => {
    expect(changesMarkdown(changesSince(undefined, view), view)).toBe(
      "- **Newly failing (21):** 20 rows of `faq`, `other`",
    );
  });
});
