// In each of these tests the Action has to wait for some seconds, so they run at the same time.
import { describe, expect, test } from "vitest";
import { startGitHub } from "../../fakes/github.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { messagesOf, runAction, spawnAction } from "../../support/action.ts";
import { httpConfig } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { listen } from "../../support/server.ts";

const CREATE_COMMENT = "POST /issues/:id/comments";
const UPDATE_CHECK = "PATCH /check-runs/:id";

/** `failing(count)` makes a project whose scenario fails that many checks. */
async function setUp(onTestFinished) {
  const [github, agent] = await Promise.all([startGitHub(), startHttpAgent(() => ({ reply: "Hello there." }))]);
  onTestFinished(github.close);
  onTestFinished(agent.close);
  const checks = (length) => Array.from({ length }, (_, n) => `  - transcript_contains: absent${n}\n`).join("");
  const failing = (count) =>
    makeProject({
      "tableread.yaml": httpConfig(agent.url),
      "scenarios/a.yaml": `scenario: greets\nscript: [Hi]\nassertions:\n${checks(count)}`,
    });
  return { github, failing };
}

describe.concurrent("when GitHub or the Worker makes the Action wait", () => {
  test.for([true, false])(
    "a 502 doubles and loses nothing (the write took effect: %s)",
    async (applied, { onTestFinished }) => {
      const { github, failing } = await setUp(onTestFinished);
      github.fail("POST /check-runs", { status: 502, applied });
      github.fail(UPDATE_CHECK, { status: 502, applied, skip: 1 });
      github.fail(CREATE_COMMENT, { status: 502, applied });
      const step = await runAction({ github, workspace: failing(120) });

      expect(messagesOf(step, "warning")).toEqual([]);
      expect(github.checks).toHaveLength(1);
      expect(github.checks[0].annotations).toHaveLength(120);
      expect(github.comments).toHaveLength(1);
      expect(github.requestsTo(CREATE_COMMENT)).toHaveLength(applied ? 1 : 2);
    },
  );

  test("a short rate limit is waited out", async ({ onTestFinished }) => {
    const { github, failing } = await setUp(onTestFinished);
    const message = "You have exceeded a secondary rate limit.";
    github.fail(CREATE_COMMENT, { status: 403, message, headers: { "retry-after": "1" } });
    github.fail(UPDATE_CHECK, { status: 429, message, headers: { "retry-after": "1" } });
    const step = await runAction({ github, workspace: failing(1) });

    expect(step.stdout).toContain("Waiting 1 s");
    expect(github.comments).toHaveLength(1);
    expect(github.checks[0].annotations).toHaveLength(1);
  });

  test("cancelling completes the check even when the Worker never answers", async ({ onTestFinished }) => {
    const { github, failing } = await setUp(onTestFinished);
    const { promise: asked, resolve } = Promise.withResolvers();
    const worker = await listen(resolve);
    onTestFinished(worker.close);
    const inputs = { "api-url": worker.url, "api-token": "a-worker-token" };
    const { child, finished } = spawnAction({ github, workspace: failing(1), inputs });
    await asked;
    child.kill("SIGINT");

    expect(await finished).toMatchObject({ code: 1, outputs: { verdict: "errored" } });
    expect(github.checks).toMatchObject([{ conclusion: "cancelled" }]);
  });
});
