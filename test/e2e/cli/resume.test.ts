import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { listRuns, loadRun } from "../../../client/runs/history.ts";
import { resumeRun } from "../../../client/runs/rerun.ts";
import { startGitHub } from "../../fakes/github.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { spawnAction } from "../../support/action.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { httpConfig, serving } from "../../support/hosts.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { startWorkerd } from "../../support/workerd.ts";

const SESSION = "session-7f3a9c1e55d0";
/** Enough for a trial to be saved. */
const usage = { input_tokens: 5000, output_tokens: 10 };
const SCENARIOS = `
scenario: fails
critical: true
script: [early]
assertions: [{ transcript_contains: never }]
---
scenario: long
script: [first, second]
assertions: [{ transcript_contains: ok }]
`;

/** A project whose agent hangs the first time that it hears "second". */
async function hangingProject(more = {}, answer = {}) {
  const heard = (message) => agent.requests.filter((request) => request.message === message);
  const agent = await serving(
    startHttpAgent(({ message }) =>
      message === "second" && heard(message).length === 1 ? new Promise(() => {}) : { reply: "ok", ...answer },
    ),
  );
  const cwd = makeProject({ "tableread.yaml": httpConfig(agent.url, more), "scenarios/a.yaml": SCENARIOS });
  return { cwd, agent, heard, hung: () => vi.waitUntil(() => heard("second").length > 0, 60_000) };
}

async function stuckRun(more, answer, env = {}) {
  const project = await hangingProject(more, answer);
  const { child, finished } = spawnCli(["run", "--parallelism", "1"], { cwd: project.cwd, env });
  const kill = () => child.kill("SIGKILL") && finished;
  onTestFinished(() => void kill());
  await project.hung();
  return { ...project, kill, options: { cwd: project.cwd, env: {} } };
}

test("a killed run is not green, and resumes from its last step with its failure", async () => {
  const { cwd, heard, kill, options } = await stuckRun({ stateless: true }, { usage });
  await expect(resumeRun(options)).rejects.toThrow(/Another process is playing/);
  await kill();
  expect((await runCli(["runs"], { cwd })).stdout).toMatch(/interrupted.*tableread resume \w{20}/s);
  expect((await runCli(["verify"], { cwd })).code).not.toBe(0);
  expect((await runCli(["resume"], { cwd })).code).toBe(1);
  expect(await loadRun(options)).toMatchObject({ status: "completed", passed: 1, failed: 1 });
  expect(["early", "first", "second"].map((message) => heard(message).length)).toEqual([1, 1, 2]);
});

test("a session is never stored in the clear, and its trial begins again", async () => {
  const mapping = { stateless: true, response: { reply: "$.reply", session: "$.token", usage: "$.usage" } };
  const { cwd, heard, kill, options } = await stuckRun(mapping, { token: SESSION, usage });
  await kill();
  const stored = globSync(".tableread/run*/*", { cwd }).map((file) => readFileSync(join(cwd, file), "latin1"));
  expect(stored.join()).toContain("conversationId");
  expect(stored.join()).not.toContain(SESSION);
  expect(await resumeRun(options)).toMatchObject({ passed: 1, failed: 1 });
  expect(new Set(heard("first").map((request) => request.conversation_id)).size).toBe(2);
});

test.each(["cancel", "delete"])("a changed agent is refused, and %s ends the dead run", async (command) => {
  const { cwd, agent, kill, options } = await stuckRun();
  await kill();
  writeFiles(cwd, { "tableread.yaml": httpConfig(`${agent.url}/other`) });
  await expect(resumeRun(options)).rejects.toThrow(/no longer those of the run/);
  expect((await runCli([command], { cwd })).code).toBe(0);
  expect((await listRuns(options)).map((run) => run.status)).toEqual(command === "cancel" ? ["cancelled"] : []);
});

test("on a Worker, resume takes the relay over", async () => {
  const { url, token } = await serving(startWorkerd());
  const { kill, options } = await stuckRun({}, {}, { TABLEREAD_API_URL: url, TABLEREAD_API_TOKEN: token });
  await kill();
  const result = await resumeRun({ ...options, apiUrl: url, apiToken: async () => token });
  expect(result).toMatchObject({ status: "completed", passed: 1, failed: 1 });
});

test("the post step cancels the Worker's run of a killed Action", async () => {
  const { url, token } = await serving(startWorkerd());
  const { cwd, hung } = await hangingProject();
  const github = await serving(startGitHub());
  const step = spawnAction({ github, workspace: cwd, inputs: { "api-url": url, "api-token": token } });
  await hung();
  const runId = await vi.waitUntil(() => step.savedState().unfinished_run, 30_000);
  step.child.kill("SIGKILL");
  await (await step.finished).runPost();
  const run = await loadRun({ cwd, env: {}, apiUrl: url, apiToken: async () => token }, runId);
  expect(run.stopped.reason).toBe("cancelled");
});
