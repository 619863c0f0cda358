// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config reads its environment this way
import { expect, test } from "vitest";
import { verifyAgent } from "../../../client/runs/verify.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { startModel } from "../../fakes/model.ts";
import { httpConfig, manyScenarios, modelConfig, play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

/** Plays the config, and gives a function that verifies it under other variables. */
async function played(config, env) {
  const cwd = makeProject({ "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(1) });
  expect((await play(cwd, { env })).verdict).toBe("passed");
  return async (env) => {
    const { verified, reasons } = await verifyAgent({ cwd, env });
    return verified || reasons.join(" ");
  };
}

test.each([
  ["request", () => ({ request: { text: "{{message}}", model: "${MODEL}", auth: { user: "${WHO}" } } })],
  ["headers", () => ({ headers: { "x-model": "${MODEL}", "x-api-key": "${WHO}" } })],
  ["a URL's query", (url) => ({ url: `${url}/?model=\${MODEL}&code=\${WHO}` })],
  ["start.env", (url) => ({ start: { ready: url, env: { MODEL: "${MODEL}", APP_TOKEN: "${WHO}" } } })],
])("a variable in %s that chooses the model is part of the agent, and a credential is not", async (_, settings) => {
  const { url } = await serving(startHttpAgent(() => ({ reply: "ok" })));
  const verify = await played(httpConfig(url, settings(url)), { MODEL: "model-1", WHO: "a-secret-value" });
  expect(await verify({ MODEL: "model-2" })).toContain("tested another agent");
  expect(await verify({})).toMatch(/revision differ\. The agent reads MODEL, which is not set here\.$/);
  expect(await verify({ MODEL: "model-1" })).toBe(true);
});

test("OPENAI_BASE_URL is part of an agent that names no base_url", async () => {
  const { url } = await serving(startModel(() => "ok"));
  const verify = await played(modelConfig(undefined), { OPENAI_BASE_URL: url, OPENAI_API_KEY: "a-secret-value" });
  expect(await verify({ OPENAI_BASE_URL: `${url}/other` })).toContain("tested another agent");
  expect(await verify({ OPENAI_BASE_URL: url })).toBe(true);
});
