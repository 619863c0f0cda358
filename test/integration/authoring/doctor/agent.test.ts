import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { apiError, startModel } from "../../../fakes/model.ts";
import { chatSpan, exportRequest, toolSpan, traceOf } from "../../../fakes/otlp.ts";
import { examine, HELLO } from "../../../support/doctor.ts";
import { gatewayRig } from "../../../support/gateway.ts";
import { httpConfig, modelConfig, serving } from "../../../support/hosts.ts";
import { freePort } from "../../../support/server.ts";

const REFUND = `scenario: refund
fixtures: { tools: { find_order: { returns: { total: 40 } } } }
script:
  - Hi
  - caller: Where is order A1?
    expect: [{ tool_called: find_order }]
  - Refund it.
assertions: [{ rubric: The agent is polite. }]
`;
const JUDGE = { models: { judge: { model: "m", api_key: "$" + "{UNSET_KEY}" } } };
const CALL = { name: "find_order", arguments: { order: "A1" } };
const asksForOrder = ({ message }) => message.includes("A1");

async function examineAgent(answer, keys = {}, scenarios = `${HELLO}---\n${REFUND}`) {
  const agent = await serving(startHttpAgent(answer));
  const found = await examine({ "tableread.yaml": httpConfig(agent.url, keys, JUDGE), "scenarios/a.yaml": scenarios });
  return { ...found, sent: agent.requests.map(({ message }) => message) };
}

test("it plays one scenario as far as its first mocked call, needs no judge's key for that, and stores nothing", async () => {
  const { agent, tool_calls, mocks, judge, sent, cwd } = await examineAgent(async (body) => {
    if (!asksForOrder(body)) return { reply: "Hello." };
    const order = await fetch(`${body.tools_url}/find_order`, { method: "POST", body: "{}" });
    return { reply: `It came to ${(await order.json()).total}.` };
  });
  expect(sent).toEqual(["Hi", "Where is order A1?"]);
  expect(agent).toMatchObject({ status: "ok", name: "bot", answer: "It came to 40." });
  expect([tool_calls.status, mocks.message]).toEqual(["ok", "A mock answered find_order."]);
  expect(judge).toMatchObject({ status: "failed", message: expect.stringContaining("UNSET_KEY") });
  expect(existsSync(join(cwd, ".tableread"))).toBe(false);
});

test.each([
  ["has its text in another field", () => ({ answer: "Hi" }), {}, /belongs in `reply`.*`response.reply`/, /`response`/],
  [
    "has a wrong mapping",
    () => ({ answer: "Hi" }),
    { response: { reply: "$.text" } },
    /\$\.text/,
    /^Correct .*`response`/,
  ],
  ["says nothing", () => ({ reply: "" }), {}, /no answer/, /`response`/],
  ["refuses the login", () => new Response("no", { status: 401 }), {}, /401/, /`headers`/],
  ["hangs", () => new Promise(() => {}), { timeout_seconds: 0.05 }, /0\.05/, /timeout_seconds/],
])("an agent that %s fails, with the remedy", async (_, answer, keys, message, remedy) => {
  const { agent, tool_calls, mocks } = await examineAgent(answer, keys);
  expect(agent).toMatchObject({ status: "failed", file: "tableread.yaml", line: 1 });
  expect(agent.message).toMatch(message);
  expect(agent.remedy).toMatch(remedy);
  expect([tool_calls.status, mocks.status]).toEqual(["skipped", "skipped"]);
});

test("a reply mapping that finds nothing is not hidden by a tool call that is found", async () => {
  const response = { reply: "$.text", tool_calls: "$.calls[*]" };
  const { agent } = await examineAgent(() => ({ answer: "Hi", calls: [CALL] }), { response }, HELLO);
  expect(agent.status).toBe("failed");
  expect(agent.message).toContain("$.text");
});

test("an agent whose command fails shows its output, and the other agent is still checked", async () => {
  const good = await serving(startHttpAgent(() => ({ reply: "Hi" })));
  const url = `http://127.0.0.1:${await freePort()}`;
  const start = { command: `"${process.execPath}" -e "console.error('No database'); process.exit(3)"`, ready: url };
  const { all } = await examine({
    "tableread.yaml": JSON.stringify({
      agents: { a: { type: "http", url, start }, b: { type: "http", url: good.url } },
    }),
    "scenarios/a.yaml": `${HELLO}---\nscenario: other\nagent: b\nscript: [Hello]\nassertions: none`,
  });
  expect(all.filter(({ part }) => part === "agent")).toMatchObject([
    { name: "a", status: "failed", message: expect.stringContaining("No database") },
    { name: "b", status: "ok" },
  ]);
});

test("an agent that hides its tools fails both checks", async () => {
  const { agent, tool_calls, mocks } = await examineAgent(() => ({ reply: "It is on its way." }));
  expect(agent.status).toBe("ok");
  expect(tool_calls).toMatchObject({ status: "failed", remedy: expect.stringContaining("gateway: true") });
  expect(mocks).toMatchObject({ status: "failed", message: expect.stringContaining("may have run") });
});

test("hidden tools are no fault while no scenario checks them, and are one when a scenario forbids a call", async () => {
  const answer = () => ({ reply: "Hi" });
  expect((await examineAgent(answer, {}, HELLO)).tool_calls.status).toBe("skipped");
  const forbids = "scenario: safe\nscript: [Hello]\nassertions: [{ tool_not_called: refund }]";
  expect((await examineAgent(answer, {}, `${HELLO}---\n${forbids}`)).tool_calls.status).toBe("failed");
  expect((await examineAgent(answer, { reports: ["tool_calls"] }, forbids)).tool_calls.status).toBe("warning");
  expect((await examineAgent(() => ({ reply: "Hi", tool_calls: [] }), {}, forbids)).tool_calls.status).toBe("ok");
});

test("an agent that runs the real tool fails the mocks, though its calls are visible", async () => {
  const { tool_calls, mocks } = await examineAgent((body) => ({
    reply: "Here.",
    tool_calls: asksForOrder(body) ? [CALL] : [],
  }));
  expect(tool_calls.status).toBe("ok");
  expect(mocks).toMatchObject({ status: "failed", message: expect.stringContaining("The real find_order ran") });
});

test("a wrong path to the tool calls is named", async () => {
  const response = { reply: "$.text", tool_calls: "$.steps[*]" };
  const answer = (body) => ({ text: "Here.", toolCalls: asksForOrder(body) ? [CALL] : [] });
  const { agent, tool_calls, mocks } = await examineAgent(answer, { response });
  expect(agent.status).toBe("ok");
  expect(tool_calls).toMatchObject({ status: "failed", message: expect.stringContaining("$.steps") });
  expect(mocks.status).toBe("failed");
});

test("arguments that a scenario checks and the mapping does not find are named", async () => {
  const response = { reply: "$.text", tool_calls: { path: "$.steps", name: "$.tool" } };
  const answer = () => ({ text: "Here.", steps: [{ tool: "find_order", input: CALL.arguments }] });
  const scenario =
    "scenario: s\nscript: [Hi]\nassertions: [{ tool_called: { name: find_order, with: { order: A1 } } }]";
  const { tool_calls } = await examineAgent(answer, { response }, scenario);
  expect(tool_calls).toMatchObject({ status: "failed", message: expect.stringContaining("tool_calls.arguments") });
});

test("an agent that reports its calls and makes none confirms nothing", async () => {
  const { tool_calls, mocks } = await examineAgent(() => ({ reply: "Which order?", tool_calls: [] }));
  for (const finding of [tool_calls, mocks])
    expect(finding).toMatchObject({ status: "warning", file: "scenarios/a.yaml", line: 5 });
});

test("a scenario with a simulated caller lends its variables to an opening question", async () => {
  const simulated = "scenario: s\nfixtures: { variables: { plan: gold } }\npersona: { goal: Cancel }\nassertions: none";
  const agent = await serving(startHttpAgent(({ variables }) => ({ reply: `You are on ${variables.plan}.` })));
  const found = await examine({
    "tableread.yaml": httpConfig(agent.url, {}, { models: { simulator: { model: "m" } } }),
    "scenarios/a.yaml": `${simulated}\nscript: [{ improvise: 9 }]`,
  });
  expect(found.agent).toMatchObject({ status: "ok", answer: "You are on gold." });
  expect(agent.requests).toHaveLength(1);
});

test("a teardown that fails is a failure", async () => {
  const broken = await serving(startHttpAgent(() => new Response("no", { status: 404 })));
  const { agent } = await examineAgent(() => ({ reply: "Hi" }), { teardown: { url: broken.url } }, HELLO);
  expect(agent).toMatchObject({ status: "failed", remedy: expect.stringContaining("teardown") });
});

test("calls are seen in a trace, and an agent that exports none fails", async () => {
  const traces_port = await freePort();
  let exports = true;
  const agent = await serving(
    startHttpAgent(async () => {
      const spans = traceOf(agent.headers.at(-1).traceparent, [chatSpan(), toolSpan("find_order", {})]);
      if (exports) await fetch(exportRequest(`http://127.0.0.1:${traces_port}/v1/traces`, spans));
      return { reply: "Here." };
    }),
  );
  const filesOf = (traces_wait_seconds) => ({
    "tableread.yaml": httpConfig(agent.url, { traces: true, traces_port, traces_wait_seconds }),
    "scenarios/a.yaml": "scenario: s\nscript: [Hi]\nassertions: [{ tool_called: find_order }]",
  });
  expect((await examine(filesOf(120))).tool_calls.message).toBe("Saw a call to find_order in the agent's trace.");
  exports = false;
  expect((await examine(filesOf(0.05))).tool_calls).toMatchObject({
    status: "failed",
    message: expect.stringContaining("span"),
  });
});

test("a prompt agent is checked through its model, whose key stays hidden", async () => {
  const model = await serving(startModel(({ headers }) => apiError(401, `Bad key ${headers.authorization}`)));
  const files = { "tableread.yaml": modelConfig(model.url), "scenarios/a.yaml": HELLO };
  const { agent, all } = await examine(files, { env: { OPENAI_API_KEY: "sk-5d1c9b7e3f0a4268" } });
  expect(agent).toMatchObject({ status: "failed", remedy: expect.stringContaining("key") });
  expect(JSON.stringify(all)).toContain("Bad key");
  expect(JSON.stringify(all)).not.toContain("5d1c9b7e");
});

const FINDS = { script: ["call find_order A1"], assertions: [{ tool_called: "find_order" }] };

test("behind the gateway every part is confirmed by one turn, and no real tool runs", async () => {
  const { agent, filesOf } = await gatewayRig();
  const { all } = await examine(filesOf([{ script: ["Hello"] }, FINDS]));
  expect(all.filter(({ name }) => name === "bot").map(({ part, status }) => `${part} ${status}`)).toEqual([
    "agent ok",
    "gateway ok",
    "tool_calls ok",
    "mocks ok",
  ]);
  expect([agent.load.turns, agent.ran]).toEqual([1, []]);
});

test("an agent that bypasses the gateway fails it, after at most three scenarios", async () => {
  const { agent, filesOf } = await gatewayRig({ turn: async () => "From my own model." });
  const { gateway, mocks } = await examine(filesOf(["a", "b", "c", "d"].map((line) => ({ script: [line] }))));
  expect(gateway).toMatchObject({ status: "failed", remedy: expect.stringContaining("gateway_env") });
  expect([mocks.status, agent.load.turns]).toEqual(["skipped", 3]);
});

test("one fixed answer is not taken for a bypass", async () => {
  const { filesOf } = await gatewayRig({ turn: async (turn) => (turn.message === "Hi" ? "Hello." : turn.converse()) });
  expect((await examine(filesOf([{ script: ["Hi"] }, { script: ["Help"] }]))).gateway.status).toBe("ok");
});

test("a provider that refuses the agent's key fails the gateway, and the agent is asked once", async () => {
  const { agent, filesOf } = await gatewayRig({ respond: () => apiError(401, "Incorrect API key") });
  const { gateway } = await examine(filesOf([FINDS, { script: ["Hi"] }]));
  expect(gateway).toMatchObject({ status: "failed", message: expect.stringContaining("Incorrect API key") });
  expect(agent.load.turns).toBe(1);
});

test.each([
  [apiError(404, "No such model", "model_not_found"), "No such model"],
  [apiError(400, "To use function tools, use /v1/responses"), "/v1/responses"],
])("an apology does not hide that the provider answered %j", async (refusal, words) => {
  const turn = ({ converse }) => converse().catch(() => "Sorry, try again later.");
  const { filesOf } = await gatewayRig({ respond: () => refusal, turn });
  const { gateway, tool_calls, mocks } = await examine(filesOf([FINDS]));
  expect(gateway).toMatchObject({ status: "failed", message: expect.stringContaining(words) });
  expect([tool_calls.status, mocks.status]).toEqual(["skipped", "skipped"]);
});

test("a provider's outage is not put down to the key", async () => {
  const { filesOf } = await gatewayRig({ respond: () => apiError(503, "Overloaded") });
  const { gateway } = await examine(filesOf([FINDS]));
  expect(gateway).toMatchObject({ status: "failed", remedy: expect.stringContaining("try again") });
});

test("a model that does not make the expected call, or makes one that is blocked, gets a warning", async () => {
  const { filesOf } = await gatewayRig();
  expect((await examine(filesOf([{ ...FINDS, script: ["Hello"] }]))).tool_calls.status).toBe("warning");
  expect((await examine(filesOf([{ ...FINDS, fixtures: {} }]))).mocks).toMatchObject({
    status: "warning",
    remedy: expect.stringContaining("Give find_order a mock"),
  });
});

test("a prompt agent whose answer is filtered fails, and is not told to map its reply", async () => {
  const model = await serving(startModel(() => apiError(400, "Filtered", "content_filter")));
  const files = { "tableread.yaml": modelConfig(model.url), "scenarios/a.yaml": HELLO };
  const { agent } = await examine(files, { env: { OPENAI_API_KEY: "sk-5d1c9b7e3f0a4268" } });
  expect(agent).toMatchObject({ status: "failed", remedy: expect.stringContaining("filter") });
});

test("an agent that crashes on its first message shows its last output", async () => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const { agent } = await examine({
    "agent.cjs": `const server = require("http").createServer((from, to) => {
  if (from.method === "GET") return to.end();
  server.close();
  missing();
}).listen(${port}, "127.0.0.1")`,
    "tableread.yaml": httpConfig(url, { start: { command: `"${process.execPath}" agent.cjs`, ready: url } }),
    "scenarios/a.yaml": HELLO,
  });
  expect(agent).toMatchObject({ status: "failed", message: expect.stringContaining("missing is not defined") });
});

test("a mapping that finds the caller's own words is not ok", async () => {
  const answer = ({ message }) => ({ question: message, answer: "Good day." });
  const { agent } = await examineAgent(answer, { response: { reply: "$.question" } }, HELLO);
  expect(agent).toMatchObject({ status: "warning", remedy: expect.stringContaining("response.reply") });
});

test("a path to the tool calls that finds nothing is named, though no call was made", async () => {
  const forbids = "scenario: safe\nscript: [Hello]\nassertions: [{ tool_not_called: refund }]";
  const response = { reply: "$.text", tool_calls: "$.calls[*]" };
  const { tool_calls } = await examineAgent(() => ({ text: "Hi", steps: [] }), { response }, forbids);
  expect(tool_calls).toMatchObject({
    status: "failed",
    message: expect.stringContaining("{ text: string, steps: [] }"),
  });
});

test("a live mock that is down fails only the mocks", async () => {
  const live = REFUND.replace("returns: { total: 40 }", `live: { url: "http://127.0.0.1:${await freePort()}" }`);
  const answer = async ({ tools_url }) => {
    await fetch(`${tools_url}/find_order`, { method: "POST", body: "{}" });
    return { reply: "Here." };
  };
  const { tool_calls, mocks } = await examineAgent(answer, {}, live);
  expect([tool_calls.status, mocks.status]).toEqual(["skipped", "failed"]);
});

test("a refused call after one that was answered gets a warning", async () => {
  const respond = ({ lastUser }) => (lastUser === "Title it" ? apiError(404, "No such model") : "Hello.");
  const turn = async ({ converse }) => {
    const reply = await converse();
    await converse({ message: "Title it" }).catch(() => {});
    return reply;
  };
  const { filesOf } = await gatewayRig({ respond, turn, forwards: ["traceparent"] });
  const { agent, gateway } = await examine(filesOf([{ script: ["Hi"] }]));
  expect([agent.status, gateway.status]).toEqual(["ok", "warning"]);
});
