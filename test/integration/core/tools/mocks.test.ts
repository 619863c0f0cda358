import { describe, expect, test } from "vitest";
import { startModel } from "../../../fakes/model.ts";
import { modelConfig, onBothHosts, play, serving } from "../../../support/hosts.ts";
import { listen, readJson, sendJson } from "../../../support/server.ts";

const tools = ["find", "book", "stock"].map((name) => ({ name }));
const call = (name, args = {}) => ({ name, arguments: args });
const callsOf = (trial) => trial.transcript.filter((entry) => entry.role === "tool");
const answersOf = (trial) => callsOf(trial).map(({ result, error }) => (error === undefined ? result : `! ${error}`));

/** Plays a scenario whose agent makes `calls` at once, and then repeats what they returned. */
async function trialsOf(
  calls,
  mocks,
  { host = { play }, config = {}, agent = {}, files = {}, env = {}, ...keys } = {},
) {
  const model = await serving(
    startModel(({ toolResults }) =>
      toolResults.length > 0 ? toolResults.map(({ content }) => content).join("|") : { toolCalls: calls },
    ),
  );
  const fixtures = { variables: { shop: "Quay" }, tools: mocks };
  const scenario = { scenario: "a", script: ["Hi"], fixtures, assertions: [{ tool_called: calls[0].name }], ...keys };
  const project = {
    "tableread.yaml": modelConfig(model.url, { tools, ...agent }, config),
    "scenarios/a.yaml": JSON.stringify(scenario),
    ...files,
  };
  return (await host.play(project, { env })).scenarios[0].trials;
}

onBothHosts("mocks", (host) => {
  test("keep their state to one trial", async () => {
    const mocks = {
      book: { sequence: [{ error: "busy" }, { returns: "booked" }], delay_ms: 1 },
      find: { cases: [{ after: "book", returns: "taken" }, { returns: "free" }] },
    };
    const calls = ["book", "find", "book", "find", "book"].map((name) => call(name));
    const trials = await trialsOf(calls, mocks, { host, trials: 4 });
    expect(trials.map(answersOf)).toEqual(Array(4).fill(["! busy", "free", "booked", "taken", "booked"]));
  });

  test("answer from files, which are never filled", async () => {
    const records = [
      { id: 7, note: "{{shop}}" },
      { id: 8, note: "" },
    ];
    const files = { "data/stock.json": JSON.stringify(records), "scenarios/hours.txt": "Open at {{shop}}" };
    const otherwise = { error: "no {{args.id}} at {{shop}}" };
    const mocks = {
      stock: { lookup: { file: "../data/stock.json", by: ["id"], otherwise } },
      find: { returns_file: "hours.txt" },
    };
    const calls = [
      call("stock", { id: 7 }),
      call("stock", { id: "7" }),
      call("stock", { id: "{{shop}}" }),
      call("find"),
    ];
    const [trial] = await trialsOf(calls, mocks, { host, files });
    expect(answersOf(trial)).toEqual([records[0], "! no 7 at Quay", "! no {{shop}} at Quay", "Open at {{shop}}"]);
  });

  test("call a live service with the trial's id, again if throttled, and hide its key", async () => {
    const seen = [];
    const service = await serving(
      listen(async (request, response) => {
        seen.push({ ...request.headers, body: await readJson(request) });
        if (seen.length === 1) sendJson(response, 429, {}, { "retry-after": "0" });
        else sendJson(response, 200, { note: "{{shop}}", key: request.headers.authorization });
      }),
    );
    const live = { url: service.url, headers: { Authorization: `\${YARD}` } };
    const config = { mocks: { find: { yard: { live } } } };
    const mocks = { find: { sequence: [{ use: "yard" }, { returns: "later" }] } };
    const env = { YARD: "open-sesame" };
    const [trial] = await trialsOf([call("find", { id: 1 }), call("find")], mocks, { host, config, env });
    const request = { authorization: "open-sesame", "tableread-trial-id": trial.conversation_id, body: { id: 1 } };
    expect(seen).toMatchObject([request, request]);
    expect(answersOf(trial)).toEqual([{ note: "{{shop}}", key: "***" }, "later"]);
    expect(callsOf(trial)[0]).toMatchObject({ origin: "live", mock: "yard" });
    expect(trial.trace.map((step) => step.kind)).toEqual(["agent", "tool", "tool", "agent"]);
  });
});

describe("a call that nothing answers", () => {
  test.each([
    [{}, "no mock answers find", "add it under fixtures.tools"],
    [{ find: { cases: [{ when: { id: 2 }, returns: "ok" }] } }, "no case matches", "no case matches"],
    [{ find: { lookup: { file: "t.json", by: "id" } } }, "no record matches", "no record matches"],
  ])("is blocked and named: %j", async (mocks, told, reported) => {
    const more = { files: { "scenarios/t.json": '{"b":{"id":2}}' }, assertions: [{ transcript_contains: "okay" }] };
    const [trial] = await trialsOf([call("find", { id: 1 })], mocks, more);
    expect(callsOf(trial)).toMatchObject([{ origin: "blocked", error: expect.stringContaining(told) }]);
    expect(trial.error).toMatchObject({ source: "mock", message: expect.stringContaining(reported) });
  });
});

test("use: auto goes by condition, priority and weight", async () => {
  const find = {
    low: { returns: "low", weight: 100, priority: -1 },
    never: { live: { url: `\${UNSET}` }, weight: 0, priority: 9 },
    often: { returns: "often", weight: 3 },
    seldom: { returns: "seldom" },
    special: { when: { id: { $gt: 5 } }, returns: "special", priority: -5 },
  };
  const calls = [call("find", { id: 6 }), ...Array(200).fill(call("find", { id: 1 }))];
  const [trial] = await trialsOf(calls, { find: { use: "auto" } }, { config: { mocks: { find } } });
  const [first, ...drawn] = answersOf(trial);
  expect([first, new Set(drawn)]).toEqual(["special", new Set(["often", "seldom"])]);
  expect(drawn.filter((answer) => answer === "often").length).toBeGreaterThan(110);
});

test.each([
  [{ "*": { error: "down" }, book: { returns: "suite" } }, ["! down", "suite", "! down"]],
  [{ "*": { use: "spare" } }, ["spare", "own", "! no mock answers stock"]],
])("a suite overrides mocks with %j", async (overrides, answers) => {
  const config = { mocks: { find: { spare: { returns: "spare" } } }, suites: { s: { tools: overrides } } };
  const mocks = { find: { returns: "own" }, book: { returns: "own" } };
  const [trial] = await trialsOf([call("find"), call("book"), call("stock")], mocks, { config });
  expect(answersOf(trial)).toEqual(answers);
});

test("a delay is the agent's time", async () => {
  const [trial] = await trialsOf([call("find")], { find: { returns: 1, delay_ms: 150 } });
  expect(trial.turns[0].last_ms).toBeGreaterThanOrEqual(150);
});

test.each([
  ["a refusal", (response) => response.writeHead(404).end("no such boat"), undefined],
  ["a 500", (response) => response.writeHead(500).end(), "answered HTTP 500"],
  ["a 401", (response) => response.writeHead(401).end(), "answered HTTP 401"],
  ["a cut connection", (response) => response.destroy(), "did not send a complete answer"],
  ["too much", (response) => response.end("x".repeat(3_000_000)), "sent too much"],
  ["silence", () => {}, "did not answer within 0.5 s"],
])("a live call that meets %s is not sent again", async (name, respond, fault) => {
  let requests = 0;
  const service = await serving(listen((_, response) => ++requests && respond(response)));
  const live = { url: service.url, timeout_seconds: name === "silence" ? 0.5 : 30 };
  const [trial] = await trialsOf([call("find")], { find: { live } });
  expect(requests).toBe(1);
  if (fault) expect(trial.error).toMatchObject({ source: "mock", message: expect.stringContaining(fault) });
  else expect([trial.status, answersOf(trial)]).toEqual(["passed", ["! no such boat"]]);
});

test("a delay that uses up the agent's timeout fails the turn", async () => {
  const more = { agent: { timeout_seconds: 1 } };
  const [trial] = await trialsOf([call("find")], { find: { returns: 1, delay_ms: 1000 } }, more);
  expect(trial).toMatchObject({ status: "failed", ended_by: "no_answer_in_time" });
});

test.each([
  [["book", "find"], { tool_not_called: "book" }, "failed"],
  [["find", "book"], { tool_not_called: "book" }, "errored"],
  [["book", "find"], { transcript_excludes: "booked" }, "errored"],
])("with no mock for find, the calls %j under %j are %s", async (names, assertion, status) => {
  const calls = names.map((name) => call(name));
  const [trial] = await trialsOf(calls, { book: { returns: "booked" } }, { assertions: [assertion] });
  expect(trial.status).toBe(status);
});

test("a table is searched in any Unicode form, and its long ids keep their digits", async () => {
  const files = { "scenarios/t.json": '[{ "name": "Jos\u00e9", "id": 12345678901234567890, "at": 1700000000000000 }]' };
  const mocks = { find: { lookup: { file: "t.json", by: ["name"] } } };
  const [trial] = await trialsOf([call("find", { name: "Jose\u0301" })], mocks, { files });
  expect(answersOf(trial)).toEqual([{ name: "Jos\u00e9", id: "12345678901234567890", at: 1700000000000000 }]);
});
