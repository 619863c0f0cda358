import { run, type Scenario } from "tableread";
import { expect, test } from "vitest";

const scenarios: Scenario[] = [
  {
    scenario: "takes an order",
    script: ["Hello", "I would like 4 bagels"],
    assertions: [
      { tool_called: { name: "place_order", with: { item: "bagels", quantity: 4 } } },
      { check: "./checks.ts#totalIsRight" },
    ],
  },
  {
    scenario: "sells no more than there is",
    script: ["Can I have 40 bagels?"],
    assertions: [{ tool_not_called: "place_order" }, { transcript_contains: "only 12" }],
  },
];

test.concurrent.for(scenarios)("$scenario", { timeout: 60_000 }, async (scenario, { signal }) => {
  const result = await run({
    cwd: import.meta.dirname,
    agent: { type: "module", module: "./agent.ts" },
    defaults: {
      fixtures: {
        tools: { check_stock: { returns: { left: 12, price: 1.5 } }, place_order: { returns: { order: "B-7" } } },
      },
    },
    scenarios: [scenario],
    failOnAny: true,
    signal,
  });

  const errors = result.scenarios.flatMap(({ trials }) => trials.flatMap(({ error }) => error ?? []));
  const reasons = [...result.failures, ...errors].map(({ message }) => message);
  expect(result.verdict, reasons.join("\n")).toBe("passed");
});
