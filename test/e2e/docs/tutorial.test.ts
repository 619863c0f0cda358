import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { startActionsCache } from "../../fakes/actions-cache.ts";
import { startGitHub } from "../../fakes/github.ts";
import { branchEvent, pullRequest, runAction } from "../../support/action.ts";
import { git } from "../../support/git.ts";
import { serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { freePort } from "../../support/server.ts";
import { Reader } from "./reader.ts";

const WORKFLOW = ".github/workflows/tableread.yml";
const GIT_ENV = {
  GIT_ALLOW_PROTOCOL: "file",
  GIT_AUTHOR_NAME: "Reader",
  GIT_AUTHOR_EMAIL: "reader@example.com",
  GIT_COMMITTER_NAME: "Reader",
  GIT_COMMITTER_EMAIL: "reader@example.com",
};

/** A repository to push to, which runs the pushed workflow as GitHub would: in a new clone, with a cache between jobs. */
async function startRepository() {
  const github = await serving(startGitHub());
  const remote = makeProject();
  git(remote, "init", "--bare", "--initial-branch=main");
  const cache = await serving(startActionsCache());

  async function runWorkflow(workspace, event) {
    const workflow = parse(readFileSync(join(workspace, WORKFLOW), "utf8"));
    expect(workflow.on).toHaveProperty(event.name);
    expect(workflow.permissions).toMatchObject({ checks: "write", "pull-requests": "write" });
    const [checkout, { uses, with: inputs }, ...others] = workflow.jobs.scenarios.steps;
    expect([checkout.uses, uses, ...others]).toEqual([
      expect.stringMatching(/^actions\/checkout@/),
      "OWNER/tableread@v0",
    ]);
    return runAction({ github, workspace, event, inputs, env: cache.envFor(event) });
  }

  function checkOut() {
    const workspace = makeProject();
    git(workspace, "clone", remote, ".");
    return workspace;
  }

  return {
    github,
    remote,
    onPush: () => runWorkflow(checkOut(), branchEvent("push", { sha: git(remote, "rev-parse", "main") })),
    onPullRequest(branch) {
      const workspace = checkOut();
      git(workspace, "switch", "--detach");
      git(workspace, "merge", "--no-ff", "--no-edit", `origin/${branch}`);
      github.headSha = git(remote, "rev-parse", branch);
      return runWorkflow(workspace, pullRequest({ sha: github.headSha }));
    },
  };
}

/** The page quotes the comment without the targets of its links. */
const withoutLinks = (markdown) => markdown.replace(/\[([^\]]*)\]\([^)]*\)/g, "$1");

test("the tutorial leads from an empty folder to a red and then green pull request", async () => {
  const { github, remote, onPush, onPullRequest } = await startRepository();
  const replace = { "https://github.com/YOU/refund-desk.git": remote, 3000: await freePort() };
  const reader = new Reader("docs/tutorial.md", { env: GIT_ENV, replace });

  await reader.follow("1. Write an agent");
  await reader.follow("2. Connect it");
  await reader.follow("3. Write two scenarios");
  await reader.follow("4. Run them on GitHub");
  const onMain = await onPush();
  expect(onMain, onMain.stdout).toMatchObject({ code: 0, outputs: { verdict: "passed", passed: "2" } });
  const { scenarios } = JSON.parse(readFileSync(onMain.outputs["json-path"], "utf8"));
  expect(scenarios.map(({ passed_trials }) => passed_trials)).toEqual([30, 30]);

  await reader.follow("5. Break the agent");
  expect(await onPullRequest("tidy-up")).toMatchObject({ code: 1, outputs: { verdict: "failed", blocking: "1" } });
  reader.output = withoutLinks(github.comments[0].body);
  await reader.follow("6. Read the red comment");
  expect(reader.output).toContain("I have refunded A17.");
  expect(github.checks.at(-1).annotations).toMatchObject(Array(2).fill({ path: "scenarios/refunds.yaml" }));
  await reader.follow("7. Reproduce it", 1);

  await reader.follow("8. Fix it");
  expect(await onPullRequest("tidy-up")).toMatchObject({ code: 0, outputs: { verdict: "passed", passed: "2" } });
  reader.output = withoutLinks(github.comments[0].body);
  await reader.follow("9. See it turn green");
  expect(github.comments).toHaveLength(1);
  expect(github.checks.map(({ conclusion }) => conclusion)).toEqual(["success", "failure", "success"]);
});
