// Two jobs on one machine may use the same port. A job must not pass on the answers of the other's agent.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { IS_WINDOWS } from "../../support/platform.ts";
import { makeProject } from "../../support/project.ts";
import { freePort, listen, sendJson } from "../../support/server.ts";

/** Runs `act` once the file `go` exists. */
const agentScript = (act) => `const fs = require("node:fs");
  const serve = () => require("node:http")
    .createServer((_, response) => response.setHeader("content-type", "text/plain").end("Hi"))
    .listen(process.env.PORT, "127.0.0.1");
  fs.writeFileSync("started", "");
  const timer = setInterval(() => { if (fs.existsSync("go")) { clearInterval(timer); ${act}; } }, 10);`;

function project(port, command, act, timeout_seconds = 30) {
  const url = `http://127.0.0.1:${port}/`;
  const start = { command, ready: url, env: { PORT: String(port) }, timeout_seconds };
  return makeProject({
    "agent.cjs": agentScript(act),
    "tableread.yaml": JSON.stringify({ agents: { bot: { type: "http", url, start } } }),
    "scenarios/a.yaml": JSON.stringify({ scenario: "a", script: ["Hello"], assertions: "none" }),
  });
}

/** The other job's agent. It becomes ready only after this job has started its own, and tells that one when to go on. */
async function otherJob(goOn, makeJob) {
  let cwd = "";
  const other = await listen((request, response) => {
    if (!existsSync(join(cwd, "started"))) return sendJson(response, 503, {});
    if (request.method === goOn) writeFileSync(join(cwd, "go"), "");
    // A turn gets no answer, so only the failure of the command can end the run.
    if (request.method === "GET") sendJson(response, 200, {});
  });
  onTestFinished(other.close);
  cwd = makeJob(new URL(other.url).port);
  return cwd;
}

test.each([
  ["crashes", "serve()"],
  ["logs the error and exits with 0", `serve().on("error", (error) => console.error(error.message))`],
  ["stays alive", `serve().on("error", (error) => setInterval(() => console.error(error.message), 50))`],
])("an agent that finds its port taken and %s ends the run", async (_, act) => {
  const cwd = await otherJob("GET", (port) => project(port, "node agent.cjs", act));
  const { code, stderr } = await runCli(["run"], { cwd });
  expect(stderr).toMatch(/The agent "bot" did not (start|keep running).*EADDRINUSE/s);
  expect(code).toBe(2);
});

test("a command that fails in mid-run cancels the run", async () => {
  const cwd = await otherJob("POST", (port) => project(port, "node agent.cjs", "process.exit(3)", 5));
  const { code, stderr } = await runCli(["run"], { cwd });
  expect(stderr).toContain('The agent "bot" did not keep running: its command exited with code 3');
  expect(stderr).toContain("Another process may have answered");
  expect(code).toBe(2);
  expect((await runCli(["runs"], { cwd })).stdout).toContain("cancelled");
});

// cmd.exe has no `&` of this kind.
test.skipIf(IS_WINDOWS).each(["touch go; node agent.cjs &", "touch go; node agent.cjs >/dev/null 2>&1 &"])(
  "the command `%s`, which leaves its agent in the background, works",
  async (command) => {
    const { code, stdout } = await runCli(["run"], { cwd: project(await freePort(), command, "serve()") });
    expect(stdout).toContain("1 passed");
    expect(code).toBe(0);
  },
);
