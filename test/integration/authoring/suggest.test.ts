import { expect, test } from "vitest";
import { loadFailures } from "../../../authoring/suggest/failures.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { httpConfig, manyScenarios, play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

test("it says when there is no failure, or no prompt", async () => {
  const agent = await serving(startHttpAgent(({ message }) => ({ reply: message === "s0" ? "ok" : "no" })));
  const cwd = makeProject({ "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": manyScenarios(2) });
  await play(cwd, { names: ["s0"] });
  await expect(loadFailures({ cwd, env: {} })).rejects.toThrow("has no failure");
  await play(cwd, { failOnAny: true });
  await expect(loadFailures({ cwd, env: {} })).rejects.toThrow("has no prompt");
});
