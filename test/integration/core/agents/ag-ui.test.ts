import { expect, test } from "vitest";
import { calls, returns, says, startAgUiAgent } from "../../../fakes/ag-ui-agent.ts";
import { onBothHosts, serving } from "../../../support/hosts.ts";
import { oneTrial } from "../../../support/one-trial.ts";
import { listen } from "../../../support/server.ts";

const PASSED = { status: "passed", why: "" };
const renew = { name: "renew", inputSchema: { type: "object", properties: { book: { type: "string" } } } };
const toolsOf = ({ transcript }) => transcript.filter(({ role }) => role === "tool");

/** Each of `runs` is one run's events, or a function of its input. */
async function playAgainst(runs, scenario, { agent: more, ...options } = {}) {
  const agent = await serving(
    startAgUiAgent((input, n) => (Array.isArray(runs[n - 1]) ? runs[n - 1] : runs[n - 1](input))),
  );
  return { ...(await oneTrial({ type: "ag-ui", url: agent.url, ...more }, scenario, options)), inputs: agent.inputs };
}

onBothHosts("an AG-UI agent", (host) => {
  test("runs its own tools, gets the client's from mocks, and shares its state", async () => {
    const usage = [{ inputTokens: 10, outputTokens: 2 }, { inputTokens: 5 }];
    const trial = await playAgainst(
      [
        [
          { type: "STATE_SNAPSHOT", snapshot: { loans: ["Emma"] } },
          ...calls("c1", "find_loans", '{"card"', ":7}"),
          returns("c1", '{"count":1}'),
          ...calls("c2", "renew", '{"book":"Emma"}'),
        ],
        ({ messages }) => [
          { type: "STATE_DELTA", delta: [{ op: "add", path: "/loans/-", value: "Kim" }] },
          ...says("Due ", JSON.parse(messages.at(-1).content).due),
          { type: "RUN_FINISHED", usage, result: { renewed: 1 } },
        ],
        says("Bye"),
      ],
      {
        fixtures: { tools: { renew: { returns: { due: "May 4" } } } },
        script: [{ caller: "Renew Emma", expect: [{ output: { renewed: 1 } }] }, "Thanks"],
        assertions: [{ variable_equals: { loans: ["Emma", "Kim"] } }],
      },
      { host, agent: { tools: [renew] } },
    );
    expect(trial).toMatchObject({
      ...PASSED,
      said: ["Due May 4", "Bye"],
      usage: { agent: { input_tokens: 15, output_tokens: 2 } },
    });
    expect(toolsOf(trial)).toMatchObject([
      { name: "find_loans", arguments: { card: 7 }, result: { count: 1 }, origin: "reported" },
      { name: "renew", arguments: { book: "Emma" }, origin: "mocked" },
    ]);
    const last = trial.inputs[2];
    expect(last).toMatchObject({
      threadId: trial.conversation_id,
      state: { loans: ["Emma", "Kim"] },
      tools: [{ name: "renew", parameters: renew.inputSchema }],
    });
    expect(last.messages.map(({ role, toolCallId }) => toolCallId ?? role)).toEqual([
      "user",
      "assistant",
      "c1",
      "assistant",
      "c2",
      "assistant",
      "user",
    ]);
  });

  test("fails on RUN_ERROR, keeping the turns before it", async () => {
    const runs = [says("Hi"), [{ type: "RUN_ERROR", message: "index offline", code: "E7" }]];
    const trial = await playAgainst(runs, { script: ["a", "b"] }, { host });
    expect(trial).toMatchObject({
      status: "failed",
      said: ["Hi"],
      why: expect.stringContaining("(E7): index offline"),
    });
  });
});

test("reads chunks, and leaves out reasoning and other roles", async () => {
  const trial = await playAgainst([
    [
      { type: "REASONING_MESSAGE_CHUNK", messageId: "r", delta: "Hmm" },
      { type: "TEXT_MESSAGE_CHUNK", messageId: "s", role: "system", delta: "Note" },
      { type: "TOOL_CALL_CHUNK", toolCallId: "c", toolCallName: "hours", delta: '{"day":' },
      { type: "TOOL_CALL_CHUNK", delta: "1}" },
      returns("c", [{ type: "text", text: "nine" }]),
      { type: "TEXT_MESSAGE_CHUNK", messageId: "a", delta: "We open " },
      { type: "TEXT_MESSAGE_CHUNK", delta: "at nine." },
      { type: "TEXT_MESSAGE_CHUNK", messageId: "b", delta: "Welcome!" },
    ],
  ]);
  expect(trial.said).toEqual(["We open at nine.", "Welcome!"]);
  expect(toolsOf(trial)).toMatchObject([{ name: "hours", arguments: { day: 1 }, result: "nine" }]);
});

test.each(["keeps", "changes"])("adds only the new messages from a snapshot that %s the ids", async (ids) => {
  const snapshot = ({ messages }, ...more) => ({
    type: "MESSAGES_SNAPSHOT",
    messages: [...messages, ...more].map((message) => ({
      ...message,
      id: (ids === "keeps" && message.id) || crypto.randomUUID(),
    })),
  });
  const call = { id: "c", type: "function", function: { name: "hours", arguments: "" } };
  const failed = [
    { role: "assistant", toolCalls: [call] },
    { role: "tool", toolCallId: "c", content: "", error: "down" },
  ];
  const trial = await playAgainst(
    [
      (input) => [snapshot(input, ...failed, { role: "assistant", content: "One" })],
      (input) => [...says("Two"), snapshot(input, { role: "assistant", content: "Two" })],
      (input) => [...says("Three"), snapshot(input)],
    ],
    { script: ["a", "b", "c"] },
  );
  expect(trial.said).toEqual(["One", "Two", "Three"]);
  expect(toolsOf(trial)).toMatchObject([{ name: "hours", arguments: {}, error: "down" }]);
});

test("keeps text that a snapshot removes in the transcript, and does not send it back", async () => {
  const last = { id: "m", role: "assistant", content: "Anything else?" };
  const snapshot = ({ messages }) => ({ type: "MESSAGES_SNAPSHOT", messages: [...messages, last] });
  const runs = [(input) => [...says("The code is 7"), ...says(last.content), snapshot(input)], says("Bye")];
  const trial = await playAgainst(runs, { script: ["a", "b"] });
  expect(trial.said).toEqual(["The code is 7", "Anything else?", "Bye"]);
  expect(trial.inputs[1].messages.map(({ content }) => content)).toEqual(["a", last.content, "b"]);
});

test("records a call that the agent is not waiting for exactly once", async () => {
  const finished = { type: "RUN_FINISHED", outcome: { type: "success", pendingToolCallIds: ["c2"] } };
  const first = [...calls("c1", "pay", "{}"), ...calls("c2", "renew", "{}"), finished];
  for (const late of [[], [returns("c1", "ok")]]) {
    const trial = await playAgainst([first, [...late, ...says("Done")]], {
      fixtures: { tools: { renew: { returns: 1 } } },
    });
    expect(toolsOf(trial).map(({ name, origin }) => `${name} ${origin}`)).toEqual(["pay reported", "renew mocked"]);
  }
});

test("tells apart calls that share an id", async () => {
  const made = (name, result) => [...calls("c", name, "{}"), returns("c", result)];
  const third = [
    {
      id: "m1",
      role: "assistant",
      toolCalls: [{ id: "c", type: "function", function: { name: "mail", arguments: "" } }],
    },
    { id: "m2", role: "tool", toolCallId: "c", content: "3" },
  ];
  const runs = [
    [...made("find", "1"), ...made("pay", "2")],
    ({ messages }) => [{ type: "MESSAGES_SNAPSHOT", messages: [...messages, ...third] }],
  ];
  const trial = await playAgainst(runs, { script: ["a", "b"] });
  expect(toolsOf(trial).map(({ name, result }) => `${name} ${result}`)).toEqual(["find 1", "pay 2", "mail 3"]);
});

test("does not answer a call that the agent made at tools_url, but does answer its repeat", async () => {
  async function first({ forwardedProps }) {
    await fetch(`${forwardedProps.tools_url}/renew`, { method: "POST", body: '{"book":"Emma"}' });
    return [...calls("c1", "renew", '{"book":"Emma"}'), ...calls("c2", "hours", "{}")];
  }
  const tools = { renew: { sequence: [{ returns: 1 }, { returns: 2 }] }, hours: { returns: 9 } };
  const trial = await playAgainst([first, calls("c3", "renew", '{"book":"Emma"}'), says("Done")], {
    fixtures: { tools },
  });
  expect(toolsOf(trial).map(({ name, result }) => `${name} ${result}`)).toEqual(["renew 1", "hours 9", "renew 2"]);
});

test("forgets a variable that leaves the state", async () => {
  const runs = [
    [{ type: "STATE_SNAPSHOT", snapshot: { coupon: "X", card: 7 } }, ...says("Hi")],
    [{ type: "STATE_DELTA", delta: [{ op: "remove", path: "/coupon" }] }, ...says("Gone")],
  ];
  const assertions = [{ variable_equals: { coupon: "X" } }, { variable_equals: { card: 7 } }];
  const { checks } = await playAgainst(runs, { script: ["a", "b"], assertions });
  expect(checks).toMatchObject([{ status: "failed", turn: 2 }, { status: "passed" }]);
});

test("keeps the finished calls of a failed run, and quotes its text", async () => {
  const broken = [...calls("c", "pay", "{}"), returns("c", "ok"), ...says("Paid"), { type: "RUN_ERROR", message: "x" }];
  const trial = await playAgainst([broken]);
  expect(trial).toMatchObject({ status: "failed", why: expect.stringContaining("Its reply so far: Paid") });
  expect(toolsOf(trial)).toMatchObject([{ name: "pay", result: "ok" }]);
});

test("shows an interrupt's question to the caller, and records its call only once it has run", async () => {
  const interrupts = [{ id: "i1", reason: "tool_call", message: "Pay the fine?", toolCallId: "c" }];
  const trial = await playAgainst(
    [
      [...calls("c", "pay", '{"sum":3}'), { type: "RUN_FINISHED", outcome: { type: "interrupt", interrupts } }],
      [returns("c", "ok"), ...says("Paid")],
      says("Bye"),
    ],
    {
      script: [
        { caller: "Settle up", expect: [{ tool_not_called: "pay" }] },
        { input: { approved: true }, expect: [{ tool_called: { name: "pay", with: { sum: 3 } } }] },
        "Thanks",
      ],
    },
  );
  expect(trial).toMatchObject({ ...PASSED, said: ["Pay the fine?", "Paid", "Bye"] });
  expect(trial.inputs.map(({ resume }) => resume)).toEqual([
    undefined,
    [{ interruptId: "i1", status: "resolved", payload: { approved: true } }],
    undefined,
  ]);
});

test("tells the agent of a mock's error and of arguments that are not JSON", async () => {
  const runs = [[...calls("c1", "renew", "{}"), ...calls("c2", "renew", "{oops")], says("Sorry")];
  const { inputs } = await playAgainst(runs, { fixtures: { tools: { renew: { error: "on hold" } } } });
  expect(inputs[1].messages.slice(-2)).toMatchObject([
    { toolCallId: "c1", error: "on hold" },
    { toolCallId: "c2", error: expect.stringContaining("not a JSON object") },
  ]);
});

test("can speak first, and gets history, context and attachments", async () => {
  const { inputs, said } = await playAgainst(
    [says("Welcome back"), says("Got it")],
    {
      first_turn: "agent",
      persona: { caller_id: "+15550123" },
      fixtures: {
        now: "2027-05-01T10:00:00Z",
        variables: { branch: "East" },
        history: [{ caller: "Hi" }, { agent: "Hello" }],
      },
      script: [{ caller: "My list", attach: "list.txt" }],
    },
    { files: { "scenarios/list.txt": "Emma" } },
  );
  expect(said).toEqual(["Welcome back", "Got it"]);
  expect(inputs[0].messages).toMatchObject([
    { role: "user", content: "Hi" },
    { role: "assistant", content: "Hello" },
  ]);
  expect(inputs[0].forwardedProps).toMatchObject({
    variables: { branch: "East" },
    now: "2027-05-01T10:00:00Z",
    caller_id: "+15550123",
    channel: "text",
  });
  expect(inputs[1].messages.at(-1).content).toMatchObject([
    { text: "My list" },
    { type: "document", source: { value: btoa("Emma") } },
  ]);
});

const SSE = "text/event-stream";
const data = (event) => `data: ${JSON.stringify(event)}\n\n`;
test.each([
  ["without RUN_FINISHED", SSE, says("Half").map(data).join("")],
  ["an event that is not JSON", SSE, "data: hello\n\n"],
  ["valid AG-UI event (delta:", SSE, data({ type: "TEXT_MESSAGE_CONTENT", messageId: "m" })],
  ["had not started", SSE, data({ type: "TOOL_CALL_ARGS", toolCallId: "c", delta: "{}" })],
  ["does not fit its state", SSE, data({ type: "STATE_DELTA", delta: [{ op: "remove", path: "/a/b" }] })],
  ["cancelled its run", SSE, data({ type: "RUN_FINISHED", outcome: { type: "cancelled" } })],
  ["not an AG-UI event stream", "application/json", '{"reply":"Hi"}'],
  ["an HTML page", "text/html", "<html></html>"],
])("a broken answer fails the trial: %s", async (cause, type, body) => {
  const { url } = await serving(listen((_, response) => response.writeHead(200, { "content-type": type }).end(body)));
  expect(await oneTrial({ type: "ag-ui", url })).toMatchObject({
    status: "failed",
    why: expect.stringContaining(cause),
  });
});
