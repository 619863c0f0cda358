import { readFileSync } from "node:fs";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { HEAD_SHA, REPOSITORY, startGitHub, TOKENS } from "../../fakes/github.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { messagesOf, pullRequest, runAction, spawnAction } from "../../support/action.ts";
import { makeProject } from "../../support/project.ts";
import { freePort } from "../../support/server.ts";

const UPDATE_CHECK = "PATCH /check-runs/:id";
const FORK = pullRequest({ from: "visitor/helpdesk" });

let github: Awaited<ReturnType<typeof startGitHub>>;
let agent: Awaited<ReturnType<typeof startHttpAgent>>;
let reply: string | Promise<never>;

beforeEach(async () => {
  reply = "Hello there.";
  github = await startGitHub();
  agent = await startHttpAgent(async () => ({ reply: await reply }));
});
afterEach(() => Promise.all([github.close(), agent.close()]));

const config = (more = "") => `agents:\n  desk:\n    type: http\n    url: ${agent.url}\n${more}`;
const scenario = (name, ...words) =>
  `scenario: ${name}\nscript: [Hi]\nassertions:\n${words.map((word) => `  - transcript_contains: ${word}\n`).join("")}`;
const project = (files) => makeProject({ "tableread.yaml": config(), ...files });
const passing = (files = {}) => project({ "scenarios/a.yaml": scenario("greets", "hello"), ...files });
const failing = (count = 1) =>
  project({ "scenarios/a.yaml": scenario("greets", ...Array.from({ length: count }, (_, n) => `absent${n}`)) });
const run = (workspace, inputs = {}, more = {}) => runAction({ github, workspace, inputs, ...more });
const resultOf = (step) => JSON.parse(readFileSync(step.outputs["json-path"], "utf8"));

describe("the comment", () => {
  test("is edited in place when an app's token wrote it, on GitHub Enterprise Server", async () => {
    await github.close();
    github = await startGitHub({ enterprise: true });
    await run(failing(), { "github-token": TOKENS.app });
    expect(github.comments[0].body).toContain(
      `https://git.acme.test/${REPOSITORY}/blob/${HEAD_SHA}/scenarios/a.yaml#L4`,
    );
    await run(passing(), { "github-token": TOKENS.app });

    expect(github.comments).toMatchObject([{ user: { login: "acme-ci[bot]" }, body: expect.stringContaining("✅") }]);
    expect(github.checks[1].details_url).toBe(`https://git.acme.test/${REPOSITORY}/actions/runs/4242`);
  });

  test("of each matrix job survives when they finish together", async () => {
    const files = {
      "tableread.yaml": config(
        "    versions: { next: { timeout_seconds: 30 } }\nsuites:\n  smoke: { scenarios: [scenarios/*.yaml] }\n",
      ),
      "apps/bot/tableread.yaml": config(),
      "apps/bot/scenarios/b.yaml": scenario("waves", "absent"),
    };
    const jobs = [
      { suite: "smoke" },
      { suite: "smoke", "agent-version": "next" },
      { config: "apps/bot/tableread.yaml" },
    ];
    const steps = await Promise.all(jobs.map((inputs) => run(passing(files), inputs)));

    expect(steps.map((step) => step.outputs.verdict)).toEqual(["passed", "passed", "failed"]);
    expect(resultOf(steps[1])).toMatchObject({ suite: "smoke", version: "next" });
    expect(new Set(github.comments.map((comment) => comment.body.split("\n")[0])).size).toBe(3);
    expect(github.comments).toHaveLength(3);
    expect(github.checks.map((check) => check.name).sort()).toEqual([
      "Tableread (apps/bot)",
      "Tableread (smoke)",
      "Tableread (smoke, next)",
    ]);
  });

  test("keeps a newer commit's result when an older run finishes late", async () => {
    github.headSha = "d4".repeat(20);
    await run(failing(), {}, { event: pullRequest({ sha: github.headSha }) });
    await run(passing());

    expect(github.comments).toMatchObject([{ body: expect.stringMatching(/❌[\s\S]*d4d4d4d/) }]);
    expect(github.checks[1]).toMatchObject({ head_sha: HEAD_SHA, conclusion: "success" });
  });

  test("follows the comment input", async () => {
    await run(failing(), { comment: "never" });
    await run(passing(), { comment: "failure" });
    expect(github.comments).toEqual([]);
    await run(failing(), { comment: "failure" });
    await run(passing(), { comment: "failure" });
    expect(github.comments).toMatchObject([{ body: expect.stringContaining("✅") }]);
  });
});

describe("GitHub's limits and faults", () => {
  test("500 failures with long three-byte answers fit, with the verdict and the link", async () => {
    reply = "語".repeat(30_000);
    const scenarios = Array.from({ length: 25 }, (_, n) => scenario(`case_${n}`, ...Array(20).fill("absent")));
    const step = await run(project({ "scenarios/many.yaml": scenarios.join("---\n") }), { "fail-on-any": true });

    expect(step.outputs.failed).toBe("25");
    expect(github.requests.filter((request) => request.status >= 400)).toEqual([]);
    expect(github.checks[0].annotations).toHaveLength(500);
    expect(Buffer.byteLength(github.comments[0].body)).toBeLessThan(65_536);
    expect(Buffer.byteLength(step.summary)).toBeLessThan(1_048_576);
    for (const text of [github.comments[0].body, github.checks[0].output.summary]) {
      expect(text).toMatch(/❌[\s\S]*left out/i);
      expect(text).toContain("/actions/runs/4242");
    }
  });

  test("a long rate limit is not blamed on permissions, and the post step gives the check its verdict", async () => {
    const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + 3000) };
    github.fail(UPDATE_CHECK, { status: 403, message: "API rate limit exceeded", headers });
    const step = await run(passing());

    expect(step.code).toBe(0);
    expect(messagesOf(step, "warning")).toEqual([expect.stringContaining("API rate limit exceeded")]);
    expect(github.checks[0].status).toBe("in_progress");
    await step.runPost();
    expect(github.checks[0].conclusion).toBe("success");
  });
});

describe("without write access or secrets", () => {
  const needsKey = () => config(`    headers:\n      Authorization: Bearer \${DESK_KEY}\n`);

  test("a fork's result is carried by the summary and log annotations", async () => {
    const step = await run(failing(12), { "github-token": TOKENS.readOnly }, { event: FORK });

    expect(step).toMatchObject({ code: 1, outputs: { verdict: "failed" } });
    expect(step.summary).toMatch(/❌[\s\S]*checks: write[\s\S]*pull-requests: write/);
    expect(messagesOf(step, "error")).toHaveLength(10);
    expect(step.commands).toContainEqual(
      expect.objectContaining({ name: "error", file: "scenarios/a.yaml", line: "4" }),
    );
    expect(step.stdout).toContain("3 more annotations");
  });

  test("one missing permission is named, and does not fail a passing run", async () => {
    const step = await run(passing(), { "github-token": TOKENS.checksOnly });
    expect(step.code).toBe(0);
    expect(messagesOf(step, "warning")).toEqual([expect.stringContaining("`pull-requests: write`")]);
    expect(github.checks[0].conclusion).toBe("success");
  });

  test.each([
    ["a fork", { event: FORK }],
    ["a fork, where the secret is an empty string", { event: FORK, env: { DESK_KEY: "" } }],
    ["Dependabot", { env: { GITHUB_ACTOR: "dependabot[bot]" } }],
  ])("reads as not run for %s", async (_, more) => {
    const step = await run(passing({ "tableread.yaml": needsKey() }), {}, more);
    expect(step).toMatchObject({ code: 1, outputs: { verdict: "errored" } });
    expect(step.summary).toMatch(/Not run[\s\S]*DESK_KEY/);
    expect(github.checks).toMatchObject([{ conclusion: "failure", annotations: [] }]);
    expect(agent.requests).toEqual([]);
  });

  test("reads as not run for a fork that lacks the Worker's token", async () => {
    const step = await run(passing(), { "api-url": agent.url, "github-token": TOKENS.readOnly }, { event: FORK });
    expect(step).toMatchObject({ code: 1, summary: expect.stringMatching(/Not run[\s\S]*api-token/) });
  });

  test("a variable missing on the repository's own branch is a mistake on its line", async () => {
    await run(passing({ "tableread.yaml": needsKey() }));
    expect(github.checks[0].annotations).toMatchObject([{ path: "tableread.yaml", start_line: 6 }]);
  });
});

describe("events", () => {
  const sha = "e5".repeat(20);
  const queue = "gh-readonly-queue/main/pr-7";
  const group = { head_sha: sha, head_ref: `refs/heads/${queue}`, base_ref: "refs/heads/main" };

  test.each([
    ["push", { after: sha }, { branch: "release/2", base: null }],
    ["schedule", { schedule: "23 2 * * *" }, { branch: "release/2", base: null }],
    ["workflow_dispatch", { inputs: null }, { branch: "release/2", base: null }],
    ["merge_group", { merge_group: group }, { branch: queue, base: "main" }],
  ])("%s gets a check and no comment", async (name, payload, expected) => {
    const step = await run(passing(), {}, { event: { name, payload, sha, ref: "refs/heads/release/2" } });
    expect(resultOf(step)).toMatchObject({ verdict: "passed", commit: sha, ...expected });
    expect(github.checks).toMatchObject([{ name: "Tableread", head_sha: sha, conclusion: "success" }]);
    expect(github.comments).toEqual([]);
  });
});

describe("inputs", () => {
  test("select scenarios, trials and the check's name", async () => {
    const workspace = passing({
      "scenarios/b c.yaml": scenario("waves", "there"),
      "scenarios/d.yaml": scenario("nods", "no"),
    });
    const inputs = {
      scenarios: "scenarios/a.yaml\nscenarios/b c.yaml\n",
      trials: 3,
      parallelism: "auto",
      "check-name": "Desk",
    };
    const step = await run(workspace, inputs);
    expect(step.outputs).toMatchObject({ verdict: "passed", passed: "2" });
    expect(agent.requests).toHaveLength(6);
    expect(github.checks[0].name).toBe("Desk");
  });

  test("fail-fast stops the run", async () => {
    const scenarios = Array.from({ length: 30 }, (_, n) => scenario(`case_${n}`, "absent")).join("---\n");
    const step = await run(project({ "scenarios/a.yaml": scenarios }), { "fail-fast": true, parallelism: 1 });
    expect(resultOf(step)).toMatchObject({ verdict: "failed", stopped: { reason: "fail_fast" } });
  });

  test.each([
    [
      { trials: "many", "fail-fast": "yes", "max-cost": "$2", comment: "sometimes" },
      /trials.*many[\s\S]*fail-fast[\s\S]*max-cost.*amount in USD[\s\S]*sometimes/,
    ],
    [{ "max-cost": "0.0" }, /max-cost.*above 0/],
    [{ "working-directory": "nowhere" }, /working-directory.*nowhere/],
    [{ config: "missing.yaml" }, /missing\.yaml/],
  ])("%j is explained and nothing runs", async (inputs, explanation) => {
    const step = await run(passing(), inputs);
    expect(step).toMatchObject({ code: 1, outputs: { verdict: "errored" } });
    expect(github.comments[0].body).toMatch(explanation);
    expect(github.checks[0].conclusion).toBe("failure");
    expect(agent.requests).toEqual([]);
  });

  test("a JUnit path that cannot be written fails the step, and the result is still published", async () => {
    const step = await run(passing(), { junit: "scenarios" });
    expect(step.code).toBe(1);
    expect(messagesOf(step, "error")).toEqual([expect.stringContaining("Could not write")]);
    expect(github.comments).toHaveLength(1);
  });
});

test("an agent's words are no workflow command, and the step's token is hidden in them", async () => {
  reply = `::notice::one\n  ::add-mask::two\rsee ##[notice]three \u001b[2J ${TOKENS.readOnly}`;
  const step = await run(failing(), { "github-token": TOKENS.readOnly });

  expect(step.stdout).toContain("notice]three");
  expect(step.stdout).not.toContain("\u001b[2J");
  expect(new Set(step.commands.map((command) => command.name))).toEqual(new Set(["add-mask", "warning", "error"]));
  expect(messagesOf(step, "add-mask")).toEqual([TOKENS.readOnly]);
  expect(JSON.stringify([step.summary, resultOf(step)])).not.toContain(TOKENS.readOnly);
});

test("the post step completes the check of a killed run", async () => {
  reply = new Promise(() => {});
  const { child, savedState, finished } = spawnAction({ github, workspace: passing() });
  await vi.waitUntil(() => Object.keys(savedState()).length > 0, 30_000);
  child.kill("SIGKILL");
  const killed = await finished;
  expect(github.checks[0].status).toBe("in_progress");

  await killed.runPost();
  expect(github.checks).toMatchObject([{ status: "completed", conclusion: "cancelled" }]);
});

test("an agent that does not start is reported with its output, and never saw the step's inputs", async () => {
  const start = `    start: { command: node agent.js, ready: "http://127.0.0.1:${await freePort()}" }\n`;
  const script = `console.log("inputs:", Object.keys(process.env).filter((name) => name.startsWith("INPUT_")).length);
process.exit(3);`;
  const step = await run(passing({ "tableread.yaml": config(start), "agent.js": script }));

  expect(step).toMatchObject({ code: 1, outputs: { verdict: "errored" } });
  expect(github.comments[0].body).toContain("inputs: 0");
  expect(github.checks[0].conclusion).toBe("failure");
});
