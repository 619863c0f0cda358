import { once } from "node:events";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { startModel } from "../../fakes/model.ts";
import { AUTH_TOKEN, startWebhookAgent } from "../../fakes/webhook-agent.ts";
import { callAsPage, openCallSocket, phoneProject, TERMS } from "../../support/calls-by-microphone.ts";
import { runCli } from "../../support/cli.ts";
import { serving } from "../../support/hosts.ts";
import { REPOSITORY, writeFiles } from "../../support/project.ts";
import { freePort, listen } from "../../support/server.ts";
import { DESK_KEY, deskProject, launchUi } from "../../support/workbench.ts";

const JSON_BODY = { "content-type": "application/json" };

async function onCall(options = {}, callOptions = {}) {
  const project = await phoneProject(options);
  const ui = await launchUi(project.cwd);
  const call = await callAsPage(ui, callOptions);
  await call.inPhase("connected");
  async function save() {
    await call.inPhase("over");
    const { chatId } = await call.state();
    const { checks } = (await ui.ask("suggestChecks", { chatId })).body;
    const assertions = checks.filter(({ recommended }) => recommended).map(({ assertion }) => assertion);
    const { file, notes } = (await ui.ask("saveChat", { chatId, name: "call", assertions })).body;
    return { notes, scenario: parse(project.read(file)) };
  }
  const play = () => runCli(["run", "--trials", "1", "--fail-on-any"], { cwd: project.cwd });
  return { ...project, ui, call, save, play };
}

async function expectHungUp(agent) {
  await agent.calls[0].closed;
  expect(agent.calls[0].events.filter(({ event }) => event === "stop")).toHaveLength(1);
}

test("a call's lines, interruption and keys are saved, and the scenario passes", async () => {
  const { agent, call, save, play } = await onCall({}, { rate: 44_100, settings: { callerId: "+15550123" } });
  await call.until("Desk.");
  await call.say("My order");
  await call.until("Right, ZX-4471");
  await call.say("The terms");
  await call.untilSound();
  await call.wait(600);
  await call.say("Stop");
  await call.until("Pardon?");
  call.press("42#");
  await call.until("Got 42#");
  await call.say("Bye");
  call.socket.close();

  const { scenario, notes } = await save();
  expect(call.heard()).toMatch(/Desk\..*ZX-4471Our terms.*Pardon\?.*Got 42#$/);
  expect(call.heard()).not.toContain("The end");
  expect(scenario).toMatchObject({
    persona: { caller_id: "+15550123" },
    first_turn: "agent",
    fixtures: { tools: { find_order: { returns: { tracking: "ZX-4471" } } } },
    script: [{ caller: "My order" }, { caller: "The terms" }, { caller: "Stop" }, { dtmf: "42#" }],
    assertions: [{ tool_called: { name: "find_order", with: { id: "A17" } } }, { transcript_contains: "ZX-4471" }],
  });
  expect(scenario.script[2].interrupt.after_ms).toBeGreaterThanOrEqual(600);
  expect(scenario.script[2].interrupt.after_ms).toBeLessThanOrEqual(680);
  expect(notes).toEqual(['"Bye" was left out, because you did not wait for an answer to it.']);
  await expectHungUp(agent);

  expect(await play()).toMatchObject({ code: 0 });
  expect(agent.calls.map(({ parameters }) => parameters.caller_id)).toEqual(["+15550123", "+15550123"]);
  expect(agent.calls[1].heard).toEqual(["My order", "The terms", "Stop"]);
});

test("hooks are sent around a call, a handoff is kept, and only saving needs a speech model", async () => {
  const hooks = [];
  const service = await serving(
    listen(async (request, response) => {
      hooks.push([request.url, JSON.parse(await buffer(request)).conversation_id]);
      response.end();
    }),
  );
  const keys = { setup: { url: `${service.url}/setup` }, teardown: { url: `${service.url}/teardown` } };
  const { cwd, read, ui, agent, call, save } = await onCall({
    keys,
    roles: ["transcription"],
    behaviour: { onStart() {} },
  });
  call.press("0#");
  await call.until("Hold on.");
  await call.closed;
  await call.inPhase("over");
  const refused = await ui.ask("saveChat", { chatId: (await call.state()).chatId, name: "call", assertions: [] });
  expect(refused.body.error).toContain("needs a speech model");
  writeFiles(cwd, {
    "tableread.yaml": read("tableread.yaml").replace('"models":{', '"models":{"speech":{"model":"m"},'),
  });
  const { scenario } = await save();
  const id = agent.calls[0].parameters.conversation_id;
  expect(hooks).toEqual([
    ["/setup", id],
    ["/teardown", id],
  ]);
  expect((await call.state()).notes).toEqual(["The agent ended the conversation."]);
  expect(scenario).toMatchObject({ first_turn: "caller", script: [{ dtmf: "0#" }] });
  expect(scenario.assertions).toContainEqual({ handoff_to: "billing" });
});

test("a webhook's own words are in the transcript, and the call follows it to a second stream", async () => {
  const stream = {
    onStart: (call) => call.say("Desk."),
    onWords: (call, words) => call.say(`Got ${words}`).then(() => call.socket.close(1000)),
  };
  function voice(twiml, { socket }) {
    twiml.say("Welcome.");
    for (const _ of ["first", "second"]) twiml.connect().stream({ url: socket });
    twiml.say("Goodbye.");
  }
  const app = await serving(startWebhookAgent({ "/voice": voice }, { stream }));
  const { call, save, play } = await onCall({ keys: { url: undefined, webhook: app.webhook, auth_token: AUTH_TOKEN } });
  await call.until("Desk.");
  await call.say("one");
  await call.until(/Got one.*Desk\./s);
  await call.say("two");
  await call.until("Goodbye.");
  const { scenario } = await save();
  expect((await call.state()).errors).toEqual([]);
  expect(await call.text()).toMatch(/Welcome\..*Desk\..*Caller +one.*Caller +two.*Got two.*Goodbye\./s);
  expect(scenario.script.filter(({ silence }) => !silence)).toEqual([{ caller: "one" }, { caller: "two" }]);
  expect(await play()).toMatchObject({ code: 0 });
});

test("a webhook that turns the caller away is shown doing so, and not as a fault", async () => {
  const app = await serving(startWebhookAgent({ "/voice": (twiml) => twiml.say("We are closed.") }));
  const { cwd } = await phoneProject({ keys: { url: undefined, webhook: app.webhook, auth_token: AUTH_TOKEN } });
  const call = await callAsPage(await launchUi(cwd));
  await call.inPhase("over");
  expect(await call.state()).toMatchObject({ errors: [], notes: ["The agent ended the conversation."] });
  expect(await call.text()).toContain("We are closed.");
});

const MODEL_AGENT = (port) => `import { createRequire } from "node:module";
import { MediaCall } from "${pathToFileURL(join(REPOSITORY, "test/fakes/media-agent.ts"))}";
const { WebSocketServer } = createRequire(${JSON.stringify(join(REPOSITORY, "package.json"))})("ws");
async function onWords(call, content) {
  const tools = [{ type: "function", function: { name: "find_order", parameters: { type: "object" } } }];
  const body = JSON.stringify({ model: "m", tools, messages: [{ role: "user", content }] });
  const init = { method: "POST", headers: { "content-type": "application/json" }, body };
  const { choices } = await (await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", init)).json();
  call.say(choices[0].message.content ?? "The real tool ran.");
}
new WebSocketServer({ host: "127.0.0.1", port: ${port} }).on("connection", (socket) => new MediaCall(socket, { onWords }));
`;

test("the gateway mocks the tools of an agent that is started for the call", async () => {
  const model = await serving(
    startModel(({ lastUser, toolResults }) =>
      toolResults.length > 0
        ? `${lastUser}: ${toolResults[0].content.match(/ZX-\d+/)}`
        : { toolCalls: [{ name: "find_order", arguments: { id: lastUser } }] },
    ),
  );
  const port = await freePort();
  const url = `ws://127.0.0.1:${port}`;
  const start = { command: "node agent.mjs", ready: url, env: { OPENAI_BASE_URL: model.url } };
  const { call, save } = await onCall({
    keys: { url, start, gateway: true },
    files: { "agent.mjs": MODEL_AGENT(port) },
  });
  for (const id of ["A1", "B2"]) {
    await call.say(id);
    await call.until(`${id}: ZX-4471`);
    await call.wait(400);
  }
  call.socket.close();
  const { scenario } = await save();
  expect((await call.state()).errors).toEqual([]);
  expect(scenario.assertions.flatMap(({ tool_called }) => tool_called?.with ?? [])).toEqual([
    { id: "A1" },
    { id: "B2" },
  ]);
});

test("a fact from an interrupted answer is not ticked, and a tool that signals the end hangs up", async () => {
  async function onWords(call, words) {
    const tool = words === "Order" ? "find_order" : "hang_up";
    await fetch(`${call.parameters.tools_url}/${tool}`, { method: "POST", headers: JSON_BODY, body: "{}" });
    call.say(words === "Order" ? `ZX-4471. ${TERMS}` : "Goodbye.");
  }
  const keys = { signals: { hang_up: { end: true } } };
  const { ui, agent, call } = await onCall({ keys, behaviour: { onStart() {}, onWords } });
  await call.say("Order");
  await call.untilSound();
  await call.wait(800);
  await call.say("Enough");
  await call.until("Goodbye.");
  await call.wait(1000);
  await call.inPhase("over");
  await expectHungUp(agent);
  const { checks } = (await ui.ask("suggestChecks", { chatId: (await call.state()).chatId })).body;
  expect(checks).toContainEqual(expect.objectContaining({ label: 'Tells the caller "ZX-4471"', recommended: false }));
});

test("what is said stays text, and secrets are hidden", async () => {
  const { call, save } = await onCall({ behaviour: { onStart() {} } });
  await call.say(`Repeat <img> ${DESK_KEY}`);
  await call.untilSound();
  await call.wait(2600);
  call.socket.close();
  const { scenario } = await save();
  expect((await call.state()).entriesHtml).toEqual(Array(2).fill(expect.stringContaining("Repeat &lt;img&gt; ***")));
  expect(scenario.script).toEqual([{ caller: "Repeat <img> ***" }]);
});

test("a line that gets no answer in time ends the call, and its scenario fails", async () => {
  const { agent, call, save, play } = await onCall({ keys: { timeout_seconds: 1 } });
  await call.until("Desk.");
  await call.say("Bye");
  await call.wait(1200);
  expect((await save()).scenario.script).toEqual([{ caller: "Bye" }]);
  expect((await call.state()).errors).toEqual([{ message: expect.stringContaining("made no sound within 1 s") }]);
  await expectHungUp(agent);
  expect(await play()).toMatchObject({ code: 1 });
});

test("a transcription that fails hangs up, and says why", async () => {
  const { agent, call } = await onCall({ audioOptions: { models: ["speech"] } });
  await call.untilSound();
  await call.wait(2400);
  await call.inPhase("over");
  expect(await call.state()).toMatchObject({
    entriesHtml: [],
    errors: [{ message: expect.stringContaining("models.transcription") }],
  });
  await expectHungUp(agent);
});

test.each([
  ["the page's connection breaks", ({ call }) => call.socket.terminate()],
  ["another tab ends it", async ({ ui, call }) => ui.ask("endChat", { chatId: (await call.state()).chatId })],
  ["the page sends a frame of another size", ({ call }) => call.socket.send(new Uint8Array(3))],
  ["the page sends something that is no key", ({ call }) => call.press("x")],
  [
    "the page freezes",
    ({ call }) => expect.poll(async () => (await call.state()).errors[0]?.message).toMatch(/no sound/),
  ],
  ["the command is interrupted", ({ ui }) => ui.child.kill("SIGINT") && ui.finished],
])("the call is hung up when %s", async (_, cause) => {
  const started = await onCall();
  await cause(started);
  await started.call.closed;
  await expectHungUp(started.agent);
});

test("a socket needs the token and the page's origin, and dials nothing by itself", async () => {
  const { cwd, agent } = await phoneProject();
  const ui = await launchUi(cwd);
  const statusOf = async (options) => (await once(openCallSocket(ui, options), "unexpected-response"))[1].statusCode;
  expect(await statusOf({ token: "guess" })).toBe(401);
  expect(await statusOf({ token: [] })).toBe(401);
  expect(await statusOf({ origin: "http://localhost:1" })).toBe(403);
  expect(await statusOf({ origin: "http://shop.example", headers: { host: "shop.example" } })).toBe(403);
  expect(await statusOf({ path: "/history" })).toBe(404);
  await once(openCallSocket(ui), "open");
  expect((await ui.ask("chatState")).body).toBeNull();
  expect(agent.calls).toEqual([]);
});

test("a second call and a typed message are refused, and leave the first call alone", async () => {
  const { ui, agent, call } = await onCall();
  const second = await callAsPage(ui);
  expect(second.errors).toEqual([{ message: "Another chat is open. End it first." }]);
  await second.closed;
  const { chatId } = await call.state();
  expect((await ui.ask("sendMessage", { chatId, text: "Hi" })).body.error).toContain("takes no typed message");
  expect((await ui.ask("saveChat", { chatId, name: "early", assertions: [] })).body.error).toContain("Hang up first");
  await call.until("Desk.");
  expect(agent.calls).toHaveLength(1);
});

test.each([
  ["takes no audio", () => deskProject(), "takes no calls with audio"],
  ["has no transcription model", () => phoneProject({ roles: ["speech"] }), "needs a transcription model"],
])("a call to an agent that %s says so", async (_, makeProject, cause) => {
  const call = await callAsPage(await launchUi((await makeProject()).cwd));
  await call.closed;
  await call.inPhase("over");
  expect((await call.state()).errors).toMatchObject([{ message: expect.stringContaining(cause) }]);
});
