import { expect, test } from "vitest";
import { startGitHub } from "../../fakes/github.ts";
import { runAction } from "../../support/action.ts";
import { gatewayRig } from "../../support/gateway.ts";
import { serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

test("the Action runs the gateway, and its comment shows the mocked call that broke a check", async () => {
  const github = await serving(startGitHub());
  const { agent, filesOf } = await gatewayRig();
  const scenario = { script: ["call issue_refund A1"], assertions: [{ tool_not_called: "issue_refund" }] };
  const { code } = await runAction({ github, workspace: makeProject(filesOf(scenario)) });
  expect([code, agent.ran]).toEqual([1, []]);
  expect(github.comments[0].body).toContain('issue_refund({"order":"A1"}) → {"refund":"first"}');
});
