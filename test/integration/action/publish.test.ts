// What the Action writes to GitHub, through Octokit and without starting its process.

import { context, getOctokit } from "@actions/github";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { completeCheck, openCheck } from "../../../action/publish/check.ts";
import { publishComment } from "../../../action/publish/comment.ts";
import { markerOf } from "../../../action/publish/markers.ts";
import { publishIssue } from "../../../action/publish/nightly-issue.ts";
import { reportOf } from "../../../action/report.ts";
import { HEAD_SHA, PULL_NUMBER, REPOSITORY, startGitHub, TOKENS } from "../../fakes/github.ts";
import { serving } from "../../support/hosts.ts";
import { failedCheck, failedTrial, passedTrial, resultOf, scenarioOf } from "../../support/results.ts";

const JOB = { inputs: { matrix: {} }, trigger: { commit: HEAD_SHA }, configPath: "tableread.yaml" };

beforeAll(() => {
  vi.stubEnv("GITHUB_REPOSITORY", REPOSITORY);
  Object.assign(context, { runId: 4242, serverUrl: "https://github.com" });
});
afterAll(() => void vi.unstubAllEnvs());

const reportOn = (trial) => reportOf({ kind: "result", result: resultOf([scenarioOf("greets", [trial])]) }, JOB);
const passing = () => reportOn(passedTrial());
const failing = (length = 1) =>
  reportOn(
    failedTrial({ checks: Array.from({ length }, (_, at) => failedCheck({ id: `check-${at}`, line: at + 1 })) }),
  );

async function setUp(token = TOKENS.workflow) {
  const github = await serving(startGitHub());
  return { github, client: getOctokit(token, { baseUrl: github.apiUrl }) };
}

test.each([
  [50, [50]],
  [51, [50, 1]],
  [120, [50, 50, 20]],
])("%i annotations go as %j", async (count, batches) => {
  const { github, client } = await setUp();
  await completeCheck(client, await openCheck(client, "Tableread", HEAD_SHA, "job"), {
    ...failing(count),
    summary: "",
  });
  expect(github.requestsTo("PATCH /check-runs/:id").map(({ body }) => body.output.annotations.length)).toEqual(batches);
  expect(new Set(github.checks[0].annotations.map((it) => it.start_line)).size).toBe(count);
  expect(github.checks[0].conclusion).toBe("failure");
});

describe("the comment", () => {
  const comment = (client, report) =>
    publishComment(client, {
      pullRequest: PULL_NUMBER,
      commit: HEAD_SHA,
      marker: markerOf("config", "job"),
      markdown: report.markdown(5000),
    });

  test("is found on a later page, and copies of its marker by others are left alone", async () => {
    const { github, client } = await setUp();
    await comment(client, failing());
    const ours = github.comments.pop();
    const copies = [github.addComment("visitor", ours.body), github.addComment("other-app[bot]", ours.body)];
    for (let n = 0; n < 230; n++) github.addComment("visitor", `Comment ${n}`);
    github.comments.push(ours);
    await comment(client, passing());

    expect(github.comments).toHaveLength(233);
    expect(ours.body).toContain("✅");
    for (const copy of copies) expect(copy.body).toContain("❌");
  });

  test("is not doubled by a job with the same key that comments at the same moment", async () => {
    const { github, client } = await setUp();
    github.onRequest = (route) => {
      if (route !== "POST /issues/:id/comments") return;
      const [marker] = github.requestsTo(route)[0].body.body.split("\n");
      github.addComment("github-actions[bot]", `${marker}\nThe other job's result`);
    };
    await comment(client, passing());
    expect(github.comments).toMatchObject([{ body: expect.stringContaining("✅") }]);
  });
});

describe("the nightly issue", () => {
  const CREATE = "POST /issues";

  test("of an app is found among many, and copies of it are left alone", async () => {
    const { github, client } = await setUp(TOKENS.app);
    await publishIssue(client, JOB, failing());
    const ours = github.issues.pop();
    github.addIssue("visitor", { body: ours.body });
    github.addIssue(ours.user.login, { body: ours.body, pull_request: {} });
    for (let n = 0; n < 230; n++) github.addIssue("visitor", {});
    github.issues.push(ours);
    await publishIssue(client, JOB, passing());
    expect(github.issues.filter((issue) => issue.state === "closed" || issue.comments.length > 0)).toEqual([ours]);
  });

  test("is left open only once after a 502 and another job at the same moment", async () => {
    const { github, client } = await setUp();
    github.fail(CREATE, { status: 502, applied: true });
    github.onRequest = (route) =>
      route === CREATE && github.addIssue("github-actions[bot]", github.requests.at(-1).body);
    await publishIssue(client, JOB, failing());
    expect(github.requestsTo(CREATE)).toHaveLength(1);
    expect(github.issues.map((issue) => issue.state)).toEqual(["open", "closed"]);
  });
});
