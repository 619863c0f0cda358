import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { startModel } from "../../fakes/model.ts";
import { runCli } from "../../support/cli.ts";
import { httpConfig, modelConfig, serving } from "../../support/hosts.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { reword } from "../../support/reword.ts";
import { freePort } from "../../support/server.ts";
import { deskProject, launchUi, ORDERS } from "../../support/workbench.ts";
import { startWorkerd } from "../../support/workerd.ts";

const OTHER_FILES = "it was played with other files or settings";
const SOURCE = { "src/desk.js": "1", "src/rules.json": "1", ".gitignore": "build/\n.env\n" };

async function repository() {
  const project = await deskProject(SOURCE);
  execFileSync("git", ["init", "-q"], { cwd: project.cwd });
  return project;
}

/** What the list says of each scenario's agent. Like the page, it asks only for what is new. */
function changesIn(ui) {
  let listing = null;
  return async () => {
    listing = (await ui.ask("suite", { known: listing?.stamp })).body ?? listing;
    return listing.scenarios.filter(({ skipped }) => !skipped).map(({ latest }) => latest.agentChange);
  };
}

/** As the page does, which has no Run button until it has the list. */
async function runAll(ui) {
  await ui.ask("suite");
  await ui.ask("startRun");
  await expect.poll(async () => (await ui.ask("runState")).body.phase).toBe("over");
}

const forAll = (change) => [change, change, change];

test("a pass is out of date after any change to the agent's files, and after no other", async () => {
  const { cwd, read } = await repository();
  const ui = await launchUi(cwd);
  const changes = changesIn(ui);
  await runAll(ui);
  expect(await changes()).toEqual(forAll(undefined));
  writeFiles(cwd, { "build/desk.js": "", "server.log": "", "scenarios/orders.yaml": `# Note\n${ORDERS}` });
  expect(await changes()).toEqual(forAll(undefined));

  for (const [path, text] of [
    ["src/desk.js", "2"],
    ["src/new.md", ""],
    ["src/rules.json", undefined],
    [".env", `${read(".env")}MODEL=other\n`],
    ["tableread.yaml", read("tableread.yaml").replace("Finds an order", "Finds one order")],
  ]) {
    if (text === undefined) rmSync(join(cwd, path));
    else writeFiles(cwd, { [path]: text });
    expect(await changes()).toEqual(forAll(`${path} has changed since`));
    await runAll(ui);
    expect([path, await changes()]).toEqual([path, forAll(undefined)]);
  }
});

test("a save during a run counts, and a failure stays a failure", async () => {
  const { cwd, desk, agent } = await repository();
  const ui = await launchUi(cwd);
  const release = desk.hold();
  const ran = runAll(ui);
  await expect.poll(() => agent.requests.length).toBe(3);
  writeFiles(cwd, { "src/rules.json": "2" });
  release();
  await ran;
  expect(await changesIn(ui)()).toEqual(forAll("src/rules.json has changed since"));

  desk.broken = true;
  await runAll(ui);
  writeFiles(cwd, { "src/desk.js": "2" });
  const { latest } = (await ui.ask("suite")).body.scenarios.find(({ name }) => name === "order_status");
  expect([latest.failed, latest.agentChange]).toEqual([true, undefined]);
});

test.each([
  [undefined, (cwd) => writeFiles(cwd, { "scenarios/orders.yaml": ORDERS })],
  ["src/desk.js has changed since", (cwd) => writeFiles(cwd, { "src/desk.js": "2" })],
  ["src/ has gained or lost a file since", (cwd) => rmSync(join(cwd, "src/rules.json"))],
])("a change between a run in the terminal and the launch is given as %j", async (expected, change) => {
  const { cwd } = await repository();
  await runCli(["run"], { cwd });
  change(cwd);
  expect(await changesIn(await launchUi(cwd))()).toEqual(forAll(expected));
});

test("a save counts if it came while a terminal's run was still starting the agent", async () => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const cwd = makeProject({
    // It answers by the rules that it read first, which are saved again before it is ready.
    "agent.mjs": `import { readFileSync, writeFileSync } from "node:fs"; import { createServer } from "node:http";
      const reply = readFileSync("rules.md", "utf8");
      writeFileSync("rules.md", "No.");
      createServer((_, response) => response.setHeader("content-type", "application/json").end(JSON.stringify({ reply })))
        .listen(${port}, "127.0.0.1");`,
    "rules.md": "Yes.",
    "tableread.yaml": httpConfig(url, { start: { command: `"${process.execPath}" agent.mjs`, ready: url } }),
    "scenarios/a.yaml": "scenario: a\nscript: [Hi]\nassertions: [{ transcript_contains: Yes }]\n",
  });
  expect(await runCli(["run"], { cwd })).toMatchObject({ code: 0 });
  expect(await changesIn(await launchUi(cwd))()).toEqual(["rules.md has changed since"]);
});

test("a prompt agent changes with its prompt, even one that git ignores, and not with other files", async () => {
  const model = await serving(startModel(() => reword("Yes.")));
  const cwd = makeProject({
    "tableread.yaml": modelConfig(model.url, { prompt: undefined, prompt_file: "build/prompt.md" }),
    "scenarios/a.yaml": "scenario: a\nscript: [Hi]\nassertions: [{ transcript_contains: Yes }]\n",
    "build/prompt.md": "Be brief.",
    ...SOURCE,
  });
  execFileSync("git", ["init", "-q"], { cwd });
  await runCli(["run"], { cwd });
  const changes = changesIn(await launchUi(cwd));
  expect(await changes()).toEqual([undefined]);
  writeFiles(cwd, { "src/desk.js": "2" });
  expect(await changes()).toEqual([undefined]);
  writeFiles(cwd, { "build/prompt.md": "Be kind." });
  expect(await changesIn(await launchUi(cwd))()).toEqual(["build/prompt.md has changed since"]);
});

test("a terminal's run of one agent among several counts, unless it had other variables", async () => {
  const agent = await serving(startHttpAgent(() => ({ reply: reword("Yes.") })));
  const bot = { type: "http", url: agent.url, headers: { style: `\${STYLE:-plain}` } };
  const scenario = (name) =>
    `scenario: ${name}\nagent: ${name}\nscript: [Hi]\nassertions: [{ transcript_contains: Yes }]\n`;
  const cwd = makeProject({
    "tableread.yaml": JSON.stringify({ agents: { a: bot, b: bot } }),
    "scenarios/a.yaml": scenario("a"),
    "scenarios/b.yaml": scenario("b"),
  });
  await runCli(["run", "--name", "a"], { cwd });
  await runCli(["run", "--name", "b"], { cwd, env: { STYLE: "terse" } });
  expect(await changesIn(await launchUi(cwd))()).toEqual([undefined, OTHER_FILES]);
});

test("on a Worker, another checkout's pass does not stand for this one", async () => {
  const worker = await serving(startWorkerd());
  const { cwd } = await repository();
  const [flags, env] = [["--api-url", worker.url], { TABLEREAD_API_TOKEN: worker.token }];
  await runCli(["run", ...flags, "--revision", "another-tree"], { cwd, env });
  const changes = changesIn(await launchUi(cwd, flags, env));
  expect(await changes()).toEqual(forAll(OTHER_FILES));
  await runCli(["run", ...flags], { cwd, env });
  expect(await changes()).toEqual(forAll(undefined));
});
