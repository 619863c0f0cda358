import { expect, test } from "vitest";
import { startLangGraph } from "../../../fakes/framework-servers.ts";
import { erroredWith, failedWith, PASSED, trialOf } from "../../../support/framework-trials.ts";
import { onBothHosts, serving } from "../../../support/hosts.ts";

const usage_metadata = { input_tokens: 10, output_tokens: 5 };
const ai = (id, content, ...tool_calls) => ({ id, type: "ai", content, tool_calls, usage_metadata });
const call = (id, name, args = {}) => ({ id, name, args });
const result = (id, content, status) => ({ id: `result-${id}`, type: "tool", tool_call_id: id, content, status });
/** A run that adds these messages one at a time, sending the whole state after each. */
const adds =
  (...added) =>
  (messages) =>
    added.map((_, index) => ["values", { messages: [...messages, ...added.slice(0, index + 1)] }]);
const withEvents =
  (run, ...events) =>
  (messages) => [...run(messages), ...events];

async function playAgainst(runs, scenario = {}, { agent, server, host } = {}) {
  const { url, requests } = await serving(startLangGraph(runs, server));
  const trial = await trialOf({ type: "langgraph", url: `${url}/`, ...agent }, scenario, { host });
  return { ...trial, requests, bodies: requests.flatMap(({ body }) => body ?? []) };
}

onBothHosts("a LangGraph agent", (host) => {
  test("holds a conversation in one thread, and counts each message once", async () => {
    const blocks = [
      { type: "reasoning", reasoning: "Hmm" },
      { type: "text", text: "Billing here" },
    ];
    const trial = await playAgainst(
      [
        adds(ai("1", "Looking", call("a", "find", { n: 1 })), result("a", '{"ok":true}'), ai("2", "Found")),
        adds(
          ai("3", "", call("b", "pay"), call("c", "transfer_to_billing")),
          result("b", "Declined", "error"),
          result("c", "Done"),
          ai("4", blocks),
        ),
      ],
      { fixtures: { history: [{ agent: "Welcome" }], variables: { tier: "gold" } }, script: ["One", "Two"] },
      { host, agent: { headers: { "x-api-key": "k" }, query: { v: "2" }, request: { input: { turn: "{{turn}}" } } } },
    );
    expect(trial).toMatchObject({
      ...PASSED,
      said: ["Looking", "Found", "Billing here"],
      calls: [
        { name: "find", arguments: { n: 1 }, result: { ok: true } },
        { name: "pay", error: "Declined" },
        { name: "transfer_to_billing" },
      ],
      handoffs: ["billing"],
      usage: { agent: { input_tokens: 40, output_tokens: 20 } },
      bodies: [
        { context: { tier: "gold" }, input: { turn: 1, messages: [{ content: "Welcome" }, { content: "One" }] } },
        { input: { turn: 2, messages: [{ role: "user", content: "Two" }] } },
      ],
    });
    for (const request of trial.requests)
      expect(request).toMatchObject({ headers: { "x-api-key": "k" }, query: { v: "2" } });
  });
});

test("a subgraph's calls and tokens count, and its private text does not", async () => {
  const research = { messages: [ai("r", "Notes to self", call("a", "search")), result("a", "hit")] };
  const trial = await playAgainst([(messages) => [["values|research:1", research], ...adds(ai("1", "Hi"))(messages)]]);
  expect(trial).toMatchObject({ said: ["Hi"], calls: [{ name: "search" }], usage: { agent: { input_tokens: 20 } } });
});

test("a subgraph that pauses is heard once, and its call is recorded as it was edited", async () => {
  const paused = { __interrupt__: [{ id: "i1", value: { action_requests: [{ name: "pay", args: { sum: 9 } }] } }] };
  const input = { decisions: [{ type: "edit", edited_action: { name: "pay", args: { sum: 5 } } }] };
  const trial = await playAgainst(
    [
      (messages) => [
        ["values|desk:1", { messages: [...messages, ai("1", "I will pay", call("a", "pay", { sum: 9 }))] }],
        ["updates|desk:1", paused],
        ["updates", paused],
      ],
      adds(ai("1", "I will pay", call("a", "pay", { sum: 5 })), result("a", "ok"), ai("2", "Paid")),
    ],
    { script: ["Pay", { input }] },
    { agent: { request: { input: { plan: "basic" } } } },
  );
  expect(trial).toMatchObject({
    ...PASSED,
    said: ["I will pay", "", "Paid"],
    calls: [{ turn: 2, arguments: { sum: 5 }, result: "ok" }],
    usage: { agent: { input_tokens: 20 } },
  });
  expect(trial.bodies[1].command).toEqual({ resume: { i1: input } });
  expect(trial.bodies[1]).not.toHaveProperty("input");
});

test("messages with no id are told apart by their place", async () => {
  const run = adds({ role: "assistant", content: "Again?" });
  expect(await playAgainst([run, run], { script: ["a", "b"] })).toMatchObject({ said: ["Again?", "Again?"] });
});

test("reads a structured response", async () => {
  const run = withEvents(adds(ai("1", "Hi")), ["updates", { model: { structured_response: { n: 1 } } }]);
  expect(await playAgainst([run], { assertions: [{ output: { n: 1 } }] })).toMatchObject(PASSED);
});

test("a long answer may be streamed with the metadata of each token", async () => {
  const token = ["messages", [{ id: "1", type: "AIMessageChunk", content: "a " }, { tags: ["x".repeat(1000)] }]];
  const run = (messages) => [...Array(3000).fill(token), ...adds(ai("1", "a ".repeat(3000)))(messages)];
  expect(await playAgainst([run])).toMatchObject(PASSED);
});

test("leaves out the context when the request has a configurable", async () => {
  const agent = { request: { config: { configurable: "{{variables}}" } } };
  const trial = await playAgainst([adds(ai("1", "Hi"))], { fixtures: { variables: { tier: "gold" } } }, { agent });
  expect(trial).toMatchObject({ ...PASSED, bodies: [{ config: { configurable: { tier: "gold" } } }] });
});

test.each([
  ["an error event", [["error", { error: "ValueError", message: "No such order" }]], {}, "No such order"],
  ["an end that is no success", [["end", { status: "timeout" }]], {}, '"timeout"'],
  ["no end, for a run that goes on", [], { status: "running" }, '"running"'],
  ["no end, for a run that was cancelled", [], { status: "interrupted" }, '"interrupted"'],
])("a stream with %s fails, and keeps its calls", async (_, events, server, why) => {
  const run = withEvents(adds(ai("1", "Hi", call("a", "pay")), result("a", "ok")), ...events);
  expect(await playAgainst([run], {}, { server })).toMatchObject({ ...failedWith(why), calls: [{ name: "pay" }] });
});

test.each([
  ["writes its own messages", adds({ id: "1", type: "ai", content: "Hi" }), "nothing shows"],
  [
    "keeps its model's call out of the state",
    withEvents(adds(ai("2", "Hi")), ["messages", [ai("1", "", call("a", "pay")), {}]]),
    "kept that out of `messages`",
  ],
])("a graph that %s does not prove that a tool was not called", async (_, run, why) => {
  const trial = await playAgainst([run], { assertions: [{ tool_not_called: "pay" }] });
  expect(trial).toMatchObject({ status: "errored", why: expect.stringContaining(why) });
});

test("a breakpoint is an error", async () => {
  const run = withEvents(adds(ai("1", "Hi")), ["updates", { __interrupt__: [] }]);
  expect(await playAgainst([run])).toMatchObject(erroredWith("breakpoint"));
});

test("a graph with no messages in its state is an error", async () => {
  const trial = await playAgainst([() => [["values", { answer: "Hi" }]]], {}, { server: { hasMessages: false } });
  expect(trial).toMatchObject(erroredWith("no `messages` in its state"));
});

test("a wrong name lists the graphs", async () => {
  const trial = await playAgainst([], {}, { agent: { agent: "desk" } });
  expect(trial).toMatchObject(erroredWith('no agent "desk". Set `agent` to one of: agent.'));
});
