import { expect, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { runCli } from "../../support/cli.ts";
import { manyScenarios, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

test("--suite, --agent and --agent-version choose what is played", async () => {
  const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
  const other = {
    type: "http",
    url: agent.url,
    headers: { who: "other" },
    versions: { next: { headers: { who: "next" } } },
  };
  const suites = { first: { scenarios: "scenarios/a.yaml" }, second: { scenarios: "more.yaml" } };
  const config = JSON.stringify({ agents: { bot: { type: "http", url: agent.url }, other }, suites });
  const cwd = makeProject({
    "tableread.yaml": config,
    "scenarios/a.yaml": "scenario: a\nscript: [hi]\nassertions: none\n",
    "more.yaml": manyScenarios(1, "agent: bot\n"),
  });
  const { code } = await runCli(["run", "--suite", "second", "--agent", "other", "--agent-version", "next"], { cwd });
  expect([code, agent.requests.map((request) => request.message), agent.headers[0].who]).toEqual([0, ["s0"], "next"]);
});
