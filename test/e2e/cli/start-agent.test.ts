import { ADDRCONFIG } from "node:dns";
import { lookup } from "node:dns/promises";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { startAgent } from "../../../client/agents/start.ts";
import { ClientError } from "../../../client/types.ts";
import { cleanEnv, spawnProgram } from "../../support/cli.ts";
import { IS_WINDOWS } from "../../support/platform.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../support/project.ts";
import { freePort, listen } from "../../support/server.ts";

const SERVER = `require("node:http")
  .createServer((_, response) => response.end(JSON.stringify({ env: process.env, cwd: process.cwd() })))
  .listen(process.env.PORT, "127.0.0.1");`;
/** Runs the server through a shell, as `npm start` does, so that it does not end just because its parent has. */
const WRAPPER = `require("node:child_process")
  .spawn("node agent.cjs && echo done", { shell: true, stdio: "inherit" })
  .on("exit", (code) => process.exit(code));`;
const STUBBORN = `process.on("SIGTERM", () => {}); ${SERVER}`;

async function prepare(script, overrides = {}) {
  const port = await freePort();
  const directory = makeProject({ "bot/agent.cjs": script, "bot/wrapper.cjs": WRAPPER });
  const start = {
    command: "node wrapper.cjs",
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

test("the command's quotes reach the shell as they were written, and NODE_OPTIONS only the agent", async () => {
  const { start, options } = await prepare(`process.env.WORDS = process.argv.slice(2).join("|"); ${SERVER}`, {
    command: 'node agent.cjs "two words" "a&b"',
  });
  writeFiles(options.directory, { "bot/first.cjs": 'process.env.LOADED = "yes";' });
  const env = { ...start.env, NODE_OPTIONS: "--require ./first.cjs" };
  const agent = await startAgent("desk", { ...start, env }, options);
  const seen = await (await fetch(start.ready)).json();
  await agent.stop();
  expect(seen.env).toMatchObject({ WORDS: "two words|a&b", LOADED: "yes" });
});

test.for(["127.0.0.1", "::1"])("`localhost` reaches an agent that listens only on %s", async (host, { skip }) => {
  const addresses = await lookup("localhost", { all: true, hints: ADDRCONFIG });
  skip(!addresses.some(({ address }) => address === host), `localhost is not ${host} on this machine`);
  const { start, options } = await prepare(SERVER.replace("127.0.0.1", host));
  const agent = await startAgent("desk", { ...start, ready: `http://localhost:${start.env.PORT}` }, options);
  expect(await agent.stop()).toBeUndefined();
});

test("lets the agent clean up", async ({ skip }) => {
  skip(IS_WINDOWS, "Windows has no signal that asks a program to stop");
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
  const client = `import { startAgent } from ${JSON.stringify(pathToFileURL(join(REPOSITORY, "client/agents/start.ts")))};
    await startAgent("desk", ${JSON.stringify(start)}, { directory: ".", env: process.env, redact: String });
    console.log("started");`;
  const args = ["--input-type=module", "--eval", client];
  const { child, output, finished } = spawnProgram(process.execPath, args, { cwd: options.directory });
  await expect.poll(() => output.stdout, { timeout: 40_000 }).toBe("started\n");
  child.kill("SIGKILL");
  expect((await finished).signal).toBe("SIGKILL");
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
  const message = await failure(await prepare("", { command: "no-such-program" }));
  expect(message).toMatch(IS_WINDOWS ? /code (1|9009) .*no-such-program/s : /code 127.*no-such-program/s);
});

test("a folder that does not exist is named", async () => {
  expect(await failure(await prepare("", { cwd: "gone" }))).toMatch(/gone, is not a folder/);
});

test("a timeout gives the cause and what the command wrote", async () => {
  const message = await failure(
    await prepare("setTimeout(() => {}, 60_000)", { command: "echo warming up&& node agent.cjs", timeout_seconds: 3 }),
  );
  expect(message).toMatch(/was not ready within 3 s: the connection was refused \(ECONNREFUSED\)\..*\| warming up/s);
});

test("refuses to start when something else answers already", async () => {
  const other = await listen((_, response) => response.end());
  onTestFinished(other.close);
  const setup = await prepare("", { command: "echo yes> started", ready: `${other.url}/up?key=abc` });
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
