import { expect, test } from "vitest";
import { LIMITS } from "../../../../core/util/limits.ts";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { httpConfig, manyScenarios, onBothHosts, play, serving } from "../../../support/hosts.ts";
import { listen, readJson, sendJson } from "../../../support/server.ts";

const SSE = { "content-type": "text/event-stream" };
const event = (data, name = "") =>
  `${name && `event: ${name}\n`}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;
const stream = (...events) => new Response(events.join(""), { headers: SSE });
const said = (trial) => trial.transcript.filter(({ role }) => role === "agent").map(({ text }) => text);
const messageOf = (trial) => trial.error?.message ?? trial.checks[0].message;

async function trialOf(url, keys, scenario = {}, run = play) {
  const whole = { scenario: "a", script: ["hi"], assertions: [{ transcript_excludes: "sorry" }], ...scenario };
  const result = await run({ "tableread.yaml": httpConfig(url, keys), "scenarios/a.yaml": JSON.stringify(whole) });
  return result.scenarios[0].trials[0];
}

async function trialWith(answers, keys = {}, scenario = {}) {
  const agent = await serving(startHttpAgent(() => answers.shift()));
  return trialOf(agent.url, keys, { script: answers.map(() => "hi"), ...scenario });
}

test("a request template is filled only once, and the response is read by JSONPath", async () => {
  const text = 'a "quote", a \\ and\n{{turn}}';
  const data = {
    thread: "{{message}}",
    bubbles: [{ text: "One" }, { text: "Two" }],
    choices: [{ title: "Yes" }],
    cards: [{ title: "Tandem" }],
    docs: ["faq.md"],
    steps: [{ tool: "find", input: { day: 2 }, out: "free" }],
  };
  const agent = await serving(startHttpAgent(() => ({ data, usage: "not ours" })));
  const request = { q: "{{message}}", n: "{{turn}}", who: "{{tier}}/{{variables.tier}}", thread: "{{session}}" };
  const response = {
    reply: "$.data.bubbles[*].text",
    buttons: "$.data.choices[*].title",
    cards: "$.data.cards",
    sources: "$.data.docs",
    tool_calls: { path: "$.data.steps", name: "$.tool", arguments: "$.input", result: "$.out" },
    session: "$.data.thread",
  };
  const scenario = { script: [text, "more"], fixtures: { variables: { tier: "gold" } } };
  const trial = await trialOf(agent.url, { request, response }, scenario);
  expect(agent.requests).toEqual([
    { q: text, n: 1, who: "gold/gold", thread: null },
    { q: "more", n: 2, who: "gold/gold", thread: "{{message}}" },
  ]);
  expect(trial.transcript.slice(1, 4)).toMatchObject([
    { name: "find", arguments: { day: 2 }, result: "free" },
    { text: "One" },
    { text: "Two", buttons: [{ label: "Yes" }], cards: [{ title: "Tandem" }], sources: ["faq.md"] },
  ]);
});

test.each([
  ["reply", { reply: "$.txt", tool_calls: "$.calls" }],
  ["session", { reply: "$.text", session: "$.id" }],
  ["tool_calls.name", { reply: "$.text", tool_calls: { path: "$.calls", name: "$.tool" } }],
])("a %s path that matches nothing is an error with the body's shape", async (name, response) => {
  const trial = await trialWith([{ text: "Hi", id: null, calls: [{ name: "find" }] }], { response });
  expect(trial.status).toBe("errored");
  expect(trial.error.message).toContain(`\`response.${name}\``);
  expect(trial.error.message).toContain("{ text: string, id: null, calls: [{ name: string }] }");
});

test("a reply may be absent once its path has matched, or if it is optional", async () => {
  const response = { reply: "$.text", end: "$.bye" };
  expect(await trialWith([{ text: "Hi" }, { bye: true }], { response })).toMatchObject({ status: "passed" });
  expect(await trialWith([{ text: "Hi" }, { other: 1 }], { response })).toMatchObject({ status: "errored" });
  const optional = { ...response, reply: { path: "$.text", optional: true } };
  expect(await trialWith([{ bye: true }], { response: optional })).toMatchObject({ status: "passed" });
});

test("a missing list of tool calls proves nothing, but an empty one proves that there were none", async () => {
  const keys = { response: { reply: "$.text", tool_calls: "$.steps[*].call" } };
  const scenario = { assertions: [{ tool_not_called: "refund" }] };
  expect(await trialWith([{ text: "Hi", stages: [] }], keys, scenario)).toMatchObject({
    status: "errored",
    notes: [expect.stringMatching(/response.tool_calls.*stages: \[\]/)],
  });
  const trial = await trialWith([{ text: "Hi", steps: [] }, { text: "Bye" }], keys, scenario);
  expect(trial).toMatchObject({ status: "passed", notes: [] });
});

const NO_REFUND = { assertions: [{ tool_not_called: "refund" }] };
const steps = (...steps) => ({ text: "Hi", steps });

test.each([
  ["$.steps[*].tool_name", [steps(), steps({ tool: "refund" })], "errored"],
  ["$.steps[*].tool_name", [steps({ tool: "refund" }), steps()], "errored"],
  ["$.steps[*].tool", [steps({ thought: "hm" }), steps({ tool: "find" })], "passed"],
  ["$.steps[*].calls[*]", [steps({ calls: [] })], "passed"],
  ["$.steps[?@.type=='tool']", [steps({ type: "thought" })], "passed"],
  ["$.steps[?@.kind=='tool']", [steps({ type: "tool", name: "refund" })], "errored"],
  ["$.steps[?@.type=='tool'].nam", [steps({ type: "tool", name: "refund" })], "errored"],
  ["$.steps[?@.type=='tol']", [steps({ type: "tool", name: "refund" })], "errored"],
  ["$.steps[?@.type=='Tool']", [steps({ type: "tool", name: "refund" })], "errored"],
  ["$.steps[?@.type=='tool']", [steps({ type: "proposal", name: "refund", args: {} })], "passed"],
])("tool_not_called on %s of %j is %s", async (tool_calls, answers, status) => {
  expect((await trialWith(answers, { response: { reply: "$.text", tool_calls } }, NO_REFUND)).status).toBe(status);
});

test("a path that never matched is noted on a trial that passes", async () => {
  const keys = { reports: ["tool_calls"], response: { reply: "$.text", tool_calls: "$.step[*]" } };
  expect(await trialWith([steps({ name: "find" })], keys, NO_REFUND)).toMatchObject({
    status: "passed",
    notes: [expect.stringContaining("`response.tool_calls` ($.step[*])")],
  });
});

test.each([
  ["$.step[*]", steps({ name: "refund" }), "errored"],
  ["$.calls[*]", { text: "Hi", calls: [], pending: { name: "refund", arguments: {} } }, "passed"],
  ["$.calls[*]", { text: "Hi", input: "refund" }, "passed"],
  ["$.step[*]", steps({ function: { name: "refund", arguments: "{}" } }), "errored"],
  [{ path: "$.steps[*]", when: { kind: "cal" } }, { ...steps(), kind: "call", name: "refund" }, "errored"],
  ["$.step[*]", steps({ name: "find", args: {} }), "passed"],
  ["$.calls[*]", { text: "Hi", tools: [{ name: "refund", parameters: {} }] }, "passed"],
])("under `reports`, tool_not_called on %j of %j is %s", async (tool_calls, answer, status) => {
  const keys = { reports: ["tool_calls"], response: { reply: "$.text", tool_calls } };
  const trial = await trialWith([answer], keys, NO_REFUND);
  expect(trial.status).toBe(status);
  if (status === "errored")
    expect(trial.error.message).toMatch(/names refund.*`response\.tool_calls`.* where the answer has/);
});

const FILTER = "$.steps[?@.type=='tool']";
const REPORTS = ["tool_calls"];

test.each([
  [FILTER, undefined, steps({ type: "function_call", name: "refund" }), "errored"],
  [FILTER, undefined, steps({ type: "op", toolName: "refund" }), "errored"],
  [FILTER, undefined, steps({ type: "op", name: "refund", denied: false }), "errored"],
  [FILTER, undefined, { ...steps(), trace: [{ function: { name: "refund", arguments: "{}" } }] }, "errored"],
  ["$.calls[*]", REPORTS, { text: "Hi", invocations: [{ name: "refund" }] }, "errored"],
  ["$.calls[*]", REPORTS, { text: "Hi", tools_used: ["refund"] }, "errored"],
  [{ event: "call" }, REPORTS, stream(event({ text: "Hi" }), event({ name: "refund" }, "tool_use")), "errored"],
  [FILTER, REPORTS, steps({ type: "dry_run", name: "refund" }), "passed"],
  [FILTER, undefined, steps({ type: "function_call", name: "find" }), "passed"],
  [FILTER, undefined, steps({ type: "call", name: "refund", status: "denied" }), "passed"],
  [FILTER, undefined, { ...steps(), intent: { name: "refund", confidence: 1 } }, "passed"],
  [FILTER, undefined, { ...steps(), available_tool_names: ["refund"] }, "passed"],
  [
    "$.steps[*]",
    undefined,
    { ...steps(), tools: [{ function: { name: "refund", description: "Pays back." } }] },
    "passed",
  ],
])(
  "a path that is wrong, not misspelt: %j with reports %j on %j is %s",
  async (tool_calls, reports, answer, status) => {
    const trial = await trialWith([answer], { reports, response: { reply: "$.text", tool_calls } }, NO_REFUND);
    expect(trial.status).toBe(status);
    if (status === "errored") expect(trial.error.message).toMatch(/names refund.*what looks like a call in/);
  },
);

test.each([
  ["$.step[*]", "errored"],
  [FILTER, "passed"],
])("with the path %s, a call that reached its mock is %s", async (tool_calls, status) => {
  const agent = await serving(
    startHttpAgent(async ({ tools_url }) => {
      await fetch(`${tools_url}/refund`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: "{}",
      });
      return steps({ type: "function_call", name: "refund" });
    }),
  );
  const scenario = { fixtures: { tools: { refund: { returns: "done" } } }, assertions: [{ tool_called: "refund" }] };
  expect((await trialOf(agent.url, { response: { reply: "$.text", tool_calls } }, scenario)).status).toBe(status);
});

const byArgs = { response: { reply: "$.text", tool_calls: { path: "$.steps", name: "$.tool", arguments: "$.args" } } };
const large = (name) => ({ tool_not_called: { name, with: { amount: { $gt: 100 } } } });

test.each([
  [byArgs, steps({ tool: "refund", input: { amount: 900 } }), large("refund"), "errored"],
  [byArgs, steps({ tool: "refund", input: '{"amount":900}' }), large("*"), "errored"],
  [{}, { tool_calls: [{ name: "refund", args: { amount: 900 } }] }, large("refund"), "errored"],
  [byArgs, steps({ tool: "refund", result: { ok: true } }), large("refund"), "passed"],
  [byArgs, steps({ tool: "hours", timing: { ms: 3 } }), { tool_called: "hours" }, "passed"],
  [byArgs, steps({ tool: "find", args: {} }, { tool: "refund", timing: { ms: 3 } }), large("refund"), "passed"],
])("arguments that are not found matter only to a check on them: %j %j", async (keys, answer, assertion, status) => {
  const trial = await trialWith([answer], keys, { assertions: [assertion] });
  expect(trial.status).toBe(status);
  if (status === "errored") expect(trial.error.message).toMatch(/`response.tool_calls.arguments`.*amount: number/);
});

test("a mapping that names only an event finds nothing in a JSON body", async () => {
  const marks = { handoff: { event: "handoff" }, end: { event: "bye" }, tool_calls: { event: "call" } };
  const keys = { response: { reply: { event: "token", path: "$.text" }, ...marks } };
  const trial = await trialWith([{ text: "No", name: "Ada" }, stream(event({}, "handoff"), event({}, "bye"))], keys);
  expect(trial.transcript.filter(({ role }) => role !== "caller")).toEqual([
    { role: "agent", turn: 1, text: "No" },
    { role: "state", turn: 2, handoff: true, end: true },
  ]);
});

test.each([
  [{ reply: "$.message" }, "`response.reply` ($.message)"],
  [{ reply: "$.message.content", buttons: "$.message" }, "`response.buttons` ($.message)"],
])("the mapping %j, which finds the wrong kind of value, is an error", async (response, setting) => {
  const { error } = await trialWith([{ message: { content: "Hi" } }], { response });
  expect(error.message).toContain(setting);
  expect(error.message).toContain("The body's shape: { message: { content: string } }");
});

test.each([
  ["$.items[*].sku", [{ sku: 1 }, { sku: 2 }], [1, 2]],
  ["$.items[*].sku", [{ sku: 1 }], [1]],
  ["$.items[?@.sku==2]", [{ sku: 1 }, { sku: 2 }], { sku: 2 }],
])("the output %s of %j is %j", async (output, items, wanted) => {
  const trial = await trialWith([{ items }], { response: { output } });
  expect(trial.transcript.at(-1).output).toEqual(wanted);
});

test("a null output is an answer only to a check that asks for it", async () => {
  const empty = { reply: "", output: null };
  expect(await trialWith([empty])).toMatchObject({ status: "failed", ended_by: "no_answer" });
  expect(await trialWith([empty], {}, { assertions: [{ output: null }] })).toMatchObject({ status: "passed" });
});

test.each([
  [{ error: { message: "crashed" }, request_id: "r" }, "failed"],
  [{ event: "error", message: "crashed" }, "failed"],
  [{ type: "step", error: "retried" }, "passed"],
  [{ fn: "find", error: "down" }, "passed"],
  [{ delta: "", error: null }, "passed"],
])("a stream with the event %j is %s", async (data, status) => {
  const response = { reply: "$.delta", tool_calls: { when: { fn: "find" }, name: "$.fn" } };
  const trial = await trialWith([stream(event({ delta: "Sure" }), event(data), event("[DONE]"))], { response });
  expect(trial.status).toBe(status);
});

test("[DONE] does not count as `done`, and tool calls before the failure are kept", async () => {
  const response = { reply: "$.delta", tool_calls: { event: "call" }, done: "finished" };
  const begun = [event({ name: "refund" }, "call"), event({ delta: "Sure" })];
  const trial = await trialWith([stream(...begun, event("[DONE]"))], { response });
  expect(messageOf(trial)).toMatch(/cut its answer short.*so far: Sure/);
  expect(trial.transcript.at(-1)).toMatchObject({ name: "refund" });
  expect((await trialWith([stream(...begun, event("[DONE]", "finished"))], { response })).status).toBe("passed");
});

test("tokens that look like JSON stay text, unless the whole stream is JSON", async () => {
  const streams = [
    ['"no"', " and ", "[]", " {}"],
    ['"Two "', '"kayaks"'],
  ].map((tokens) => stream(...tokens.map((token) => event(token))));
  expect(said(await trialWith(streams))).toEqual(['"no" and [] {}', "Two kayaks"]);
});

test("fragments of parallel tool calls are joined by their index", async () => {
  const fragments = [
    { index: 0, id: "a", function: { name: "find", arguments: "" } },
    { index: 1, id: "b", function: { name: "book", arguments: "" } },
    { index: 0, id: "", function: { arguments: '{"day":1}' } },
    { index: 1, function: { arguments: '{"boat":2}' } },
  ];
  const trial = await trialWith([stream(...fragments.map((call) => event({ tool_calls: [call] })))]);
  expect(trial.transcript.slice(1).map((call) => call.arguments)).toEqual([{ day: 1 }, { boat: 2 }]);
});

test("plain text and unmapped streams need no settings", async () => {
  const answers = [
    new Response("42"),
    stream(event("It is "), event("1.50"), event("[DONE]")),
    stream(event({ reply: "By" }), 'data: {"reply":"e"}'),
  ];
  expect(said(await trialWith(answers))).toEqual(["42", "It is 1.50", "Bye"]);
});

test("a chat completion stream is read, with arguments in fragments", async () => {
  const delta = (delta) => event({ choices: [{ delta }] });
  const call = (fields, id) => delta({ content: null, tool_calls: [{ id, function: fields }] });
  const answer = stream(
    call({ name: "find", arguments: "" }, "c1"),
    call({ arguments: '{"day"' }),
    call({ arguments: ":2}" }),
    delta({ content: "Found" }),
    event("[DONE]"),
  );
  const response = { reply: "$.choices[0].delta.content", tool_calls: "$.choices[0].delta.tool_calls", done: "[DONE]" };
  const trial = await trialWith([answer], { response });
  expect(trial.transcript.slice(1)).toMatchObject([{ name: "find", arguments: { day: 2 } }, { text: "Found" }]);
});

const response = { reply: { path: "$.delta", when: { type: "text" } }, done: { event: "finished" } };
const words = (delta) => event({ type: "text", delta });

onBothHosts("an HTTP agent", (host) => {
  test("that closes the connection errors the trial, and is not sent the turn again", async () => {
    let turns = 0;
    const agent = await serving(
      listen(async (request) => {
        await readJson(request);
        turns++;
        request.socket.destroy();
      }),
    );
    const files = { "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": manyScenarios(1) };
    // With no client there is no relay, so the host makes the request itself.
    const init = { body: { project: crypto.randomUUID(), files }, headers: { prefer: "wait" } };
    const { trials } = (await (await host.api("/v1/test-runs", init)).json()).scenarios[0];
    expect(trials[0].error.message).toMatch(/gave no response: [^.]+\. Check its `url`/);
    expect([trials[0].status, turns]).toEqual(["errored", trials.length]);
  });

  test("streams text and tool calls, and need not close its stream", async () => {
    const { url } = await serving(
      listen((_, out) => {
        out.writeHead(200, SSE).write(words("Two ") + event({ type: "thought", delta: "sorry" }));
        for (const [key, tool] of [
          ["a", "find"],
          ["b", "book"],
          ["a", "mail"],
        ])
          out.write(event({ key, tool }, "call"));
        for (const [key, got] of [
          ["b", 2],
          ["a", 1],
          ["a", 3],
        ])
          out.write(event({ key, got }, "result"));
        setTimeout(() => out.write(words("kayaks") + event("", "finished")), 300);
      }),
    );
    const tools = {
      tool_calls: { event: "call", id: "$.key", name: "$.tool" },
      tool_results: { event: "result", id: "$.key", result: "$.got" },
    };
    const trial = await trialOf(url, { response: { ...response, ...tools } }, {}, host.play);
    expect(trial.transcript.slice(1)).toMatchObject([
      { name: "find", result: 1 },
      { name: "book", result: 2 },
      { name: "mail", result: 3 },
      { text: "Two kayaks" },
    ]);
    expect(trial.turns[0].first_ms).toBeLessThan(trial.turns[0].last_ms);
  });

  const opened = (out) => out.writeHead(200, SSE);
  test.each(
    [
      ["binary data", "failed", /not valid JSON.*`url`/, (out) => out.end("\0\x01}{")],
      ["a broken event", "failed", /event that is not valid JSON.*`url`/, (out) => opened(out).end('data: {"ty')],
      ["an error event", "failed", /error in its stream.*busy/, (out) => opened(out).end(event("busy", "error"))],
      [
        "an early end",
        "failed",
        /cut its answer.*`response.done`.*so far: Hal/,
        (out) => opened(out).end(words("Hal")),
      ],
      [
        "a dropped connection",
        "failed",
        /cut its answer.*`/,
        (out) => opened(out).write(words("Hal"), () => out.socket.end()),
      ],
      ["an HTML page", "failed", /502 with an HTML page.*log/, (out) => out.writeHead(502).end("<html>Bad gateway")],
      ["a login page", "failed", /an HTML page.*`url`/, (out) => out.end("<!doctype html>Sign in")],
      ["no end", "failed", /`timeout_seconds`.*`response.done`/, (out) => opened(out).write(words("Hal")), 1.5],
      ["too much", "failed", /limit of 2 MB.*`url`/, (out) => opened(out).end(words("a".repeat(LIMITS.answerBytes)))],
      ["a 401", "errored", /HTTP 401.*`headers`/, (out) => sendJson(out, 401, {})],
    ].map(([name, status, message, send, timeout_seconds]) => ({ name, status, message, send, timeout_seconds })),
  )(
    "that sends $name has the cause named and the transcript kept",
    async ({ status, message, send, timeout_seconds }) => {
      const { url } = await serving(
        listen(async (request, out) =>
          (await readJson(request)).turn === 1 ? opened(out).end(words("first") + event("", "finished")) : send(out),
        ),
      );
      const trial = await trialOf(url, { response, timeout_seconds }, { script: ["one", "two"] }, host.play);
      expect([trial.status, messageOf(trial)]).toEqual([status, expect.stringMatching(message)]);
      expect(trial.transcript.map(({ text }) => text)).toEqual(["one", "first", "two"]);
    },
  );
});
