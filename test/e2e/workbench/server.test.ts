import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { REQUESTS } from "../../../workbench/protocol.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { judgeAnswer, startModel } from "../../fakes/model.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { httpConfig, modelConfig, serving } from "../../support/hosts.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../support/project.ts";
import { reword } from "../../support/reword.ts";
import { freePort } from "../../support/server.ts";
import { DESK_KEY, deskProject, launchUi, ORDERS } from "../../support/workbench.ts";
import { startWorkerd } from "../../support/workerd.ts";

const FILE = "scenarios/orders.yaml";
const NO_SETTINGS = { variables: [], mocks: [], agentFirst: false };
const VALID = "scenario: another\nscript: [Hi]\nassertions: none\n";

const phaseOf = (ui, action) => expect.poll(async () => (await ui.ask(action)).body.phase);

test("every action needs this launch's token and the page's own Origin", async () => {
  const { cwd, agent } = await deskProject();
  const [{ ask, origin, token }, other] = [await launchUi(cwd), await launchUi(cwd)];
  const authorization = `Bearer ${token}`;
  for (const action of Object.keys(REQUESTS)) {
    const statusWith = async (headers) => (await ask(action, {}, headers)).status;
    expect(await statusWith({ origin })).toBe(401);
    expect(await statusWith({ origin, authorization: `Bearer ${other.token}` })).toBe(401);
    expect(await statusWith({ authorization })).toBe(403);
    expect(await statusWith({ authorization, origin: other.origin })).toBe(403);
    expect(await statusWith({ authorization, origin: "null" })).toBe(403);
  }
  // A name that was pointed at loopback has a matching Origin.
  const headers = { host: "rebound.example", origin: "http://rebound.example", authorization };
  const rebound = await new Promise((done) =>
    request(`${origin}/api/startRun`, { method: "POST", headers }, done).end("{}"),
  );
  expect(rebound.resume().statusCode).toBe(403);
  expect(agent.requests).toEqual([]);
  expect((await ask("runState")).body).toBeNull();
  expect(await (await fetch(`${origin}/tests`)).text()).not.toContain(token);
  expect((await ask("startRun", { names: "all" })).status).toBe(400);
});

test("`view` has none of the workbench's pages or actions", async () => {
  const { cwd } = await deskProject();
  await runCli(["run"], { cwd });
  const { child, output } = spawnCli(["view"], { cwd });
  onTestFinished(() => void child.kill("SIGINT"));
  await expect.poll(() => output.stdout).toContain("Ctrl-C");
  const [origin] = output.stdout.match(/http:\/\/127\.0\.0\.1:\d+/);
  expect((await fetch(`${origin}/tests`)).status).toBe(404);
  expect((await fetch(`${origin}/api/startRun`, { method: "POST", headers: { origin }, body: "{}" })).status).toBe(404);
});

test("only scenario files inside the project are read or written", async () => {
  const outside = makeProject({ "a.yaml": VALID });
  const { cwd, read } = await deskProject({ "notes.yaml": VALID });
  symlinkSync(outside, join(cwd, "scenarios/elsewhere"));
  symlinkSync(join(outside, "a.yaml"), join(cwd, "scenarios/out.yaml"));
  symlinkSync(join(cwd, "notes.yaml"), join(cwd, "scenarios/link.yaml"));
  symlinkSync(join(cwd, ".env"), join(cwd, "scenarios/env.yaml"));
  const { ask } = await launchUi(cwd);
  const { version } = (await ask("readFile", { path: "scenarios/link.yaml" })).body;
  const text = "scenario: rewritten\nscript: [Hi]\nassertions: none\n";
  const others = ["tableread.yaml", ".env", "notes.yaml", "scenarios/../notes.yaml", join(outside, "a.yaml")];
  for (const path of [
    ...others,
    "scenarios/new.yaml",
    "scenarios/out.yaml",
    "scenarios/elsewhere/a.yaml",
    "scenarios/env.yaml",
  ]) {
    expect((await ask("readFile", { path })).status, path).toBe(422);
    expect((await ask("saveFile", { path, text, version })).status, path).toBe(422);
  }
  expect((await ask("saveFile", { path: "scenarios/link.yaml", text, version })).body.error).toContain("is a link");
  expect([read("notes.yaml"), readFileSync(join(outside, "a.yaml"), "utf8")]).toEqual([VALID, VALID]);
  expect(existsSync(join(cwd, "scenarios/new.yaml"))).toBe(false);

  const { chatId } = (await ask("startChat", { ...NO_SETTINGS, text: "Hi" })).body;
  await phaseOf({ ask }, "chatState").toBe("waiting");
  expect((await ask("saveChat", { chatId, name: "../../up", assertions: [] })).body.file).toBe("scenarios/up.yaml");
  expect((await ask("saveChat", { chatId, name: "orders", assertions: [] })).body.file).toBe("scenarios/orders_2.yaml");
  expect(read(FILE)).toBe(ORDERS);
});

test("a save keeps the file's line ends, byte order mark and mode, and refuses a version that is out of date", async () => {
  const asOnWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const { cwd, read } = await deskProject({ [FILE]: asOnWindows(ORDERS) });
  chmodSync(join(cwd, FILE), 0o666);
  const { ask } = await launchUi(cwd);
  const file = (await ask("readFile", { path: FILE })).body;
  expect(file.text).toBe(ORDERS);
  const edited = ORDERS.replace("9am", "10am");
  expect((await ask("saveFile", { ...file, text: edited })).body.saved).toBe(true);
  expect((await ask("saveFile", { ...file, text: ORDERS.replace("9am", "11am") })).body).toMatchObject({
    saved: false,
    file: { text: edited },
  });
  expect(read(FILE)).toBe(asOnWindows(edited));
  expect(statSync(join(cwd, FILE)).mode & 0o777).toBe(0o666);
  expect(readdirSync(join(cwd, "scenarios"))).toEqual(["greeting.yaml", "orders.yaml"]);
});

test.each([
  ["bad YAML", ORDERS.replace("script:\n  - When", "script:\n\t- When"), { line: 15 }],
  ["an unknown tool", ORDERS.replace("tool_called: find_order", "tool_called: find_ordr"), { line: 10 }],
  ["a name that another file has", ORDERS.replace("opening_hours", "greeting"), { line: 13 }],
  ["a name that is used twice", ORDERS.replace("opening_hours", "order_status"), { line: 13 }],
  ["nothing", "", { line: 1 }],
])("a text with %s has its mistake on a line, and is not saved", async (_, text, place) => {
  const { cwd, read } = await deskProject();
  const { ask } = await launchUi(cwd);
  expect((await ask("checkFile", { path: FILE, text })).body.errors[0]).toMatchObject({ file: FILE, ...place });
  expect((await ask("saveFile", { ...(await ask("readFile", { path: FILE })).body, text })).status).toBe(422);
  expect(read(FILE)).toBe(ORDERS);
});

test("a mistake in a dataset hides only the scenarios that use it", async () => {
  const faq = 'scenario: faq\ndataset: faq.csv\nscript: ["{{q}}"]\nassertions: [{ transcript_contains: "{{a}}" }]\n';
  const { cwd } = await deskProject({ "scenarios/faq.yaml": faq, "scenarios/faq.csv": "q,a\nHello,help\nHi,\n" });
  const { errors, scenarios } = (await (await launchUi(cwd)).ask("suite")).body;
  expect(errors).toMatchObject([{ file: "scenarios/faq.csv", line: 3 }]);
  expect(scenarios.map(({ name }) => name)).toEqual(["greeting", "parked", "order_status", "opening_hours"]);
});

test("a chat's prose and generated ids are not ticked, and a chat that was replaced is not saved", async () => {
  const ticket = () => ({
    order: "ORD-2026-0017",
    urgent: true,
    summary: reword("It is late."),
    id: crypto.randomUUID(),
  });
  const agent = await serving(
    startHttpAgent(() => ({ reply: "Done.", tool_calls: [{ name: "open", arguments: ticket() }] })),
  );
  const cwd = makeProject({ "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": VALID });
  const ui = await launchUi(cwd);
  const { chatId } = (await ui.ask("startChat", { ...NO_SETTINGS, text: "Where is ORD-2026-0017?" })).body;
  await phaseOf(ui, "chatState").toBe("waiting");
  const { checks } = (await ui.ask("suggestChecks", { chatId })).body;
  const assertions = checks.filter(({ recommended }) => recommended).map(({ assertion }) => assertion);
  expect(assertions).toEqual([{ tool_called: { name: "open", with: { order: "ORD-2026-0017", urgent: true } } }]);
  await ui.ask("saveChat", { chatId, name: "late", assertions });
  expect((await runCli(["run", "--name", "late"], { cwd })).code).toBe(0);

  await ui.ask("clearChat", { chatId });
  await ui.ask("startChat", { ...NO_SETTINGS, text: "Something else" });
  expect((await ui.ask("saveChat", { chatId, name: "other", assertions })).body.error).toContain("That chat is gone");
});

test("a result stands for an unchanged scenario that has a judge, a dataset and the run's own time", async () => {
  const model = await serving(
    startModel((request) => (request.lastUser.startsWith("{") ? judgeAnswer(request) : reword("Yes."))),
  );
  const faq = 'scenario: faq\ndataset: faq.csv\nscript: ["{{q}} at {{now}}"]\nassertions: [{ rubric: Is polite. }]\n';
  const files = { "scenarios/faq.yaml": faq, "scenarios/faq.csv": "q\nHello\nHi\n" };
  const cwd = makeProject({ "tableread.yaml": modelConfig(model.url), ...files });
  await runCli(["run"], { cwd });
  const { ask } = await launchUi(cwd);
  const outdated = async () => (await ask("suite")).body.scenarios.map(({ latest }) => latest.outdated);
  writeFiles(cwd, { "scenarios/faq.yaml": `# A comment\n${faq}` });
  expect(await outdated()).toEqual([false, false]);
  writeFiles(cwd, { "scenarios/faq.yaml": faq.replace("polite", "brief") });
  expect(await outdated()).toEqual([true, true]);
});

test("a broken config is reported without its secrets, and the list comes back when it is mended", async () => {
  const { cwd, read } = await deskProject();
  const { ask } = await launchUi(cwd);
  const config = read("tableread.yaml");
  writeFiles(cwd, { "tableread.yaml": `${config}agnets: ${DESK_KEY}\n` });
  const { body } = await ask("suite");
  expect(body.error).toContain("agnets");
  expect(JSON.stringify(body)).not.toContain(DESK_KEY);
  writeFiles(cwd, { "tableread.yaml": config });
  const listing = (await ask("suite")).body;
  expect(listing.scenarios).toHaveLength(4);
  expect((await ask("suite", { known: listing.stamp })).body).toBeNull();
});

test("a run and a chat take turns with an agent that is started for them, and Ctrl-C stops it", async () => {
  const cwd = makeProject();
  cpSync(join(REPOSITORY, "examples/kayak-hire"), cwd, {
    recursive: true,
    filter: (path) => !path.includes(".tableread"),
  });
  const port = await freePort();
  const ui = await launchUi(cwd, [], { KAYAK_PORT: `${port}` });
  const chat = { ...NO_SETTINGS, variables: [{ name: "customer_name", text: "friend" }], text: "Hello" };
  await ui.ask("startChat", chat);
  await phaseOf(ui, "chatState").toBe("waiting");
  expect((await ui.ask("estimate")).body.endsChat).toBe(true);

  await ui.ask("startRun");
  expect((await ui.ask("startRun")).body.error).toContain("A run is in progress");
  expect((await ui.ask("startChat", chat)).body.error).toContain("A run is in progress");
  await phaseOf(ui, "runState").toBe("over");
  expect((await ui.ask("runState")).body).toMatchObject({ outcome: { tone: "passed" }, errors: [] });

  await ui.ask("startChat", chat);
  await phaseOf(ui, "chatState").toBe("waiting");
  expect((await fetch(`http://127.0.0.1:${port}/health`)).ok).toBe(true);
  ui.child.kill("SIGINT");
  await ui.finished;
  await expect(fetch(`http://127.0.0.1:${port}/health`)).rejects.toThrow();
});

test("with a Worker, runs are played there and the links lead to its pages", async () => {
  const { cwd } = await deskProject();
  const worker = await serving(startWorkerd());
  const ui = await launchUi(cwd, ["--api-url", worker.url], { TABLEREAD_API_TOKEN: worker.token });
  await ui.ask("startRun", { names: ["greeting"] });
  await phaseOf(ui, "runState").toBe("over");
  const [{ name, latest }] = (await ui.ask("suite")).body.scenarios;
  expect(latest.label).toBe("Passed");
  const { url } = (await ui.ask("result", { runId: latest.runId, name })).body;
  expect(url).toContain(worker.url);
  expect(await (await fetch(url)).text()).toContain("I can help");
  expect(await (await fetch(`${ui.origin}/history`)).text()).toContain(latest.runId);
  expect(existsSync(join(cwd, ".tableread"))).toBe(false);
});
