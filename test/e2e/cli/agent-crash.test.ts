// A started agent that goes down in mid-run is reported by how it ended and what it last wrote, wherever it is played.
import { expect, test } from "vitest";
import { startGitHub } from "../../fakes/github.ts";
import { runAction } from "../../support/action.ts";
import { runCli } from "../../support/cli.ts";
import { serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { freePort } from "../../support/server.ts";

const SECRETS = { named: "named-by-the-config-1", inherited: "only-inherited-2", loaded: "in-its-own-env-file-3" };
const env = { DESK_KEY: SECRETS.named, DATABASE_PASSWORD: SECRETS.inherited };
const LAST_WORDS = "| out of paddles: *** *** ***";

/** Prints its secrets on the first turn, and then does `end`. */
const agentScript = (end) => `process.loadEnvFile(".env.local");
  require("node:http").createServer((request, response) => {
    if (request.method === "GET") return response.end();
    const { SETTING, DATABASE_PASSWORD, MAIL_TOKEN } = process.env;
    require("node:fs").writeSync(2, ["out of paddles:", SETTING, DATABASE_PASSWORD, MAIL_TOKEN].join(" "));
    ${end};
  }).listen(process.env.PORT, "127.0.0.1");`;

/** Runs the agent, and does `afterwards` with its exit code. */
const wrapperScript = (afterwards) => `require("node:child_process")
  .spawn(process.execPath, ["agent.cjs"], { stdio: "inherit" })
  .on("exit", (code) => ${afterwards});`;

const DROPS_CONNECTIONS = `require("node:net")
  .createServer((socket) => socket.on("data", () => socket.destroy()))
  .listen(process.env.PORT, "127.0.0.1")`;

async function project({ end = "process.exit(3)", afterwards = "process.exit(code)" } = {}) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/`;
  const start = { command: "node wrapper.cjs", ready: url, env: { PORT: String(port), SETTING: `\${DESK_KEY}` } };
  return makeProject({
    "agent.cjs": agentScript(end),
    "wrapper.cjs": wrapperScript(afterwards),
    ".env.local": `MAIL_TOKEN=${SECRETS.loaded}`,
    "tableread.yaml": JSON.stringify({ agents: { bot: { type: "http", url, start } } }),
    "scenarios/a.yaml": JSON.stringify({ scenario: "a", script: ["Hello"], assertions: "none", trials: 1 }),
  });
}

test.concurrent.for([
  ["crashes", {}, "exited with code 3."],
  ["exits with 0", { end: "process.exit(0)" }, "exited with code 0, but"],
  ["has its crash passed on late", { afterwards: "setTimeout(() => process.exit(code), 700)" }, "exited with code 3."],
  ["is outlived by a file watcher", { afterwards: "setInterval(() => {}, 1000)" }, "has not ended, but"],
  ["leaves a proxy that drops every connection", { afterwards: DROPS_CONNECTIONS }, "has not ended, but"],
] as const)("`run` shows the end of an agent that %s", async ([, how, ending], { expect }) => {
  const { code, stdout, stderr } = await runCli(["run"], { cwd: await project(how), env });
  expect(stderr).toContain(`The agent "bot" did not keep running: its command ${ending}`);
  expect(stderr).toContain(LAST_WORDS);
  expect(stdout + stderr).not.toContain("Check its `url`");
  expect(code).toBe(2);
});

test("an agent that fails a turn and stays up keeps its result", async () => {
  const cwd = await project({ end: "response.writeHead(500).end()" });
  const { code, stdout, stderr } = await runCli(["run"], { cwd, env });
  expect(stdout).toContain("HTTP 500");
  expect(stderr).not.toContain("did not keep running");
  expect(code).toBe(1);
});

test("`chat` shows it too", async () => {
  const { code, stderr } = await runCli(["chat", "--message", "Hello"], { cwd: await project(), env });
  expect(stderr).toContain("its command exited with code 3.");
  expect(stderr).toContain(LAST_WORDS);
  expect(code).toBe(2);
});

test("the Action shows it in its comment, summary and log, without secrets", async () => {
  const github = await serving(startGitHub());
  const { code, stdout, summary } = await runAction({ github, workspace: await project(), env });
  for (const text of [github.comments[0].body, summary, stdout]) {
    expect(text).toContain("its command exited with code 3.");
    expect(text).toContain(LAST_WORDS);
  }
  expect(code).toBe(1);
});
