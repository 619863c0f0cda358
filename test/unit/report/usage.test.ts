import { describe, expect, test } from "vitest";
import { junitOf, markdownOf, terminalOf } from "../../support/reports.ts";
import { failedCheck, failedTrial, passedTrial, resultOf, scenarioOf } from "../../support/results.ts";

describe.each([
  ["terminal", terminalOf],
  ["Markdown", markdownOf],
  ["JUnit", junitOf],
])("the %s report", (_, render) => {
  const of = (trial) =>
    render(resultOf([scenarioOf("renew", [trial])], { usage: trial.usage })).replaceAll("&quot;", '"');

  test("shows tokens by party, and says what the cost leaves out", () => {
    const agent = { input_tokens: 1000, output_tokens: 200, cost_usd: 0.0042 };
    const usage = { judge: { input_tokens: 250, output_tokens: 50 }, agent };
    expect(of(passedTrial({ usage }))).toContain(
      "1,500 tokens (agent 1,200, judge 300) · 0.0042 USD (no price for judge)",
    );
  });

  test("shows the notes of a passed trial", () => {
    expect(of(passedTrial({ notes: ["The cap was reached."] }))).toContain("The cap was reached.");
  });

  test("shows everything that was sent and said, and the judge's quotes", () => {
    const transcript = [
      { role: "caller", turn: 1, text: "Hi", simulated: true, input: { id: 1 }, attachments: ["bill.pdf"] },
      {
        role: "agent",
        turn: 1,
        text: "",
        buttons: [{ label: "Pay" }],
        cards: [{ title: "Loan" }, {}],
        sources: ["faq"],
      },
    ];
    const text = of(
      failedTrial({ transcript, checks: [failedCheck({ evidence: [{ turn: 1, quote: "as quoted" }] })] }),
    );
    expect(text).toContain('(simulated) Hi [input: {"id":1}] [attached: bill.pdf]');
    expect(text).toContain("[Pay] [card: Loan] [card] [source: faq]");
    expect(text).toContain("as quoted");
  });

  test("says nothing of checks or usage where there are none", () => {
    expect(of(passedTrial({ checks: [] }))).not.toMatch(/check|token|USD|NaN|undefined|system-out/);
  });
});
