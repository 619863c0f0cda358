import { expect, test, vi } from "vitest";
import { startGitHub, TOKENS } from "../../fakes/github.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { branchEvent, messagesOf, spawnAction } from "../../support/action.ts";
import { httpConfig, manyScenarios, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

const sha = (digit) => String(digit).repeat(40);

/** `night(broken)` plays three scenarios, of which those named fail. Without a `workspace` it has no history. */
async function nights() {
  let failing = [];
  let runId = 1;
  const github = await serving(startGitHub());
  const agent = await serving(
    startHttpAgent(({ message }) =>
      failing === "stall" ? new Promise(() => {}) : { reply: failing.includes(message) ? "no" : "ok" },
    ),
  );
  const checkout = (more = {}) =>
    makeProject({ "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": manyScenarios(3), ...more });
  function start(broken, { inputs, run = ++runId, ...more } = {}) {
    failing = broken;
    return spawnAction({
      github,
      workspace: checkout(),
      event: branchEvent("schedule"),
      inputs: { "nightly-issue": true, "fail-on-any": true, ...inputs },
      env: { GITHUB_RUN_ID: String(run) },
      ...more,
    });
  }
  return { github, agent, checkout, start, night: (broken, options) => start(broken, options).finished };
}

test("one issue is opened, tells each night's changes and is closed on recovery", async () => {
  const { github, night, checkout } = await nights();
  const workspace = checkout();
  await night([], { workspace, event: branchEvent("schedule", { sha: sha(1) }) });
  await night([], { workspace, event: branchEvent("push", { sha: sha(2), branch: "other" }) });
  expect(github.issues).toEqual([]);

  await night(["s0", "s1"], { workspace });
  const [issue] = github.issues;
  expect(issue.body).toContain("**Newly failing (2):** `s0`, `s1`");
  expect(issue.body).toMatch(new RegExp(`Last good commit: .*/commit/${sha(1)}`));

  await night(["s1", "s2"]);
  const changes = /Newly failing \(1\):.*s2.*\n.*Still failing \(1\):.*s1.*\n.*Recovered \(1\):.*s0/;
  expect(issue.body).toMatch(changes);
  expect(issue.body).toContain(`/commit/${sha(1)}`);
  await night(["s1", "s2"]);
  expect(issue.comments).toMatchObject([{ body: expect.stringMatching(changes) }]);

  await night([], { event: branchEvent("workflow_dispatch") });
  expect(github.issues).toMatchObject([{ state: "closed", state_reason: "completed" }]);
  expect(issue.comments[1].body).toMatch(/passes again[\s\S]*Recovered \(2\)/);
  expect(github.requests.filter((request) => request.status >= 400)).toEqual([]);
});

test("an errored or cancelled night leaves the issue open, and what failed is remembered", async () => {
  const { github, agent, night, start, checkout } = await nights();
  await night(["s0"]);
  const [issue] = github.issues;
  await night([], { workspace: checkout({ "tableread.yaml": httpConfig(agent.url, { tiemout_seconds: 1 }) }) });
  expect(issue.body).toMatch(/could not be judged[\s\S]*not judged this time \(1\):.*s0[\s\S]*tiemout/);

  const [before, asked] = [structuredClone(issue), agent.requests.length];
  const { child, finished } = start("stall");
  await vi.waitUntil(() => agent.requests.length > asked, 30_000);
  child.kill("SIGINT");
  await finished;
  expect(issue).toEqual(before);

  await night(["s0"]);
  expect(github.issues).toMatchObject([{ state: "open", body: expect.stringContaining("Still failing (1)") }]);
});

test("a pass that is not the nightly run of the whole suite closes nothing", async () => {
  const { github, night } = await nights();
  await night(["s0"]);
  const others = [
    { run: 1 },
    { event: branchEvent("push") },
    { event: branchEvent("workflow_dispatch", { branch: "trial" }) },
    { inputs: { scenarios: "scenarios/a.yaml" } },
    { inputs: { agent: "bot" } },
    { inputs: { "nightly-issue": false } },
  ];
  const steps = await Promise.all(others.map((options) => night([], options)));
  expect(steps.map((step) => step.code)).toEqual(others.map(() => 0));
  expect(github.issues).toMatchObject([{ state: "open", comments: [] }]);
});

test("a missing permission is named", async () => {
  const { night } = await nights();
  const step = await night(["s0"], { inputs: { "github-token": TOKENS.checksOnly } });
  expect(messagesOf(step, "warning")).toEqual([expect.stringContaining("`issues: write`")]);
});
