import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { startModel } from "../../fakes/model.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { copyExample } from "../../support/example.ts";
import { play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { listen, sendJson } from "../../support/server.ts";
import { pipeToCli, typeAtCli } from "../../support/typing.ts";

const echo = ({ message }) => ({ reply: `You said ${message}` });
const mocks = { stock: { plenty: { returns: { left: 7 } } }, order: { down: { error: "down", weight: 0 } } };

async function projectFor(answer, settings = (_url) => ({}), config = {}, files = {}) {
  const agent = await startHttpAgent(answer);
  onTestFinished(agent.close);
  const agents = {
    other: { type: "http", url: agent.url },
    bot: { type: "http", url: agent.url, ...settings(agent.url) },
  };
  const text = JSON.stringify({ agents: config.agents ? agents : { bot: agents.bot }, ...config.rest });
  return { agent, cwd: makeProject({ "tableread.yaml": text, ...files }) };
}

const withHooks = (url) => ({
  setup: { url, request: { hook: "setup" }, response: { id: "$.id" } },
  teardown: { url, request: { hook: "teardown", id: "{{session.id}}" } },
});

test("piped lines are one conversation between setup and teardown, and nothing is stored", async () => {
  const rest = { defaults: { assertions: [{ rubric: "Polite." }], max_turns: 1 } };
  const answer = (body) => (body.hook ? { id: "thread-8841" } : echo(body));
  const { agent, cwd } = await projectFor(answer, withHooks, { rest });
  const { code, stdout, stderr } = await pipeToCli(["chat"], "one\n\n//two {{now}}\n/quit\nthree\n", { cwd });
  expect(code, stderr).toBe(0);
  expect(stdout).toBe("caller one\nagent  You said one\ncaller /two {{now}}\nagent  You said /two {{now}}\n");
  expect(agent.requests.map(({ hook, turn }) => hook ?? turn)).toEqual(["setup", 1, 2, "teardown"]);
  expect(agent.requests[3].id).toBe("thread-8841");
  expect(readdirSync(cwd)).toEqual(["tableread.yaml"]);
});

test("one message carries input, a file and variables", async () => {
  const { agent, cwd } = await projectFor(echo);
  const file = join(makeProject({ "note.txt": "hi" }), "note.txt");
  const flags = ["--message", "Look", "--input", '{"a":1}', "--attach", file, "--var", "zip=01234", "--var", "n=3"];
  expect((await runCli(["chat", ...flags], { cwd })).code).toBe(0);
  expect(agent.requests).toMatchObject([{ message: "Look", input: { a: 1 }, variables: { zip: "01234", n: 3 } }]);
  expect(agent.requests[0].attachments).toMatchObject([{ name: "note.txt", base64: btoa("hi") }]);
});

test("an agent with its own tools reaches the shared mocks, and the saved chat passes", async () => {
  const answer = async ({ tools_url }) => {
    const { left } = await (await fetch(`${tools_url}/stock`, { method: "POST", body: '{"item":"oar"}' })).json();
    return { reply: `${left} left` };
  };
  const { cwd } = await projectFor(answer, undefined, { agents: true, rest: { mocks } }, { "note.txt": "hi" });
  const flags = ["--agent", "bot", "--var", "n=3", "--save", "scenarios/oars.yaml"];
  const { stdout, stderr } = await pipeToCli(["chat", ...flags], "Oars?\n/attach note.txt\n", { cwd });
  expect(stdout, stderr).toContain('tool   stock({"item":"oar"}) → {"left":7} [mocked]\nagent  7 left');
  const saved = parse(readFileSync(join(cwd, "scenarios/oars.yaml"), "utf8"));
  expect(saved).toMatchObject({ scenario: "oars", agent: "bot", fixtures: { variables: { n: 3 } } });
  expect(saved.script[1].attach).toEqual(["../note.txt"]);
  expect((await play(cwd)).verdict).toBe("passed");
  expect((await pipeToCli(["chat", ...flags], "Oars?\n", { cwd })).stderr).toContain("already exists");
});

test("a prompt's tool loop runs, and a call without a mock is shown as blocked", async () => {
  const calls = { toolCalls: [{ name: "stock" }, { name: "order" }] };
  const model = await startModel(({ toolResults, system }) => (toolResults.length > 0 ? system : calls));
  onTestFinished(model.close);
  const tools = ["stock", "order"].map((name) => ({ name, inputSchema: { type: "object" } }));
  const bot = { type: "openai", model: "m", base_url: model.url, prompt: "Serve {{shop}}.", tools };
  const cwd = makeProject({ "tableread.yaml": JSON.stringify({ agents: { bot }, mocks }) });
  expect((await runCli(["chat", "--message", "Hi"], { cwd })).stderr).toContain("set it with --var");
  const { stdout } = await runCli(["chat", "--message", "Hi", "--var", "shop=Oars"], { cwd });
  expect(stdout).toMatch(/stock.*\[mocked]\n.*order.*\[blocked]\nagent {2}Serve Oars\./);
});

test("a live mock's 307 redirect is followed, as it is in a run", async () => {
  const service = await serving(
    listen((request, response) =>
      request.url === "/old"
        ? response.writeHead(307, { location: "/new" }).end()
        : sendJson(response, 200, { left: 7 }),
    ),
  );
  const model = await serving(
    startModel(({ toolResults }) => (toolResults.length > 0 ? "Done." : { toolCalls: [{ name: "stock" }] })),
  );
  const bot = { type: "openai", model: "m", base_url: model.url, prompt: "Serve.", tools: [{ name: "stock" }] };
  const defaults = { fixtures: { tools: { stock: { live: { url: `${service.url}/old` } } } } };
  const cwd = makeProject({
    "tableread.yaml": JSON.stringify({ agents: { bot }, defaults }),
    "scenarios/a.yaml": "scenario: a\nscript: [Hi]\nassertions: [{ tool_called: stock }]\n",
  });
  const { transcript } = (await play(cwd)).scenarios[0].trials[0];
  expect(transcript[1]).toMatchObject({ name: "stock", origin: "live", result: { left: 7 } });
  const { code, stdout, stderr } = await runCli(["chat", "--message", "Hi"], { cwd });
  expect(stdout, stderr).toContain('tool   stock({}) → {"left":7} [live]\nagent  Done.');
  expect(code).toBe(0);
});

test("it starts and stops the agent", async () => {
  const { cwd, env } = await copyExample();
  const { code, stdout, stderr } = await runCli(["chat", "--message", "Hello"], { cwd, env });
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/^agent {2}\w/m);
  await expect(fetch(`http://127.0.0.1:${env.KAYAK_PORT}`)).rejects.toThrow();
});

test("what the agent says is only text, and secrets are neither shown nor saved", async () => {
  const env = { BOT_TOKEN: "a-very-secret-token" };
  const reply = `\x1b[2J${env.BOT_TOKEN}\n::error::x\ncaller forged`;
  const headers = { Authorization: `Bearer \${BOT_TOKEN}` };
  const { cwd } = await projectFor(
    () => ({ reply }),
    () => ({ headers }),
  );
  const { stdout } = await pipeToCli(["chat", "--var", `key=${env.BOT_TOKEN}`], `${env.BOT_TOKEN}\n/save\n`, {
    cwd,
    env,
  });
  expect(stdout).toBe("caller ***\nagent  \\u001b[2J***\n       \\::error::x\n       caller forged\n");
  expect(readFileSync(join(cwd, "scenarios/chat.yaml"), "utf8")).not.toContain(env.BOT_TOKEN);
});

test.each([
  [500, 1],
  [401, 2],
])("an agent that answers %i gives exit code %i", async (status, code) => {
  const { cwd } = await projectFor(() => new Response("no", { status }));
  expect(await runCli(["chat", "--message", "Hi"], { cwd })).toMatchObject({
    code,
    stderr: expect.stringContaining(`${status}`),
  });
});

test.each([
  [["--input", "{"], "--input takes JSON"],
  [["--var", "x"], "name=value"],
  [["--attach", "lost.pdf"], "lost.pdf does not exist"],
  [["--attach", ".env"], "may hold secrets"],
  [["--agent", "bto"], "bot"],
  [["--message", "Hi", "--save", "../out.yaml"], "outside"],
])("%j is refused before anything is sent", async (flags, message) => {
  const { agent, cwd } = await projectFor(echo, undefined, {}, { ".env": "A=1" });
  const { code, stderr } = await runCli(["chat", ...flags], { cwd });
  expect([code, agent.requests]).toEqual([2, []]);
  expect(stderr).toContain(message);
});

test("Ctrl-C during a turn still sends the teardown", async () => {
  const { agent, cwd } = await projectFor(({ hook }) => (hook ? { id: "t-1" } : new Promise(() => {})), withHooks);
  const { child, finished } = spawnCli(["chat", "--message", "Hi"], { cwd });
  await vi.waitUntil(() => agent.requests.length === 2, 30_000);
  child.kill("SIGINT");
  expect((await finished).code).toBe(130);
  expect(agent.requests.at(-1).hook).toBe("teardown");
});

test.runIf(process.platform === "linux")(
  "on a terminal, the agent may open and a mistyped command does not end the chat",
  async () => {
    const { agent, cwd } = await projectFor(echo);
    const dialogue = Object.entries({
      caller: "/sav\r",
      "unknown or incomplete command": "hello\r",
      "You said hello": "\x04",
    });
    expect((await typeAtCli("chat --agent-first", dialogue, { cwd })).code).toBe(0);
    expect(agent.requests.map(({ message }) => message)).toEqual([null, "hello"]);
  },
);

test("where the mocks cannot be served, it says so and talks without them", async () => {
  const { cwd } = await projectFor(echo, (url) => ({ tools_port: Number(new URL(url).port) }));
  const { code, stdout, stderr } = await runCli(["chat", "--message", "Hi"], { cwd });
  expect(code, stderr).toBe(0);
  expect(stderr).toContain("no tool endpoints");
  expect(stdout).toContain("You said Hi");
});

test("an agent with only_tags talks only under its tag", async () => {
  const { agent, cwd } = await projectFor(echo, () => ({ only_tags: ["safe"] }));
  expect([(await runCli(["chat", "--message", "Hi"], { cwd })).code, agent.requests]).toEqual([2, []]);
  expect((await runCli(["chat", "--message", "Hi", "--tag", "safe"], { cwd })).code).toBe(0);
});

test("a saved chat gets the suite's tag, and goes without a file from outside the project", async () => {
  const outside = join(makeProject({ "far.txt": "far" }), "far.txt");
  const rest = { suites: { core: { tags: ["smoke"] } } };
  const { cwd } = await projectFor(echo, undefined, { rest }, { "near.txt": "near" });
  const typed = `Hi\n/attach ${outside}\n/attach near.txt\n`;
  const { code, stderr } = await pipeToCli(["chat", "--save", "scenarios/a.yaml"], typed, { cwd });
  expect([code, stderr]).toEqual([0, expect.stringContaining("far.txt was left out")]);
  const { tags, script } = parse(readFileSync(join(cwd, "scenarios/a.yaml"), "utf8"));
  expect([tags, script]).toEqual([
    ["smoke"],
    [{ caller: "Hi" }, { caller: "" }, { caller: "", attach: ["../near.txt"] }],
  ]);
});
