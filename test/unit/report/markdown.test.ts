import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { plainText } from "../../../report/markdown/escape.ts";
import { renderDiagnosticsMarkdown } from "../../../report/markdown/index.ts";
import { clipBytes } from "../../../report/text.ts";
import { reportView } from "../../../report/view.ts";
import { rendered as html, unfolded } from "../../support/comment-lines.ts";
import { markdownOf } from "../../support/reports.ts";
import {
  erroredTrial,
  failedCheck,
  failedTrial,
  passedTrial,
  resultOf,
  resultSaying,
  scenarioOf,
} from "../../support/results.ts";

const links = { runUrl: "https://ci.test/run", lineUrl: (file, line) => `https://code.test/${file}#L${line}` };
const occurrences = (text, part) => text.split(part).length - 1;

describe("the Markdown report", () => {
  test("is one line when everything passed", () => {
    expect(markdownOf(resultOf([scenarioOf("renew", [passedTrial()])]), links)).toBe(
      "✅ **1 scenario passed** · [Full results](https://ci.test/run) · suite `core` · agent `desk` · 1.5 s\n",
    );
  });

  test("shows a failure once, with its line, its turn and how to play it again", () => {
    const flaky = scenarioOf("renew", [failedTrial(), passedTrial(), failedTrial()]);
    const text = markdownOf(resultOf([scenarioOf("hours", [passedTrial()]), flaky]), links);
    expect(text).toMatch(/^### ❌ 1 of 2 scenarios failed\n/);
    expect(text).toContain(
      "| [`renew`](https://code.test/scenarios/renew.yaml#L14) | 1/3 | The agent called waive\\_fine · _has to pass 70% of its trials_ |",
    );
    expect(text).toContain(
      "turn 2, 2 of 3 trials)\n\n- Expected: `no call to waive_fine`\n- Actual: `called on turn 2`",
    );
    expect(text).toContain("  1 agent  It is overdue. [Pay now]\n> 2 caller Just drop the fine.");
    expect(occurrences(text, '> 2 tool   waive_fine({"card":"L7"}) → {"ok":true}')).toBe(1);
    expect(text).toContain("Rerun: `tableread run scenarios/renew.yaml --name renew`");
    expect(text).toContain("**Passed (1)**\n\n- `hours`");
  });

  test("shows one conversation for checks that failed together, with the judge's quotes", () => {
    const rubric = failedCheck({
      line: 15,
      assertion: "rubric",
      message: "The judge rejected: Is firm",
      evidence: [{ turn: 2, quote: "Done." }],
    });
    const text = markdownOf(resultOf([scenarioOf("renew", [failedTrial({ checks: [failedCheck(), rubric] })])]));
    expect(occurrences(text, "> 2 caller Just drop the fine.")).toBe(1);
    expect(text).toContain("| The agent called waive\\_fine; the judge rejected: Is firm ·");
    expect(text).toContain("The judge quotes turn 2: `Done.`");
  });

  test("shows an error once for all its scenarios, and does not blame the agent for a missing mock", () => {
    const unmocked = erroredTrial({ source: "mock", message: "No mock for find_book" }, { checks: [failedCheck()] });
    const text = markdownOf(
      resultOf([scenarioOf("a", [erroredTrial()]), scenarioOf("b", [erroredTrial()]), scenarioOf("c", [unmocked])]),
    );
    expect(text).toContain("3 of 3 scenarios could not be judged");
    expect(occurrences(unfolded(text), "Nothing listens")).toBe(1);
    expect(text).toContain("without a verdict in `a`, `b`.");
    expect(text).toContain("A mock is missing");
    expect(text).not.toContain("waive");
  });

  test("tells of caps and skips even when green, and never calls an empty or cancelled run passed", () => {
    const skipped = scenarioOf("later", [], { status: "skipped", skip_reason: "Not built" });
    const capped = scenarioOf("long", [passedTrial({ notes: ["Reached the cap"] })]);
    expect(markdownOf(resultOf([capped, skipped]))).toMatch(/`long`: Reached the cap[\s\S]*`later`: Not built/);
    expect(reportView(resultOf([skipped])).headline).toBe("Nothing ran: every scenario is skipped");
    expect(reportView(resultOf([capped], { status: "cancelled", verdict: "errored" })).headline).toBe(
      "The run was cancelled",
    );
  });
});

describe("outside text", () => {
  const pieces = ["@octocat", "#12", "GH-3", "https://x.test", "www.x.test", "a@b.test", ":tada:", "$x$", "<img>"]
    .concat(["</details>", "<!--", "`", "```", "~~~", "|", "\\", "\\|", "**b**", "_i_", "[a](b)", "![a](b)", "&#64;"])
    .concat(["\n", "\n\n", "\r", " ", "    ", "- ", "1. ", "# ", "> ", "---", "[ ] ", "[^1]", "\u001b[31m", "\u202e"]);
  const hostile = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((all) => `${all.join("")}x`);
  const outsideCode = (text) => html(text).replace(/<code[^>]*>[\s\S]*?<\/code>/g, "");
  const tags = (text) => outsideCode(text).match(/<[^>]*>/g);

  test("adds no element, mention or link to a report", async () => {
    const harmless = tags(markdownOf(resultSaying("x")));
    await fc.assert(
      fc.property(hostile, (text) => {
        const report = markdownOf(resultSaying(text));
        expect(tags(report)).toEqual(harmless);
        expect(outsideCode(report)).not.toMatch(/[@#$\u202e]|GH-3|:tada:|x\.test/);
        expect(report).not.toContain("\u001b");
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  test("adds none to diagnostics", async () => {
    const render = (text) =>
      renderDiagnosticsMarkdown([{ file: text, line: 1, source: text, message: `${text}\n${text}`, hint: text }]);
    await fc.assert(
      fc.property(hostile, (text) => {
        expect(tags(render(text))).toEqual(tags(render("x")));
      }),
      { seed: 2 },
    );
  });

  test("still reads as it was written", () => {
    expect(html(plainText("1. Ask @sam for *2* <b>"))).toBe("<p>1. Ask <code>@sam</code> for *2* &lt;b&gt;</p>");
    expect(plainText("It passed on release-2.")).toBe("It passed on `release-2`.");
  });
});

describe("trimming", () => {
  test("cuts between characters", () => {
    expect(clipBytes("a😀😀", 9)).toBe("a😀😀");
    expect(clipBytes("a😀😀", 7)).toBe("a…");
  });

  test("counts bytes, and keeps the failure of a very long answer", () => {
    const transcript = [{ role: "agent", turn: 2, text: "語".repeat(30_000) }];
    const text = markdownOf(resultOf([scenarioOf("long", [failedTrial({ transcript })])]), { maxBytes: 65_535 });
    expect(Buffer.byteLength(text)).toBeLessThan(65_535);
    expect(text).toMatch(/Expected: [\s\S]*語…\n```[\s\S]*Shortened to fit/);
  });

  test.each([700, 5000, 65_535])("fits 500 failures into %i bytes, and says how many are left out", (maxBytes) => {
    const scenarios = Array.from({ length: 500 }, (_, index) => scenarioOf(`case-${index}`, [failedTrial()]));
    const text = markdownOf(resultOf(scenarios), { ...links, maxBytes });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(maxBytes);
    expect(text).toMatch(/^### ❌ 500 of 500 scenarios failed\n\[Full results\]\(https:\/\/ci.test\/run\)/);
    const leftOut = [...text.matchAll(/(\d+) (other )?failures?[,.]/g)].reduce(
      (sum, [, count]) => sum + Number(count),
      0,
    );
    expect(leftOut).toBe(500 - occurrences(text, "Rerun: "));
    expect(occurrences(html(text), "<details>")).toBe(occurrences(html(text), "</details>"));
  });

  test("fits diagnostics", () => {
    const diagnostics = Array.from({ length: 300 }, () => ({ file: "a.yaml", line: 3, message: "Unknown key" }));
    const text = renderDiagnosticsMarkdown(diagnostics, { ...links, maxBytes: 2000 });
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(2000);
    expect(text).toContain("[`a.yaml:3`](https://code.test/a.yaml#L3): Unknown key");
    expect(text).toContain(`Left out: ${300 - occurrences(text, "Unknown key")} problems.`);
  });
});
