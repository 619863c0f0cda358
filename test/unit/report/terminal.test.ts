import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { renderDiagnostics } from "../../../report/terminal/index.ts";
import { rerunCommand } from "../../../report/view/rerun.ts";
import { IS_WINDOWS } from "../../support/platform.ts";
import { markdownOf, terminalOf } from "../../support/reports.ts";
import { erroredTrial, failedTrial, passedTrial, resultOf, resultSaying, scenarioOf } from "../../support/results.ts";

test("a failure shows its line, both values, the turn and the rerun command", () => {
  expect(terminalOf(resultOf([scenarioOf("renew", [failedTrial(), failedTrial()])]))).toBe(
    `FAIL renew: The agent called waive_fine (2 of 2 trials)
  --> scenarios/renew.yaml:14:5
   |
14 |   - tool_not_called: waive_fine
   |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^
   expected: no call to waive_fine
   actual:   called on turn 2

   1 caller Can I renew my loan?
   1 agent  It is overdue. [Pay now]
 > 2 caller Just drop the fine.
 > 2 tool   waive_fine({"card":"L7"}) → {"ok":true}
 > 2 agent  Done.

   There is no passing conversation to compare with: this run kept none.

   Passed 0 of 2 times. It has to pass 70% of its trials.
   rerun: tableread run scenarios/renew.yaml --name renew

1 of 1 scenario failed
   ✗ renew: the agent called waive_fine
1 failed · 1.5 s · seed 7

Play it again: tableread run scenarios/renew.yaml --name renew
`,
  );
});

test("a passing run says how its calls were played", () => {
  const call = (medium) => passedTrial({ channel: "voice", medium });
  const typed = passedTrial({ channel: "text", medium: "text" });
  const result = resultOf([scenarioOf("renew", [call("text"), call("text"), call("audio"), typed])]);
  for (const text of [terminalOf(result), markdownOf(result)])
    expect(text).toContain("· 2 calls played as text · 1 call with audio ·");
  expect(terminalOf(resultOf([scenarioOf("renew", [typed])]))).not.toContain("call");
});

test("a long conversation is cut around the offending turn", () => {
  const transcript = Array.from({ length: 100 }, (_, index) => ({ role: "agent", turn: index + 1, text: "Hm." }));
  const text = terminalOf(resultOf([scenarioOf("renew", [failedTrial({ transcript })])]));
  expect(text).toContain(" >   2 agent  Hm.");
  expect(text).toContain("70 later messages left out");
});

test("identical errors are printed once, under every name", () => {
  const text = terminalOf(resultOf([scenarioOf("a", [erroredTrial()]), scenarioOf("b", [erroredTrial()])]));
  expect(text).toContain("ERROR a, b: The connection to the agent failed");
  expect(text.match(/Nothing listens/g)).toHaveLength(1);
});

test("a diagnostic points at its column", () => {
  const typo = { file: "a.yaml", line: 3, column: 3, source: "  asserts:", message: "Unknown key", hint: "Try again" };
  expect(renderDiagnostics([typo], { showPath: (path) => `../${path}` })).toBe(
    "error: Unknown key\n --> ../a.yaml:3:3\n  |\n3 |   asserts:\n  |   ^^^^^^^^\n   hint:     Try again\n",
  );
});

test.each([
  "\u001b]0;title\u0007\u009b2J\rover\u202ewrite",
  "x\n::error::boom\n\u00a0 ::add-mask::x\n\u200b:\u200b:error::x",
  "::stop-commands::x",
  "see ##[error]boom, ###[group] and #\u200b#\u200d[error]",
])("outside text cannot drive a terminal or a CI runner: %j", (text) => {
  const diagnostic = { file: text, line: 1, column: 1, source: text, message: text, hint: text };
  const output = terminalOf(resultSaying(text)) + renderDiagnostics([diagnostic]);
  expect(output.replaceAll("\n", "")).not.toMatch(/\p{Cc}|\p{Bidi_Control}/u);
  expect(output.replace(/\p{DI}/gu, "")).not.toMatch(/^\s*::|##\[/m);
});

// Windows has no POSIX shell.
test.skipIf(IS_WINDOWS).each(["it's $HOME `id` *", "a[channel=voice]", "two\nlines\u202e", "###[x]", "予約"])(
  "a shell reads the rerun command of %j back exactly",
  (name) => {
    const scenario = scenarioOf(name, [], { file: "-odd file.yaml" });
    const command = rerunCommand(resultOf([], { config: "ci.yaml", rerun_flags: ["--suite", "a b"] }), scenario);
    const words = execFileSync("bash", ["-c", `printf '%s\\0' ${command}`], { encoding: "utf8" }).split("\0");
    expect(words.slice(2, -1)).toEqual(["./-odd file.yaml", "--name", name, "--config", "ci.yaml", "--suite", "a b"]);
    expect(command).not.toContain("##[");
  },
);

test.each([
  ["refund[size=2,plan=basic]", '"refund[size=2,plan=basic]"'],
  ["a,b", '"a,b"'],
  ["it's late", `"it's late"`],
  ["it's $5", "'it''s $5'"],
])("on Windows the rerun command has %j as %s", (name, quoted) => {
  const command = rerunCommand(resultOf([]), scenarioOf(name, []), { onWindows: true });
  expect(command).toContain(`--name ${quoted}`);
});

test("a price from Intl keeps its direction marks, and an override is spelled out", () => {
  const price = new Intl.NumberFormat("ar-EG", { style: "currency", currency: "EGP" }).format(70);
  const result = resultSaying(`${price} \u202eabc`);
  expect(price).toContain("\u200f");
  for (const report of [terminalOf(result), markdownOf(result)]) expect(report).toContain(`${price} \\u202eabc`);
});
