// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { HEAD_SHA, MERGE_SHA, PULL_NUMBER, REPOSITORY, TOKENS } from "../fakes/github.ts";
import { builtFile, spawnProgram } from "./cli.ts";
import { REPOSITORY as CHECKOUT, makeProject, scratch } from "./project.ts";

export const manifest = parse(readFileSync(join(CHECKOUT, "action.yml"), "utf8"));

export function pullRequest({ sha = HEAD_SHA, from = REPOSITORY } = {}) {
  const head = { sha, ref: "shorter-prompt", repo: { full_name: from } };
  const base = { sha: "c3".repeat(20), ref: "main", repo: { full_name: REPOSITORY } };
  return {
    name: "pull_request",
    sha: MERGE_SHA,
    ref: `refs/pull/${PULL_NUMBER}/merge`,
    payload: { number: PULL_NUMBER, pull_request: { number: PULL_NUMBER, head, base } },
  };
}

/** An event with no pull request. */
export function branchEvent(
  name,
  { sha = "e5".repeat(20), branch = "main", ref = `refs/heads/${branch}`, defaultBranch = "main" } = {},
) {
  return { name, sha, ref, payload: name === "schedule" ? {} : { repository: { default_branch: defaultBranch } } };
}

/** Starts the built Action as GitHub's runner would: with action.yml's defaults, an event and the command files. */
export function spawnAction({ github, workspace, inputs = {}, event = pullRequest(), env = {} }) {
  const unknown = Object.keys(inputs).filter((name) => !(name in manifest.inputs));
  if (unknown.length > 0) throw new Error(`action.yml has no input ${unknown}`);
  const given = { "github-token": TOKENS.workflow, ...inputs };
  const inputVariables = Object.entries(manifest.inputs).map(([name, input]) => [
    `INPUT_${name.toUpperCase()}`,
    String(given[name] ?? input.default ?? ""),
  ]);

  function spawnStep(script, state = {}) {
    const temp = makeProject({ "event.json": JSON.stringify(event.payload), output: "", state: "", summary: "" });
    const read = (name) => readFileSync(join(temp, name), "utf8");
    const step = spawnProgram(process.execPath, [builtFile(script.replace("dist/", ""))], {
      cwd: workspace,
      env: {
        CI: "true",
        GITHUB_ACTIONS: "true",
        GITHUB_ACTOR: "contributor",
        GITHUB_API_URL: github.apiUrl,
        GITHUB_SERVER_URL: github.serverUrl,
        GITHUB_REPOSITORY: REPOSITORY,
        GITHUB_RUN_ID: "4242",
        GITHUB_WORKSPACE: workspace,
        GITHUB_EVENT_NAME: event.name,
        GITHUB_SHA: event.sha,
        GITHUB_REF: event.ref,
        GITHUB_EVENT_PATH: join(temp, "event.json"),
        GITHUB_OUTPUT: join(temp, "output"),
        GITHUB_STATE: join(temp, "state"),
        GITHUB_STEP_SUMMARY: join(temp, "summary"),
        RUNNER_TEMP: temp,
        // Every step loads the same bundle, so they share its compiled code.
        NODE_COMPILE_CACHE: join(scratch(), "compile-cache"),
        ...Object.fromEntries(inputVariables),
        ...Object.fromEntries(Object.entries(state).map(([name, value]) => [`STATE_${name}`, value])),
        ...env,
      },
    });
    const savedState = () => fileCommands(read("state"));
    const finished = step.finished.then((ended) => ({
      ...ended,
      outputs: fileCommands(read("output")),
      summary: read("summary"),
      commands: obeyedCommands(`${ended.stdout}\n${ended.stderr}`),
      runPost: () => spawnStep(manifest.runs.post, savedState()).finished,
    }));
    return { child: step.child, savedState, finished };
  }
  return spawnStep(manifest.runs.main);
}

export function runAction(options) {
  return spawnAction(options).finished;
}

/** The messages of the commands of one name, such as `warning`. */
export function messagesOf(step, name) {
  return step.commands.filter((command) => command.name === name).map((command) => command.message);
}

function fileCommands(text) {
  return Object.fromEntries(
    [...text.matchAll(/^(.+)<<(.+)\n([\s\S]*?)\n\2$/gm)].map(([, name, , value]) => [name, value]),
  );
}

/** The workflow commands that the runner would act on, in both of its syntaxes. */
function obeyedCommands(log) {
  const commands = [];
  let resumeToken: string | undefined;
  for (const line of log.split(/\r\n|\r|\n/)) {
    const match = /^\s*::([\w-]+) ?(.*?)::(.*)$/s.exec(line) ?? /##\[([\w-]+) ?(.*?)\](.*)$/s.exec(line);
    if (!match) continue;
    const [, name, properties, message] = match;
    if (resumeToken) resumeToken = name === resumeToken ? undefined : resumeToken;
    else if (name === "stop-commands") resumeToken = message;
    else {
      const pairs = properties
        .split(",")
        .flatMap((pair) => (pair ? [pair.split(/=(.*)/s, 2).map(decodeURIComponent)] : []));
      commands.push({ name, ...Object.fromEntries(pairs), message: decodeURIComponent(message) });
    }
  }
  return commands;
}
