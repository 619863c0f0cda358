import { grade } from "tableread";
import { expect, test } from "vitest";

const messages = [
  { role: "user", content: "2 baguettes, please" },
  {
    role: "assistant",
    tool_calls: [{ id: "a", type: "function", function: { name: "check_stock", arguments: '{"item":"baguettes"}' } }],
  },
  { role: "tool", tool_call_id: "a", content: '{"left":0,"price":3}' },
  { role: "assistant", content: "Sorry, the baguettes are sold out." },
];

test("a logged conversation places no order for what is sold out", { timeout: 60_000 }, async () => {
  const { status, checks } = await grade(messages, {
    assertions: [{ tool_called: { name: "check_stock", result: { left: 0 } } }, { tool_not_called: "place_order" }],
  });

  expect(status, checks.flatMap(({ message }) => message ?? []).join("\n")).toBe("passed");
});
