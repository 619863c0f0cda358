import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { startA2aAgent } from "../../fakes/a2a-agent.ts";
import { says, startAgUiAgent } from "../../fakes/ag-ui-agent.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { judgeAnswer, startModel } from "../../fakes/model.ts";
import { copyExample } from "../../support/example.ts";
import { commit } from "../../support/git.ts";
import { httpConfig, manyScenarios, serving } from "../../support/hosts.ts";
import { REPOSITORY } from "../../support/project.ts";
import { freePort, listen, readJson, sendJson } from "../../support/server.ts";
import { startWorkerd } from "../../support/workerd.ts";
import { Reader } from "./reader.ts";

const OPENING = "A whole example";
const AGENT_URL = "http://127.0.0.1:3000";

async function readerOf(guide, { replace, ...options } = {}) {
  return new Reader(`docs/guides/${guide}.md`, { ...options, replace: replace ?? { 3000: await freePort() } });
}

/** For the guides that are read in examples/kayak-hire. */
async function kayakReaderOf(guide, moreEnv = {}) {
  const { cwd, env } = await copyExample();
  return readerOf(guide, { cwd, env: { ...env, ...moreEnv } });
}

async function modelEnv(respond) {
  return { OPENAI_BASE_URL: (await serving(startModel(respond))).url };
}

test("test your agent as it is", async () => {
  const model = await serving(
    startModel(({ lastUser, messages, toolResults }) => {
      if (lastUser.includes("refund") && toolResults.length === 0)
        return { toolCalls: [{ name: "issue_refund", arguments: { order: lastUser.match(/[A-Z]\d+/)[0] } }] };
      return `I have ${messages.findLast(({ role }) => role === "tool")?.content}`;
    }),
  );
  const env = { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "not-a-real-key" };
  const reader = await readerOf("test-your-agent-as-it-is", { env });
  symlinkSync(join(REPOSITORY, "node_modules"), join(reader.cwd, "node_modules"));
  await reader.follow(OPENING);
  expect(existsSync(join(reader.cwd, "refunds.log"))).toBe(false);
  expect(await reader.run('tableread chat --message "Please refund B42"')).toMatch(/issue_refund.*\[blocked\]/);
  expect(existsSync(join(reader.cwd, "refunds.log"))).toBe(false);
});

test("use your own code", async () => {
  const reader = await readerOf("use-your-own-code");
  await reader.follow(OPENING, 1);
  await reader.follow("Fix the agent");
  await reader.follow("A fake backend that remembers");
});

describe("connect an agent", () => {
  async function chatAfter(heading, replace, env = {}) {
    const reader = await readerOf("connect-an-agent", { replace, env });
    await reader.follow(heading);
    return (flags = "") => reader.run(`tableread chat --message Hello ${flags}`);
  }

  test("the agent answers, and passes the scenario that init writes", async () => {
    const reader = await readerOf("connect-an-agent");
    await reader.follow(OPENING);
    await reader.follow("Let `init` write the files");
    await reader.follow("Check the set-up", 1);
    expect(await reader.run("tableread run")).toContain("1 passed");
  });

  test("an API with its own JSON", async () => {
    const { url } = await serving(
      listen(async (request, response) => {
        const { question } = await readJson(request);
        sendJson(response, 200, {
          data: { text: `${question} to you`, steps: [{ tool: "wave", input: { hands: 2 } }] },
        });
      }),
    );
    const chat = await chatAfter("An API that you cannot change", { [AGENT_URL]: url });
    expect(await chat()).toMatch(/wave\({"hands":2}\).*Hello to you/s);
  });

  test("a thread that is opened and closed", async () => {
    const requests = [];
    const { url } = await serving(
      listen((request, response) => {
        requests.push(`${request.method} ${request.url} ${request.headers.authorization}`);
        sendJson(response, 200, { id: "t1", reply: "Hi" });
      }),
    );
    const chat = await chatAfter("Logins and sessions", { [AGENT_URL]: url }, { AGENT_TOKEN: "not-a-real-token" });
    await chat();
    const routes = ["POST /threads", "POST /threads/t1/messages", "DELETE /threads/t1"];
    expect(requests).toEqual(routes.map((route) => `${route} Bearer not-a-real-token`));
  });

  test("a prompt", async () => {
    const chat = await chatAfter("A prompt", {}, await modelEnv(({ system }) => `I was told: ${system}`));
    expect(await chat()).toContain("I was told: You work at the refund desk");
  });

  test("AG-UI and A2A", async () => {
    const agUi = await serving(startAgUiAgent(() => says("From the desk")));
    const a2a = await serving(startA2aAgent(({ say }) => say("From the catalogue")));
    const chat = await chatAfter("AG-UI and A2A", { [AGENT_URL]: agUi.url, "http://127.0.0.1:9000": a2a.url });
    expect(await chat()).toContain("From the desk");
    expect(await chat("--agent catalogue")).toContain("From the catalogue");
  });
});

test("write scenarios", async () => {
  function callerAndJudge(request) {
    if (request.role === "judge") return judgeAnswer(request);
    const done = JSON.stringify(request.messages).includes("Shall I book");
    return JSON.stringify({ message: done ? "Yes, please." : "Two kayaks for Saturday, under Okafor.", done });
  }
  const reader = await kayakReaderOf("write-scenarios", await modelEnv(callerAndJudge));
  await reader.follow(OPENING);
  await reader.follow("Set the scene");
  await reader.follow("Let a model play the caller");
  await reader.follow("Let a model judge the answers");
  await reader.follow("Try several variations");
  // The example's own six scenarios, four from the page, and the four of its matrix.
  expect(await reader.run("tableread run")).toContain("14 passed");
});

test("mock tools", async () => {
  function refundDesk({ lastUser, toolResults: [result] }) {
    const call = (name) => ({ toolCalls: [{ name, arguments: { order: lastUser.match(/[A-Z]\d+/)[0] } }] });
    if (!result) return call("find_order");
    if (result.content.includes("Try again")) return call(result.name);
    const { age_in_days, reference } = JSON.parse(result.content);
    if (reference) return `Refunded, as ${reference}.`;
    return age_in_days > 30 ? "That order is too old." : call("issue_refund");
  }
  const reader = await readerOf("mock-tools", { env: await modelEnv(refundDesk) });
  await reader.follow(OPENING);
  await reader.follow("Make a tool fail");
  await reader.follow("Answer by the arguments");
  expect(await reader.run("tableread run")).toContain("3 passed");
  await reader.follow("An agent that runs its own tools");
});

test("test a phone agent", async () => {
  const reader = await readerOf("test-a-phone-agent");
  symlinkSync(join(REPOSITORY, "node_modules"), join(reader.cwd, "node_modules"));
  await reader.follow(OPENING);
  await reader.follow("Do what real callers do");
  expect(await reader.run("tableread run scenarios/interrupt.yaml")).toContain("1 passed");
});

test("run in CI", async () => {
  const reader = await kayakReaderOf("run-in-ci");
  const example = (name) => parse(readFileSync(join(REPOSITORY, "examples/workflows", name), "utf8"));
  const shownUnder = (heading) => parse(reader.blocks(heading)[0].code);
  expect(shownUnder(OPENING)).toEqual(example("pull-request.yml"));
  const nightlyStep = example("nightly.yml").jobs.scenarios.steps.find(({ id }) => id === "tableread");
  expect([nightlyStep]).toMatchObject(shownUnder("Run every night"));

  commit(reader.cwd, { ".gitignore": ".tableread/\n" });
  await reader.follow("Other CI systems");
  expect(existsSync(join(reader.cwd, "reports/tableread.xml"))).toBe(true);
  await reader.follow("Deploy only what passed");
});

test("deal with flakiness", async () => {
  const reader = await readerOf("deal-with-flakiness");
  await reader.follow(OPENING);
  await reader.follow("Find out why it fails");
  await reader.follow("Make a scenario stricter", 1);
  await reader.follow("Measure a change");
});

test("debug a failure", async () => {
  const reader = await kayakReaderOf("debug-a-failure");
  await reader.follow(OPENING, 1);
  await reader.follow("See the whole conversation");
  await reader.follow("Try the agent by hand");
  await reader.follow("When the assertion is wrong", 1);
});

test("self-host", async () => {
  const worker = await serving(startWorkerd());
  const env = { TABLEREAD_API_URL: worker.url, TABLEREAD_API_TOKEN: worker.token };
  const reader = await readerOf("self-host", { env });
  const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
  const files = { "tableread.yaml": httpConfig(agent.url, {}, { gate: { top_up_trials: 0 } }) };
  commit(reader.cwd, { ...files, "scenarios/a.yaml": manyScenarios(1) });
  expect(await reader.run("tableread run")).toContain(`${worker.url}/`);
  await reader.follow("Start a run from a program");
  expect(JSON.parse(reader.output)).toMatchObject({ verdict: "passed", passed: 1 });
});

test("grow a suite", async () => {
  const draft = "scenario: quotes_a_price\nscript: [How much is it?]\nassertions: [{ transcript_contains: $35 }]";
  const reader = await kayakReaderOf("grow-a-suite", await modelEnv(() => JSON.stringify({ scenarios: [draft] })));
  await reader.follow(OPENING);
  expect(reader.output).toContain("2 passed");
  await reader.follow("Keep a failure", 1);
  await reader.follow("Import a production conversation");
  await reader.follow("Have a model draft scenarios");
  expect(reader.output).toContain("scenario: quotes_a_price");
  await reader.follow("Find scenarios that test nothing", 1);
});
