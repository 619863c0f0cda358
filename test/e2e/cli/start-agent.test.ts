import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startAgent } from "../../../client/agents/start.ts";
import { ClientError } from "../../../client/types.ts";
import { cleanEnv, spawnProgram } from "../../support/cli.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";
import { freePort, listen } from "../../support/server.ts";

const SERVER = `require("node:http")
  .createServer((_, response) => response.end(JSON.stringify({ env: process.env, cwd: process.cwd() })))
  .listen(process.env.PORT, "127.0.0.1");`;
const STUBBORN = `process.on("SIGTERM", () => {}); ${SERVER}`;

async function prepare(script, overrides = {}) {
  const port = await freePort();
  const directory = makeProject({ "bot/agent.cjs": script });
  // The second command keeps the shell alive, which makes the server a grandchild, as it is under `npm start`.
  const start = {
    command: "node agent.cjs || exit $?",
    cwd: "bot",
    ready: `http://127.0.0.1:${port}/`,
    env: { PORT: String(port) },
    timeout_seconds: 30,
    ...overrides,
  };
  return { start, options: { directory, env: cleanEnv(), redact: (text) => text.replaceAll("hunter2", "***") } };
}

const answers = (url) =>
  fetch(url).then(
    () => true,
    () => false,
  );

async function failure({ start, options }) {
  const error = await startAgent("desk", start, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ClientError);
  return error.message;
}

test("runs the command in its folder, without Tableread's own credentials, until it is stopped", async () => {
  const { start, options } = await prepare(SERVER);
  const env = cleanEnv({ OPENAI_API_KEY: "theirs", TABLEREAD_API_TOKEN: "ours", INPUT_BASELINE: "ours" });
  const agent = await startAgent("desk", start, { ...options, env });
  const seen = await (await fetch(start.ready)).json();
  await agent.stop();
  expect(seen.cwd).toBe(join(options.directory, "bot"));
  expect(seen.env.OPENAI_API_KEY).toBe("theirs");
  expect(Object.values(seen.env)).not.toContain("ours");
  expect(await answers(start.ready)).toBe(false);
});

test("lets the agent clean up", async () => {
  const cleanUp = `() => setTimeout(() => process.exit(require("node:fs").writeFileSync("cleaned", "")), 50)`;
  const { start, options } = await prepare(`process.on("SIGTERM", ${cleanUp}); ${SERVER}`);
  await (await startAgent("desk", start, options)).stop();
  expect(existsSync(join(options.directory, "bot/cleaned"))).toBe(true);
});

test.concurrent("kills an agent that ignores the request to stop", async ({ expect }) => {
  const { start, options } = await prepare(STUBBORN);
  await (await startAgent("desk", start, options)).stop();
  expect(await answers(start.ready)).toBe(false);
});

test.concurrent("the agent does not outlive a client that is killed outright", async ({ expect }) => {
  const { start, options } = await prepare(STUBBORN);
  const client = `import { startAgent } from ${JSON.stringify(join(REPOSITORY, "client/agents/start.ts"))};
    await startAgent("desk", ${JSON.stringify(start)}, { directory: ".", env: process.env, redact: String });
    process.kill(process.pid, "SIGKILL");`;
  const args = ["--input-type=module", "--eval", client];
  expect((await spawnProgram(process.execPath, args, { cwd: options.directory }).finished).signal).toBe("SIGKILL");
  await expect.poll(() => answers(start.ready), { timeout: 20_000 }).toBe(false);
});

test("an early exit shows the end of the output, as plain text and without secrets", async () => {
  const script = `for (let i = 0; i < 100; i++) console.error("line " + i);
    console.error("\\x1b[31mbad key\\x1b[0m hunter2\\x07\\r"); process.exitCode = 3;`;
  const message = await failure(await prepare(script));
  expect(message).toContain('The agent "desk" did not start: its command exited with code 3');
  expect(message).toMatch(/\| line 99\n {2}\| bad key \*\*\*$/);
  expect(message).not.toContain("line 50");
});

test("a command that does not exist is named", async () => {
  expect(await failure(await prepare("", { command: "no-such-program" }))).toMatch(/code 127.*no-such-program/s);
});

test("a folder that does not exist is named", async () => {
  expect(await failure(await prepare("", { cwd: "gone" }))).toMatch(/gone, is not a folder/);
});

test("a timeout gives the cause and what the command wrote", async () => {
  const message = await failure(await prepare("", { command: "echo warming up; sleep 60", timeout_seconds: 1 }));
  expect(message).toMatch(/was not ready within 1 s: the connection was refused \(ECONNREFUSED\)\..*\| warming up/s);
});

test("refuses to start when something else answers already", async () => {
  const other = await listen((_, response) => response.end());
  onTestFinished(other.close);
  const setup = await prepare("", { command: "touch started", ready: `${other.url}/up?key=abc` });
  expect(await failure(setup)).toContain(`${other.url}/up answers already`);
  expect(existsSync(join(setup.options.directory, "bot/started"))).toBe(false);
});

test("with no command it waits through server errors, and stops nothing", async () => {
  const statuses = [503, 502, 405];
  const other = await listen((_, response) => response.writeHead(statuses.shift() ?? 200).end());
  onTestFinished(other.close);
  const { start, options } = await prepare("", { command: undefined, ready: other.url });
  await (await startAgent("desk", start, options)).stop();
  expect(statuses).toEqual([]);
  expect(await answers(other.url)).toBe(true);
});

test("cancelling the wait stops the command and throws the reason", async () => {
  const { start, options } = await prepare(SERVER, { ready: `http://127.0.0.1:${await freePort()}` });
  const controller = new AbortController();
  const outcome = startAgent("desk", start, { ...options, signal: controller.signal }).catch((error) => error);
  const url = `http://127.0.0.1:${start.env.PORT}`;
  await expect.poll(() => answers(url), { timeout: 20_000 }).toBe(true);
  controller.abort("cancelled");
  expect(await outcome).toBe("cancelled");
  expect(await answers(url)).toBe(false);
});
