import { expect, test } from "vitest";
import { usageChange } from "../../../report/view/usage.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { httpConfig, manyScenarios, onBothHosts, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

onBothHosts("a change in tokens", (host) => {
  test("is reported only if it is more than the baseline's runs have varied by", async () => {
    let tokens = 0;
    const agent = await serving(
      startHttpAgent(() => ({ reply: "ok", usage: { input_tokens: tokens, output_tokens: 0 } })),
    );
    const config = httpConfig(agent.url, {}, { gate: { top_up_trials: 0 } });
    const folder = makeProject({ "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(1) });
    const project = crypto.randomUUID();
    const run = (used, options) => {
      tokens = used;
      return host.play(folder, { project, trials: 1, ...options });
    };
    for (const used of [1000, 1100, 950, 1050, 900, 1080, 1020, 940, 1060, 1000]) await run(used, { branch: "main" });
    const pull = { branch: "change", base: "main" };
    const [chance, doubled] = [await run(1150, pull), await run(2000, pull)];
    expect([chance.baseline.tokens, usageChange(chance)]).toEqual([
      { baseline: 1000, here: 1150, beyond_noise: false },
      undefined,
    ]);
    expect(usageChange(doubled)).toBe(
      "The agent, compared with the baseline: 1,000 → 2,000 tokens per conversation (+100%)",
    );
  }, 60_000);
});
