import { describe, expect, test } from "vitest";
import { startA2aAgent } from "../../../fakes/a2a-agent.ts";
import { onBothHosts, serving } from "../../../support/hosts.ts";
import { oneTrial } from "../../../support/one-trial.ts";
import { listen, sendJson } from "../../../support/server.ts";

const PASSED = { status: "passed", why: "" };
const greets = (act) => act.say("Hi");
const linesOf = ({ requests }) => requests.map(({ line }) => line);

async function playAgainst(respond, { path = "", agent: more, scenario, host, files, ...options } = {}) {
  const agent = await serving(startA2aAgent(respond, options));
  const trial = await oneTrial({ type: "a2a", url: agent.url + path, ...more }, scenario, { host, files });
  return { ...trial, messages: agent.messages, requests: agent.requests };
}

async function reservesABook(options) {
  function respond(act, n) {
    if (n === 3) return act.say("Bye");
    if (n === 2 && options.streaming) act.resume();
    else act.begin();
    act.status("WORKING", "Searching");
    if (n === 1) {
      act.artifact("found", ["Two ", "copies"]);
      act.artifact("found", [" are in."], true);
      return act.status("INPUT_REQUIRED", "Which branch?");
    }
    act.artifact("hold", [{ data: { shelf: 4 } }]);
    act.status("COMPLETED", "Reserved.");
  }
  const script = [
    { caller: "Reserve this", attach: "list.txt" },
    { input: { branch: "East" }, expect: [{ output: { shelf: 4 } }] },
    "Thanks",
  ];
  const trial = await playAgainst(respond, {
    ...options,
    scenario: { script },
    files: { "scenarios/list.txt": "Emma" },
  });
  expect(trial).toMatchObject({ ...PASSED, said: ["Two copies are in.", "Which branch?", "Reserved.", "Bye"] });
  const [first, second, third] = trial.messages;
  expect(first.parts).toMatchObject([{ text: "Reserve this" }, { raw: btoa("Emma"), mediaType: "text/plain" }]);
  expect(second).toMatchObject({
    contextId: first.contextId,
    taskId: first.taskId,
    parts: [{ data: { branch: "East" } }],
  });
  expect(third.contextId).toBe(first.contextId);
  expect(third.taskId).not.toBe(first.taskId);
  expect(trial.requests).toHaveLength(4);
  expect(linesOf(trial)[0]).toBe("GET /.well-known/agent-card.json");
  expect(trial.requests[1].headers.accept).toBe(options.streaming ? "text/event-stream" : "application/json");
}

onBothHosts("an A2A agent", (host) => {
  test("streams a task that asks for input", () => reservesABook({ host, streaming: true }));
});

describe.each([
  ["1.0", "JSONRPC"],
  ["1.0", "HTTP+JSON"],
  ["0.3", "JSONRPC"],
  ["0.3", "HTTP+JSON"],
])("A2A %s over %s", (version, binding) => {
  test.each([true, false])("holds a conversation (streaming: %s)", (streaming) =>
    reservesABook({ version, binding, streaming }),
  );

  test("polls a task that is still working", async () => {
    async function respond(act) {
      act.begin();
      await new Promise((resolve) => setTimeout(resolve, 30));
      act.status("COMPLETED", "Done");
    }
    const trial = await playAgainst(respond, { version, binding, blocking: false, agent: { timeout_seconds: 20 } });
    expect(trial).toMatchObject({ ...PASSED, said: ["Done"] });
    expect(trial.requests.length).toBeGreaterThan(2);
  });
});

test("a task that never ends fails after a bounded number of requests", async () => {
  const trial = await playAgainst((act) => new Promise(() => act.begin()), {
    blocking: false,
    agent: { timeout_seconds: 1 },
  });
  expect(trial).toMatchObject({ status: "failed", why: expect.stringContaining("timeout_seconds") });
  expect(trial.requests.length).toBeLessThanOrEqual(10);
});

test.each([
  ["FAILED", ["No index"], { status: "failed", why: expect.stringMatching(/as failed.*No index/) }],
  ["CANCELED", [], { status: "failed", why: expect.stringContaining("as canceled") }],
  ["REJECTED", [], { status: "failed", why: expect.stringContaining("as rejected") }],
  ["REJECTED", ["I cannot do that."], { ...PASSED, said: ["I cannot do that."] }],
  [
    "AUTH_REQUIRED",
    [],
    { status: "errored", error: { source: "agent_connection" }, why: expect.stringContaining("`headers`") },
  ],
  ["COMPLETED", [], { ...PASSED, said: ["Looking"] }],
  [
    "COMPLETED",
    [{ url: "https://example.com/a", filename: "a.pdf" }],
    { transcript: [{}, { cards: [{ title: "a.pdf" }] }] },
  ],
])("a task that ends %s with %j", async (state, parts, expected) => {
  function respond(act) {
    act.begin();
    act.status("WORKING", "Looking");
    act.status(state, ...parts);
  }
  expect(await playAgainst(respond, { streaming: true })).toMatchObject(expected);
});

test.each([
  [["Your book ", "is res", "erved."], ["Your book is reserved."]],
  [
    ["Searching", "Found it."],
    ["Searching", "Found it."],
  ],
])("the progress messages %j become the answer %j", async (notes, said) => {
  function respond(act) {
    act.begin();
    for (const note of notes) act.status("WORKING", note);
    act.status("COMPLETED");
  }
  expect((await playAgainst(respond, { streaming: true })).said).toEqual(said);
});

const ids = { taskId: "t", contextId: "c" };
const ending = (state) => [
  { artifactUpdate: { ...ids, artifact: { artifactId: "a", parts: [{ text: "Found" }] } } },
  { statusUpdate: { ...ids, status: { state } } },
];

// The SDK's server closes its stream at a message, and others do not.
test.each([
  [[], { ...PASSED, said: ["One moment"] }],
  [ending("TASK_STATE_COMPLETED"), { ...PASSED, said: ["One moment", "Found"] }],
  [
    ending("TASK_STATE_FAILED"),
    { status: "failed", why: expect.stringMatching(/as failed.*so far: One moment\sFound/) },
  ],
])("a message in a task's stream ends the task only if nothing follows: %j", async (rest, expected) => {
  const events = [
    { task: { id: "t", status: { state: "TASK_STATE_SUBMITTED" } } },
    { message: { ...ids, messageId: "m", role: "ROLE_AGENT", parts: [{ text: "One moment" }] } },
    ...rest,
  ];
  const body = events.map((result) => `data: ${JSON.stringify({ jsonrpc: "2.0", id: 1, result })}\n\n`).join("");
  const { url } = await serving(
    listen(({ method }, response) =>
      method === "GET"
        ? sendJson(response, 404, {})
        : response.writeHead(200, { "content-type": "text/event-stream" }).end(body),
    ),
  );
  expect(await oneTrial({ type: "a2a", url })).toMatchObject(expected);
});

test.each([
  ["the card", { path: "/.well-known/agent-card.json" }],
  ["an endpoint that the card at the root names", { path: "/a2a", binding: "HTTP+JSON" }],
  ["an endpoint with no card", { path: "/a2a", card: false }],
])("`url` may be %s", async (_, options) => {
  expect(await playAgainst(greets, options)).toMatchObject({ ...PASSED, said: ["Hi"] });
});

test.each(["JSONRPC", "HTTP+JSON"])("sends the card's tenant over %s", async (binding) => {
  expect((await playAgainst(greets, { binding, tenant: "east" })).messages).toMatchObject([{ tenant: "east" }]);
});

test("sends nothing to another origin that the card names", async () => {
  const other = await serving(startA2aAgent(greets));
  const card = (card) => ({
    ...card,
    supportedInterfaces: [{ ...card.supportedInterfaces[0], url: `${other.url}/a2a` }],
  });
  const trial = await playAgainst(greets, { card, agent: { headers: { "x-key": "shelf-key" } } });
  expect(trial).toMatchObject({ ...PASSED, requests: [{}, { line: "POST /a2a", headers: { "x-key": "shelf-key" } }] });
  expect(other.requests).toEqual([]);
});

test("says when the card offers nothing usable, or there is none", async () => {
  const card = (card) => ({
    ...card,
    supportedInterfaces: [{ ...card.supportedInterfaces[0], protocolBinding: "GRPC" }],
  });
  expect(await playAgainst(greets, { card })).toMatchObject({
    status: "errored",
    why: expect.stringContaining("no JSONRPC or HTTP+JSON"),
  });
  expect(await playAgainst(greets, { card: false })).toMatchObject({
    status: "errored",
    why: expect.stringMatching(/No agent card.*HTTP 404/),
  });
});

test("can speak first, and gets history and context as metadata", async () => {
  const fixtures = { variables: { branch: "East" }, history: [{ caller: "Hi" }] };
  const { messages, said } = await playAgainst(greets, { scenario: { first_turn: "agent", fixtures } });
  expect(said).toEqual(["Hi", "Hi"]);
  expect(messages[0]).toMatchObject({
    parts: [{ text: "" }],
    metadata: { turn: 0, variables: { branch: "East" }, history: [{ role: "user", text: "Hi" }] },
  });
});

test("an assertion on tools does not pass for lack of evidence", async () => {
  const scenario = { assertions: [{ tool_not_called: "pay" }] };
  expect((await playAgainst(greets, { scenario })).status).toBe("errored");
  expect(await playAgainst(greets, { scenario, agent: { reports: ["tool_calls"] } })).toMatchObject(PASSED);
});

test.each([
  [{ error: { code: -32603, message: "boom" } }, "failed", "boom"],
  [{ error: { code: -32009, message: "too new" } }, "errored", "too new"],
  [{ result: { reply: "Hi" } }, "failed", "valid A2A answer"],
])("the answer %j is %s", async (body, status, cause) => {
  const { url } = await serving(listen((_, response) => sendJson(response, 200, { jsonrpc: "2.0", id: 1, ...body })));
  expect(await oneTrial({ type: "a2a", url })).toMatchObject({ status, why: expect.stringContaining(cause) });
});
