import { expect, test, vi } from "vitest";
import { TOKENS } from "../../fakes/github.ts";
import { branchEvent, pullRequest } from "../../support/action.ts";
import { failing, OK, startTeam } from "../../support/team.ts";

const scenario = (name) => `scenario: ${name}\nscript: [${name}]\nassertions:\n  - transcript_contains: ok\n`;
const files = { "scenarios/a.yaml": scenario("a"), "scenarios/b.yaml": scenario("b") };
const only = (name, more = {}) => ({ inputs: { scenarios: `scenarios/${name}.yaml`, ...more } });

/** GitHub shows the latest check of each name, and a required check is known by its name. */
const shownChecks = (github) =>
  Object.fromEntries(github.checks.map(({ name, status, conclusion }) => [name, conclusion ?? status]));

/** Takes what this release adds out of a marker, which leaves the one that the last release wrote. */
const asReleased = (body) => body.replace(/<!-- job:\w+ -->/, "");

test("jobs that differ only in `scenarios` each keep their result, and the shared name passes only if all do", async () => {
  const { github, pull } = await startTeam({ files });
  await pull(failing("a"), only("a"));
  expect(shownChecks(github)).toEqual({ Tableread: "failure" });

  await pull(OK, only("b"));
  expect(shownChecks(github)).toEqual({
    Tableread: "failure",
    "Tableread: scenarios/a.yaml": "failure",
    "Tableread: scenarios/b.yaml": "success",
  });
  expect(github.comments.map(({ body }) => body)).toEqual([
    expect.stringMatching(/❌[\s\S]*job.*scenarios\/a\.yaml/),
    expect.stringMatching(/✅[\s\S]*job.*scenarios\/b\.yaml/),
  ]);

  await pull(OK, only("a"));
  expect(Object.values(shownChecks(github))).toEqual(["success", "success", "success"]);
  expect(github.comments).toHaveLength(2);
  expect(github.requests.filter(({ status }) => status >= 400)).toEqual([]);
});

test("any input that changes what is tested sets a job apart, even when the jobs finish together", async () => {
  const { github, pull } = await startTeam({ files });
  const jobs = [{}, { trials: 2 }, { "fail-on-any": true }, { project: "other" }, only("b").inputs];
  await Promise.all(jobs.map((inputs) => pull(failing("a"), { inputs })));
  expect(shownChecks(github)).toEqual({
    Tableread: "failure",
    "Tableread: whole suite": "failure",
    "Tableread: trials 2": "failure",
    "Tableread: fail-on-any": "failure",
    "Tableread: project other": "failure",
    "Tableread: scenarios/b.yaml": "success",
  });
  expect(github.checks.filter(({ status }) => status !== "completed")).toEqual([]);
  expect(github.comments).toHaveLength(jobs.length);
});

test("so does another workflow, job or step, whose `env` may choose another agent", async () => {
  const { github, pull } = await startTeam({ files });
  const inJob = (workflow, job, ref = "refs/pull/1/merge") => ({
    env: { GITHUB_WORKFLOW_REF: `acme/shop/.github/workflows/${workflow}.yml@${ref}`, GITHUB_JOB: job },
  });
  await pull(failing("a"), inJob("one", "test"));
  await pull(OK, inJob("two", "test"));
  await pull(OK, inJob("one", "other"));
  await pull(OK, { env: { ...inJob("one", "test").env, GITHUB_ACTION: "second" } });
  expect(shownChecks(github).Tableread).toBe("failure");
  expect(Object.values(shownChecks(github)).sort()).toEqual(["failure", "failure", "success", "success", "success"]);
  await pull(OK, inJob("one", "test", "refs/heads/main"));
  expect(shownChecks(github).Tableread).toBe("success");
  expect(github.comments).toHaveLength(4);
});

test("the shared name waits for a job that still runs, and does not pass once that is killed", async () => {
  const { github, agent, pull, spawnJob } = await startTeam({ files });
  const stallsInA = ({ message }) => (message === "a" ? new Promise(() => {}) : OK());
  const slow = spawnJob(pullRequest(), stallsInA, only("a"));
  await vi.waitUntil(() => agent.requests.length > 0 && slow.savedState().unfinished_check, 30_000);
  await pull(stallsInA, only("b"));
  expect(shownChecks(github)).toMatchObject({ Tableread: "in_progress", "Tableread: scenarios/b.yaml": "success" });

  slow.child.kill("SIGKILL");
  await (await slow.finished).runPost();
  expect(shownChecks(github)).toMatchObject({ Tableread: "cancelled", "Tableread: scenarios/a.yaml": "cancelled" });
});

test("nightly jobs that differ in any such input, or in `check-name`, close only their own issue", async () => {
  const { github, job } = await startTeam({ files });
  const night = (answer, inputs) =>
    job(branchEvent("schedule"), answer, { inputs: { "nightly-issue": true, ...inputs } });
  await night(failing("a"), { trials: 2 });
  await night(OK, {});
  await night(OK, { trials: 2, "check-name": "Other model" });
  expect(github.issues).toMatchObject([{ state: "open", title: expect.stringContaining("trials 2") }]);

  github.issues[0].body = asReleased(github.issues[0].body);
  await night(OK, { trials: 2 });
  expect(github.issues).toMatchObject([{ state: "closed" }]);
});

test("a comment from the last release, or about a bad input, is taken over", async () => {
  const { github, pull } = await startTeam({ files });
  await pull(OK, only("a", { trials: "many" }));
  await pull(failing("a"), only("a", { trials: 2 }));
  github.comments[0].body = asReleased(github.comments[0].body);
  await pull(OK, only("a", { trials: 2 }));
  expect(github.comments).toMatchObject([{ body: expect.stringContaining("✅") }]);
});

test("a job with a bad input is not taken for an earlier attempt of the job that has the default", async () => {
  const { github, pull } = await startTeam({ files });
  await pull(OK, { inputs: { trials: "many" } });
  await pull(OK);
  expect(shownChecks(github)).toEqual({
    Tableread: "failure",
    "Tableread: invalid trials": "failure",
    "Tableread: whole suite": "success",
  });
});

test("a job keeps its comment through a bad input that does not set it apart", async () => {
  const { github, pull } = await startTeam({ files });
  await pull(OK);
  await pull(OK, { inputs: { "max-cost": "$2" } });
  expect(github.comments).toMatchObject([{ body: expect.stringContaining("max-cost") }]);
  await pull(OK);
  expect(github.comments).toMatchObject([{ body: expect.stringContaining("✅") }]);
});

test("a job whose `baseline` is the pull request's base commit keeps its comment when the base moves", async () => {
  const { github, job, commit } = await startTeam({ files });
  for (const text of ["one", "two"]) {
    const event = pullRequest();
    const { base } = event.payload.pull_request;
    base.sha = commit({ "notes.txt": text });
    await job(event, OK, { inputs: { baseline: `git:${base.sha}` } });
  }
  expect(github.comments).toHaveLength(1);
});

test.each([{}, { "fail-on-any": true }])("the log's few annotations go to the worst failures (%j)", async (inputs) => {
  const noisy = `scenario: noisy\nscript: [noisy]\nassertions:\n${"  - transcript_contains: absent\n".repeat(12)}`;
  const others = Array.from({ length: 13 }, (_, n) => scenario(`other_${n}`));
  const scenarios = [noisy, ...others, `${scenario("vital")}critical: true\n`].join("---\n");
  const { pull } = await startTeam({ files: { "scenarios/a.yaml": scenarios } });
  const step = await pull(() => ({ reply: "no" }), { inputs: { "github-token": TOKENS.readOnly, ...inputs } });
  const annotated = step.commands.filter(({ file }) => file).map(({ title }) => title.split(":")[0]);
  expect(annotated[0]).toBe("vital");
  expect(new Set(annotated).size).toBe(9);
});
