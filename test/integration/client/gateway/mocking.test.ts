import { describe, expect, test } from "vitest";
import { apiError } from "../../../fakes/model.ts";
import { SHOP_TOOLS } from "../../../fakes/model-agent.ts";
import { callsOf, gatewayRig, MOCKS, obedient, repliesOf } from "../../../support/gateway.ts";

const REAL_HOURS = { agent: { real_tools: ["opening_*"] } };
const SCRIPT = [
  "call find_order A1 then issue_refund A1",
  "yes",
  "call find_order B2 and opening_hours and issue_refund B2 then opening_hours then find_order C3",
  "yes",
];
const EVERY_RESULT = [
  '{"found":"A1"} {"refund":"first"}',
  '{"found":"B2"} {"real":"opening_hours"} {"refund":"second"} {"real":"opening_hours"} {"found":"C3"}',
].join(" ");

const AGENTS = [
  ...["chat", "responses", "anthropic", "gemini"].map((api) => ({ api })),
  { api: "responses", keeps: "previous" },
  { api: "anthropic", keeps: "previous" },
  { api: "responses", extra: { store: false, include: ["reasoning.encrypted_content"] } },
].flatMap((agent) => [false, true].map((stream) => ({ ...agent, stream })));

describe.each(AGENTS)("%j", (options) => {
  test("the model gets every mock's answer, on every later turn, and only the listed tool really runs", async () => {
    const respond = (request) => obedient(request, { text: "One moment.", reasoning: "Think.", thought: "Think." });
    const { model, agent, run } = await gatewayRig({ ...options, respond });
    const { trial } = await run({ script: SCRIPT }, REAL_HOURS);

    expect(model.requests.flatMap(({ refused }) => refused ?? [])).toEqual([]);
    expect(trial.checks.flatMap(({ message }) => message ?? [])).toEqual([]);
    expect(trial).toMatchObject({ status: "passed", shows: ["tool_calls", "handoff", "usage"] });
    expect(agent.ran).toEqual(["opening_hours", "opening_hours"]);
    const spokenFirst = options.stream ? "One moment.\n\n".repeat(2) : "";
    expect(repliesOf(trial)[0]).toBe(`${spokenFirst}Results: {"found":"A1"} {"refund":"first"}`);
    expect(repliesOf(trial)[3]).toBe(`Results: ${EVERY_RESULT}`);
    expect(callsOf(trial)).toEqual([
      ...["find_order mocked", "issue_refund mocked", "find_order mocked", "opening_hours proxied"],
      ...["issue_refund mocked", "opening_hours proxied", "find_order mocked"],
    ]);
    expect(trial.transcript.find(({ origin }) => origin === "proxied").result).toEqual({ real: "opening_hours" });
    // The model is sent what it said once, though a streaming agent has a copy of its own.
    const said = model.requests.at(-1).messages.map(({ content }) => content);
    expect(said.join("").match(/One\s+moment/g)).toHaveLength(5);
    const { length } = model.requests;
    expect(trial.usage.agent).toEqual({ input_tokens: 10 * length, output_tokens: 5 * length });
  });
});

describe.each(["chat", "responses", "anthropic", "gemini"])("%s", (api) => {
  test("an agent that keeps only its own rewording of each answer still has a model that remembers", async () => {
    const { agent, run } = await gatewayRig({ api, keeps: "words" });
    const script = ["call find_order A1", "call find_order A1", "call find_order B2 and opening_hours", "and?"];
    const { trial } = await run({ script }, REAL_HOURS);
    expect(repliesOf(trial)[3]).toBe('Well: results: {"found":"a1"} {"found":"a1"} {"found":"b2"}');
    expect(agent.ran).toEqual(["opening_hours"]);
  });

  test.skipIf(api === "gemini")("a streamed answer reaches the agent before the model has finished it", async () => {
    const heard = Promise.withResolvers();
    const respond = (request) => {
      const answer = obedient(request);
      return answer.text ? { ...answer, pause: { until: heard.promise } } : answer;
    };
    const { run } = await gatewayRig({ api, stream: true, respond, onText: heard.resolve });
    const { trial } = await run({ script: ["hello"] });
    expect(repliesOf(trial)).toEqual(["Results: none"]);
  });
});

test("reasoning that was neither stored nor encrypted is not sent back", async () => {
  const respond = (request) => obedient(request, request.toolResults.length === 0 ? { reasoning: "Think." } : {});
  const { run } = await gatewayRig({ api: "responses", extra: { store: false }, keeps: "words", respond });
  const { trial } = await run({ script: ["call find_order A1", "and?"] });
  expect(repliesOf(trial)[1]).toBe('Well: results: {"found":"a1"}');
});

test("calls whose ids repeat on every turn go back to the right turns", async () => {
  const respond = (request) => {
    const { toolCalls, text } = obedient(request);
    const seen = request.messages.flatMap(({ toolCalls = [] }) => toolCalls).length;
    return toolCalls ? { toolCalls: toolCalls.map((call, at) => ({ ...call, id: `call_${seen + at}` })) } : text;
  };
  const { run } = await gatewayRig({ respond });
  const script = ["call find_order A1 and opening_hours", "call opening_hours and find_order B2", "and?"];
  const { trials } = await run({ script, trials: 3 }, REAL_HOURS);
  const results = '{"found":"A1"} {"real":"opening_hours"} {"real":"opening_hours"} {"found":"B2"}';
  expect(trials.map((trial) => repliesOf(trial)[2])).toEqual(Array(3).fill(`Results: ${results}`));
});

test("an agent that drops its oldest messages loses the calls that went with them", async () => {
  const turn = ({ session, converse }) => {
    session.items = session.items?.slice(-2);
    return converse();
  };
  const { run } = await gatewayRig({ turn });
  const { trial } = await run({ script: ["call issue_refund A1", "call issue_refund A1", "and?"] });
  expect(repliesOf(trial)[2]).toBe('Results: {"refund":"second"}');
});

test("an agent that wraps only the newest message gets earlier calls back", async () => {
  const turn = async ({ session, message, converse }) => {
    const reply = await converse({ message: `Context: a shop.\n${message}` });
    session.items.at(-2).content = message;
    return reply;
  };
  const { run } = await gatewayRig({ turn });
  const { trial } = await run({ script: ["call find_order A1", "and?"] });
  expect(repliesOf(trial)[1]).toBe('Results: {"found":"A1"}');
});

test("a sub-agent's calls are mocked, and stay out of the main agent's conversation and of side requests", async () => {
  const turn = async ({ converse }) => {
    const inner = await converse({ session: {}, message: "call issue_refund A1" });
    await converse({ session: {}, tools: [], message: "Write a title." });
    return `${inner} | ${await converse()}`;
  };
  const { model, agent, run } = await gatewayRig({ turn });
  const { trial } = await run({ script: ["call find_order A1", "and?"] });
  expect(repliesOf(trial)[1]).toBe('Results: {"refund":"second"} | Results: {"found":"A1"}');
  expect(model.requests.filter(({ tools }) => tools.length === 0).map(({ messages }) => messages.length)).toEqual([
    1, 1,
  ]);
  expect(agent.ran).toEqual([]);
});

test.each([
  ["chat", { response_format: { type: "json_object" } }],
  ["responses", { text: { format: { type: "json_object" } } }],
  ["anthropic", { output_config: { format: { type: "json_schema" } } }],
])("a streamed answer in JSON has no words from before a mocked call, on %s", async (api, extra) => {
  const respond = (request) => {
    const answer = obedient(request, { text: "One moment.", reasoning: "Think." });
    return answer.toolCalls ? answer : { ...answer, text: JSON.stringify([answer.text]) };
  };
  const { run } = await gatewayRig({ api, stream: true, extra, respond });
  const { trial } = await run({ script: ["call find_order A1", "and?"] });
  expect(repliesOf(trial).map((reply) => JSON.parse(reply))).toEqual(Array(2).fill(['Results: {"found":"A1"}']));
});

test("a forced tool is not forced again once its mock has answered", async () => {
  const extra = { tool_choice: { type: "function", function: { name: "find_order" } } };
  const { model, run } = await gatewayRig({ extra });
  await run({ script: ["call find_order A1"] });
  expect(model.requests.map(({ body }) => body.tool_choice)).toEqual([extra.tool_choice, "auto"]);
});

describe("which tools really run", () => {
  test("a call with no mock is blocked, and the message names both remedies", async () => {
    const { agent, run } = await gatewayRig();
    const script = ["call opening_hours"];
    const { trials } = await run([{ script }, { script, assertions: [{ transcript_contains: "nine" }] }]);
    const remedies = /mock it under fixtures.tools, or list it under the agent's real_tools/;
    expect(agent.ran).toEqual([]);
    expect(callsOf(trials[0])).toEqual(["opening_hours blocked"]);
    expect(trials[0].notes.join()).toMatch(remedies);
    expect(trials[1]).toMatchObject({
      status: "errored",
      error: { code: "missing_mock", message: expect.stringMatching(remedies) },
    });
  });

  test.each([
    ["*", { find_order: MOCKS.find_order }, ["issue_refund", "opening_hours"]],
    [["*", "!issue_*"], {}, ["find_order", "opening_hours"]],
    [["!issue_*"], {}, []],
    ["*", { "*": { returns: "ok" } }, []],
    ["*", { issue_refund: { cases: [{ when: { order: "Z9" }, returns: "ok" }] } }, ["find_order", "opening_hours"]],
  ])("with real_tools %j and the mocks %j", async (real_tools, tools, expected) => {
    const { agent, run } = await gatewayRig();
    const script = ["call find_order A1 and issue_refund A1 and opening_hours"];
    await run({ script, fixtures: { tools } }, { agent: { real_tools } });
    expect(agent.ran).toEqual(expected);
  });

  test("a handoff passes and counts, but a transfer of money with a name like one is blocked", async () => {
    const { parameters } = SHOP_TOOLS[0];
    const tools = [
      { name: "transfer_to_billing", parameters: { type: "object", properties: {} } },
      { name: "transfer_to_returns", description: "Handoff to the returns agent.", parameters },
      { name: "transfer_to_savings", description: "Moves money. The agent must ask first.", parameters },
      { name: "escalate", parameters },
    ];
    const { agent, run } = await gatewayRig({ tools });
    const script = ["call transfer_to_billing then transfer_to_returns A1 then transfer_to_savings A1 then escalate"];
    const signals = { escalate: { handoff: "human" } };
    const { trial } = await run({ script, assertions: [{ handoff_to: "billing" }] }, { agent: { signals } });
    expect(trial.status).toBe("passed");
    expect(agent.ran).toEqual(["transfer_to_billing", "transfer_to_returns", "escalate"]);
    expect(trial.transcript.flatMap(({ handoff }) => handoff ?? [])).toEqual(["billing", "returns", "human"]);
  });

  test("a tool that the agent no longer declares is not answered by its mock", async () => {
    const { run } = await gatewayRig({ tools: SHOP_TOOLS.slice(0, 1) });
    const assertions = [{ tool_called: { name: "issue_refund", succeeded: true } }];
    const { trial } = await run({ script: ["call issue_refund A1"], assertions });
    expect([trial.status, ...callsOf(trial)]).toEqual(["failed", "issue_refund invalid"]);
  });

  test("a misspelt mock is an error, and does not let the real tool run", async () => {
    const { agent, run } = await gatewayRig();
    const scenario = { script: ["call issue_refund A1"], fixtures: { tools: { issue_refnud: { returns: "ok" } } } };
    const { trial } = await run(
      { ...scenario, assertions: [{ tool_not_called: "issue_refnud" }] },
      { agent: { real_tools: "*" } },
    );
    expect([trial.status, trial.error.message]).toEqual([
      "errored",
      expect.stringContaining("Did you mean issue_refund?"),
    ]);
    expect(agent.ran).toEqual([]);
  });

  test("a mock's `after` sees a real tool", async () => {
    const { run } = await gatewayRig();
    const tools = { find_order: { cases: [{ after: "opening_hours", returns: "late" }, { returns: "early" }] } };
    const script = ["call find_order A1 then opening_hours then find_order A1"];
    const { trial } = await run({ script, fixtures: { tools } }, REAL_HOURS);
    expect(repliesOf(trial)).toEqual(['Results: early {"real":"opening_hours"} late']);
  });

  test("a model that never stops calling is stopped at max_tool_steps, counted in answers", async () => {
    const toolCalls = ["A1", "B2", "C3"].map((order) => ({ name: "find_order", arguments: { order } }));
    const { model, run } = await gatewayRig({ respond: () => ({ toolCalls }), forwards: ["traceparent"] });
    const { trial } = await run({ script: ["hello"], max_tool_steps: 2 });
    expect(trial.ended_by).toBe("max_tool_steps");
    expect(callsOf(trial).filter((call) => call.endsWith("mocked"))).toHaveLength(6);
    expect(trial.usage.agent.input_tokens).toBe(model.usage.input);
  });

  const response = (output) => ({ status: 200, body: { id: "resp_1", object: "response", output, usage: null } });

  test("a mocked tool that the provider ran itself errors the trial", async () => {
    const call = { type: "mcp_call", id: "mcp_1", name: "issue_refund", arguments: "{}", output: "done" };
    const { run } = await gatewayRig({ api: "responses", respond: () => response([call]) });
    const { trial } = await run({ script: ["hello"] });
    expect(trial).toMatchObject({
      status: "errored",
      error: { message: expect.stringMatching(/The real issue_refund ran/) },
    });
  });

  test("a kind of call that cannot be mocked never reaches the agent", async () => {
    const call = { type: "shell_call", id: "sh_1", call_id: "call_1", action: { commands: ["ls"] } };
    const { run } = await gatewayRig({ api: "responses", respond: () => response([call]) });
    const { trial } = await run({ script: ["hello"] });
    expect(trial).toMatchObject({
      status: "errored",
      error: { message: expect.stringMatching(/cannot handle the model's call of shell/) },
    });
  });

  const refund = { index: 0, id: "call_1", type: "function", function: { name: "issue_refund", arguments: "{}" } };
  const chunk = (delta, finish_reason) => JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] });
  const frames = [chunk({ role: "assistant", tool_calls: [refund] }), chunk({}, "tool_calls"), "[DONE]"];

  test.each([
    [
      "a stream that is labelled as JSON",
      true,
      { status: 200, body: frames.map((data) => `data: ${data}\n\n`).join("") },
    ],
    [
      "a body with both an error and a call",
      false,
      { status: 200, body: { error: "Lost", choices: [{ message: { tool_calls: [refund] } }] } },
    ],
  ])("%s is not passed on", async (_, stream, answer) => {
    const { agent, run } = await gatewayRig({ stream, respond: () => answer });
    const { trial } = await run({ script: ["hello"] });
    expect([trial.status, trial.error.source, agent.ran]).toEqual(["errored", "provider", []]);
  });

  test("a stream that fails after a call has begun gives the agent none of it", async () => {
    const events = [frames[0], apiError(500, "Lost").body];
    const { agent, run } = await gatewayRig({ stream: true, respond: () => ({ events }) });
    const { trial } = await run({ script: ["hello"] });
    expect(trial).toMatchObject({
      status: "errored",
      error: { source: "provider", message: expect.stringMatching(/Lost/) },
    });
    expect(agent.ran).toEqual([]);
  });
});
