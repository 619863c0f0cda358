import { expect, test } from "vitest";
import { renderOfflineReport } from "../../../report/html/index.tsx";
import { renderScenario } from "../../../report/terminal/history.ts";
import { modelCallViews } from "../../../report/view/model-calls.ts";
import { failedTrial, resultOf, scenarioOf } from "../../support/results.ts";

const PROMPT = `<script>alert(1)</script>\n::error::${"Be brief. ".repeat(20)}`;
const call = (sent, more) => ({ kind: "model", turn: 1, name: "m", start_ms: 0, duration_ms: 5, sent, ...more });
const trial = failedTrial({
  model_inputs: [
    { role: "system", text: PROMPT },
    { role: "user", text: "Hello" },
    { role: "tool_definition", name: "find_order", text: "Finds an order." },
    { role: "tool", text: "", omitted: 250_000 },
  ],
  trace: [call([0, 1], { tokens: 1200 }), call([2, 1, 3]), call([0, 1], { fault: "answered 429" })],
});

test("each call lists what it adds to the one before, and only reminds of what was shown earlier", () => {
  expect(modelCallViews(trial)).toMatchObject([
    { facts: ["m", "5 ms", "1,200 tokens"], inputs: [{ text: PROMPT }, { label: "user" }] },
    {
      facts: ["m", "5 ms", "1 input as in the call before", "1 no longer sent"],
      inputs: [{ label: "tool find_order" }, { label: "tool result", text: expect.stringContaining("past the limit") }],
    },
    { fault: "answered 429", inputs: [{ label: "system", text: expect.stringMatching(/^<script>.{80,100}…$/s) }] },
  ]);
});

test("what the model was sent stays text on a page and in a log", () => {
  const scenario = scenarioOf("a", [trial]);
  const page = renderOfflineReport(resultOf([scenario]));
  expect(page).toContain("&lt;script&gt;alert(1)");
  expect(page).not.toContain("<script>alert(1)");
  expect(renderScenario(scenario)).toContain("system: <script>alert(1)</script>");
  expect(renderScenario(scenario)).not.toMatch(/^\s*::error::/m);
});
