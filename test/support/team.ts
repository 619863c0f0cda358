import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startGitHub } from "../fakes/github.ts";
import { startHttpAgent } from "../fakes/http-agent.ts";
import { branchEvent, pullRequest, spawnAction } from "./action.ts";
import { runCli } from "./cli.ts";
import { commit, git } from "./git.ts";
import { httpConfig, manyScenarios, serving } from "./hosts.ts";
import { makeProject } from "./project.ts";

export const OK = () => ({ reply: "ok", tool_calls: [] });
/** An agent that gives the wrong answer in these scenarios of `manyScenarios`. */
export const failing =
  (...names) =>
  ({ message }) => ({ reply: names.includes(message) ? "no" : "ok", tool_calls: [] });

/**
 * A git repository with scenarios, an agent and a GitHub, for the built Action and CLI to run in. Each run takes the
 * agent's behaviour as `answer`. Without a `worker`, the history is kept in the checkout, as a cache would keep it.
 */
export async function startTeam({ files = { "scenarios/a.yaml": manyScenarios(4) }, config = {}, worker, env } = {}) {
  const state = { answer: OK };
  const github = await serving(startGitHub());
  const agent = await serving(startHttpAgent((body) => state.answer(body)));
  const workspace = makeProject();
  commit(workspace, { "tableread.yaml": httpConfig(agent.url, {}, config), ...files });
  const connection = { "api-url": worker?.url, "api-token": worker?.token };
  const resultAt = (path) => (path && existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined);

  function spawnJob(event, answer = OK, more = {}) {
    state.answer = answer;
    const inputs = { ...connection, ...more.inputs };
    return spawnAction({ github, workspace, event, inputs, env: { ...env, ...more.env } });
  }
  async function job(event, answer, more) {
    const step = await spawnJob(event, answer, more).finished;
    return { ...step, result: resultAt(step.outputs["json-path"]), comment: github.comments[0]?.body };
  }
  /** Runs the CLI outside CI. */
  async function command(args, answer = OK, cliEnv = {}) {
    state.answer = answer;
    const json = join(makeProject(), "result.json");
    const shared = worker && { TABLEREAD_API_URL: worker.url, TABLEREAD_API_TOKEN: worker.token };
    const ended = await runCli([...args, "--json", json], { cwd: workspace, env: { ...shared, ...cliEnv } });
    return { ...ended, result: resultAt(json) };
  }
  const pushEvent = () => branchEvent("push", { sha: git(workspace, "rev-parse", "HEAD") });
  return {
    ...{ agent, github, workspace, spawnJob, job, pushEvent },
    /** Commits the files, and returns the commit. */
    commit: (changed = {}) => commit(workspace, changed),
    push: (answer, more) => job(pushEvent(), answer, more),
    pull: (answer, more) => job(pullRequest(), answer, more),
    command,
    cli: (flags, answer, cliEnv) => command(["run", ...flags], answer, cliEnv),
  };
}
