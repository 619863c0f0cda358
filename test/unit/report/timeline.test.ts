import { expect, test } from "vitest";
import { Timeline } from "../../../report/html/trial/timeline.tsx";

test("steps are in order of start, with models and spans by name, indented and as text", () => {
  const step = (kind, start_ms, more) => ({ kind, turn: 1, start_ms, duration_ms: 5, ...more });
  const trace = [
    step("agent", 0),
    step("agent", 50, { turn: 2 }),
    step("model", 52, { turn: 2, name: "through-gateway" }),
    step("span", 1, { name: "<script>", depth: 1, fault: "<b>" }),
    step("model", 2, { name: "m", depth: 2 }),
  ];
  const html = String(Timeline({ trace })).replaceAll("\u00a0", ".");
  const labels = [...html.matchAll(/<tr><td>([^<]*)</g)].map(([, label]) => label);
  expect(labels).toEqual(["1 agent", "..&lt;script&gt;", "....m", "2 agent", "..through-gateway"]);
  expect(html).toContain("&lt;b&gt;");
});
