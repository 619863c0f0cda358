import { expect, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { startModel } from "../../fakes/model.ts";
import { httpConfig, modelConfig, play, serving } from "../../support/hosts.ts";

const project = (config, keys) => ({
  "tableread.yaml": config,
  "scenarios/a.yaml": `scenario: a\nscript: [hi]\n${keys}\n`,
});

test.each([
  ["skip: no\nassertions: none", "read as a reason to skip"],
  ["assertions: [{ transcript_excludes: { $matches: /refund/i } }]", "between slashes"],
])("%j would be green by accident, and is refused", async (keys, cause) => {
  await expect(play(project(httpConfig("http://127.0.0.1:1"), keys))).rejects.toThrow(cause);
});

test("no outcome at all satisfies only $exists", async () => {
  const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
  const keys = "assertions: [{ outcome_is: { $not: refused } }, { outcome_is: { $exists: false } }]";
  const { scenarios } = await play(project(httpConfig(agent.url), keys));
  expect(scenarios[0].trials[0].checks.map((check) => check.status)).toEqual(["failed", "passed"]);
});

test("a tool that the model made up is the agent's failure, not a missing mock", async () => {
  const model = await serving(
    startModel(({ toolResults }) => (toolResults.length ? "Sorry." : { toolCalls: [{ name: "dream" }] })),
  );
  const result = await play(
    project(modelConfig(model.url, { tools: [{ name: "book" }] }), "assertions: [{ tool_called: book }]"),
  );
  expect(result.scenarios[0].trials[0]).toMatchObject({ status: "failed", error: null });
});

test("a variable in a URL's query is a secret, and a quoted one can be a number", async () => {
  const agent = await serving(startHttpAgent(() => ({ reply: "ok q-77f1c0de" })));
  const config = httpConfig(`${agent.url}/?k=\${Q}`, { timeout_seconds: `\${WAIT}`, request: { pin: `\${WAIT}` } });
  const result = await play(project(config, "assertions: none"), { env: { Q: "q-77f1c0de", WAIT: "30" } });
  expect([result.scenarios[0].trials[0].transcript[1].text, agent.requests]).toEqual(["ok ***", [{ pin: "30" }]]);
});
