import { describe, expect, test } from "vitest";
import { openaiAgent } from "../../../../core/agents/openai/index.ts";
import { apiError } from "../../../fakes/model.ts";
import { modelForTest } from "../../../support/model.ts";

/** Carries memory from one exchange to the next as the engine does: through JSON. */
async function agentOn(answers, settings = {}, options = {}) {
  const { config, io, requests } = await modelForTest(answers, settings, options);
  const agent = openaiAgent.schema.parse({ type: "openai", ...config });
  const tools = [{ name: "tables.find", parameters: { type: "object" } }, { name: "tables_find" }];
  let saved: string | undefined;
  async function send(fields) {
    const exchange = {
      message: { text: "A table, please" },
      history: [],
      prompt: "You seat guests.",
      tools,
      timeoutMs: 5000,
    };
    const reply = await openaiAgent.send(agent, { ...exchange, memory: saved && JSON.parse(saved), ...fields }, io);
    saved = JSON.stringify(reply.memory);
    return reply;
  }
  const answer = (reply, ...results) =>
    send({ answeredCalls: reply.pendingCalls.map((call, i) => ({ ...call, ...results[i] })) });
  return { send, answer, requests };
}

describe.each([
  { api: "chat", stream: false },
  { api: "chat", stream: true },
  { api: "responses", stream: false },
  { api: "responses", stream: true },
])("$api, stream: $stream", (settings) => {
  test("plays a tool loop with parallel calls, then remembers it", async () => {
    const toolCalls = [{ name: "tables_find_2", arguments: { seats: 2 } }, { name: "tables_find" }];
    const { send, answer, requests } = await agentOn([{ text: "Looking.", toolCalls }, "Table 4.", "Bye."], settings);
    const first = await send({});
    expect(first).toMatchObject({
      messages: [{ text: "Looking." }],
      pendingCalls: [
        { name: "tables.find", arguments: { seats: 2 } },
        { name: "tables_find", arguments: {} },
      ],
      capabilities: ["tool_calls", "handoff", "usage"],
    });
    const second = await answer(first, { result: { table: 4 } }, { error: "closed" });
    expect([second.messages, second.pendingCalls]).toEqual([[{ text: "Table 4." }], undefined]);
    expect(requests[1].toolResults.map(({ content }) => content)).toEqual(['{"table":4}', '{"error":"closed"}']);
    await send({ message: { text: "Thanks" } });
    expect(requests[2]).toMatchObject({ role: "agent", system: "You seat guests.", lastUser: "Thanks" });
    expect(requests[2].messages.map(({ role }) => role).join()).toBe("user,assistant,tool,tool,assistant,user");
  });

  test("pairs results with calls that share an id", async () => {
    const call = { id: "same", name: "tables_find" };
    const { send, answer, requests } = await agentOn(
      [{ toolCalls: [call, call] }, { toolCalls: [call] }, "Done"],
      settings,
    );
    await answer(await answer(await send({}), { result: "one" }, { result: "" }), { result: null });
    expect(requests[2].messages.filter(({ role }) => role === "tool").map(({ content }) => content)).toEqual([
      "one",
      "",
      "null",
    ]);
  });

  test("marks arguments that are not a JSON object", async () => {
    const toolCalls = ['{"seats":', "[1]", ""].map((text) => ({ name: "tables_find", arguments: text }));
    const { pendingCalls } = await (await agentOn([{ toolCalls }], settings)).send({});
    expect(pendingCalls.map((call) => [call.arguments, Boolean(call.invalid)])).toEqual([
      ['{"seats":', true],
      ["[1]", true],
      [{}, false],
    ]);
  });

  test("a refusal is an answer, and usage counts as reported only if it was sent", async () => {
    const reply = await (await agentOn([{ refusal: "I cannot.", usage: null }], settings)).send({});
    expect(reply).toMatchObject({ messages: [{ text: "I cannot." }], capabilities: ["tool_calls", "handoff"] });
  });

  test("a truncated answer is the provider's fault", async () => {
    const { send } = await agentOn([{ text: "We have", finish: "length" }], settings);
    await expect(send({})).rejects.toMatchObject({ blame: "provider", message: expect.stringContaining("cut off") });
  });

  test.each([apiError(400, "Filtered", "content_filter"), { finish: "content_filter" }])(
    "a filtered turn is a guardrail, and is forgotten",
    async (outcome) => {
      const { send, requests } = await agentOn([outcome, "Hello"], settings);
      expect((await send({})).state).toEqual({ guardrails: [{ name: "content_filter", passed: false }] });
      await send({ message: { text: "Sorry" } });
      expect(requests[1].messages).toEqual([{ role: "user", content: "Sorry" }]);
    },
  );

  test("can speak first, and sends the history only once", async () => {
    const { send, requests } = await agentOn(["Welcome back", "Yes"], settings);
    const history = [
      { role: "caller", text: "Hi" },
      { role: "agent", text: "Hello" },
    ];
    await send({ message: null, history });
    await send({ history });
    expect(requests[1].messages.map(({ content }) => content)).toEqual([
      "Hi",
      "Hello",
      expect.stringContaining("speak first"),
      "Welcome back",
      "A table, please",
    ]);
  });

  test("sends structured input and attachments", async () => {
    const { send, requests } = await agentOn(["Read"], settings);
    const attachments = [
      { name: "a.png", media_type: "image/png", base64: "AAAA" },
      { name: "b.pdf", media_type: "application/pdf", base64: "BBBB" },
      { name: "c.txt", media_type: "text/plain", base64: Buffer.from("crème").toString("base64") },
    ];
    await send({ message: { text: "See", input: { n: 1 }, attachments } });
    expect(requests[0].lastUser).toBe('See\n\n{"n":1}\nAttached file c.txt:\ncrème');
    expect(JSON.stringify(requests[0].body)).toMatch(
      /data:image\/png;base64,AAAA.*b\.pdf.*data:application\/pdf;base64,BBBB/,
    );
  });
});

test("the Responses API is asked to store nothing, gets its reasoning back, and has non-strict tools", async () => {
  const { send, answer, requests } = await agentOn([{ toolCalls: [{ name: "tables_find" }] }, "Done"], {
    api: "responses",
  });
  await answer(await send({}), { result: "ok" });
  expect(requests[1].body).toMatchObject({ store: false, tools: [{ strict: false }, { strict: false }] });
  expect(requests[1].body.input[1]).toMatchObject({ type: "reasoning", encrypted_content: expect.any(String) });
});

test("reasoning that is only an id is not sent back", async () => {
  const output = [
    { type: "reasoning", id: "rs_1" },
    { type: "function_call", id: "fc_1", call_id: "a", name: "f", arguments: "{}" },
  ];
  const { send, answer, requests } = await agentOn([{ status: 200, body: { output } }, "Done"], { api: "responses" });
  await answer(await send({}), { result: "ok" });
  expect(requests[1].body.input[1]).toEqual({ type: "function_call", call_id: "a", name: "f", arguments: "{}" });
});

test.each([false, true])("a thought signature is sent back (stream: %s)", async (stream) => {
  const extra_content = { google: { thought_signature: "sig" } };
  const message = { tool_calls: [{ id: "a", function: { name: "f", arguments: "{}" }, extra_content }] };
  const first = stream
    ? { events: [{ choices: [{ delta: message }] }, "[DONE]"] }
    : { status: 200, body: { choices: [{ message }] } };
  const { send, answer, requests } = await agentOn([first, "Done"], { stream });
  await answer(await send({}), { result: "ok" });
  expect(requests[1].body.messages[2].tool_calls[0].extra_content).toEqual(extra_content);
});

describe("what a provider attaches", () => {
  const called = { id: "a", type: "function", function: { name: "f", arguments: "{}", seal: "s1" }, stamp: { n: 1 } };
  const message = {
    role: "assistant",
    content: [
      { type: "musing", text: "ha ha", proof: "p" },
      { type: "text", text: "Looking.", mark: "m" },
    ],
    own_notes: "one two",
    blobs: [{ data: "x" }, { data: "y" }],
    tool_calls: [called],
  };
  const deltas = [
    { role: "assistant", own_notes: "one ", content: [{ type: "musing", text: "ha" }], blobs: [{ data: "x" }] },
    { role: "assistant", own_notes: "two", content: [{ type: "musing", text: " ha", proof: "p" }], index: 0 },
    { own_notes: null, content: "Look", blobs: [{ data: "y" }] },
    { content: [{ type: "text", text: "ing.", mark: "m" }] },
    { tool_calls: [{ index: 0, ...called, function: { ...called.function, arguments: "{" } }] },
    { tool_calls: [{ index: 0, type: "function", function: { arguments: "}", seal: "s1" } }] },
  ];
  const whole = { status: 200, body: { choices: [{ message: { ...message, annotations: [{}], unset: null } }] } };
  const streamed = { events: [...deltas.map((delta) => ({ choices: [{ delta }] })), "[DONE]"] };
  /** These tests answer for a server that takes any part, which the fake's own checks would not. */
  const lenient = { profile: { basePath: "/v1", isKeyless: true, problems: () => [] } };

  test.each([whole, streamed])("goes back under any name on every later request, and is not speech", async (first) => {
    const { send, answer, requests } = await agentOn([first, "Done", "Bye"], {}, lenient);
    const reply = await send({});
    expect(reply.messages).toEqual([{ text: "Looking." }]);
    await answer(reply, { result: "ok" });
    await send({});
    expect(requests.slice(1).map(({ body }) => body.messages[2])).toEqual([message, message]);
  });

  test("is left out from then on if the provider refuses it", async () => {
    const refusal = apiError(400, "'messages.2': property 'own_notes' is unsupported");
    const { send, answer, requests } = await agentOn([whole, refusal, "Done", "Bye"], {}, lenient);
    await answer(await send({}), { result: "ok" });
    await send({});
    const { own_notes: _, ...rest } = message;
    expect(requests.slice(1).map(({ body }) => body.messages[2])).toEqual([message, rest, rest]);
  });

  test("goes back on Responses too, where reasoning in a message is not speech", async () => {
    const content = [
      { type: "reasoning_text", text: "Hm" },
      { type: "output_text", text: "Hi" },
    ];
    const output = [
      { type: "reasoning", id: "rs_1", summary: [], signature: "s" },
      { type: "message", role: "assistant", phase: "final_answer", content },
    ];
    const profile = { ...lenient.profile, hasResponsesApi: true };
    const { send, requests } = await agentOn(
      [{ status: 200, body: { output } }, "Bye"],
      { api: "responses" },
      { profile },
    );
    expect((await send({})).messages).toEqual([{ text: "Hi" }]);
    await send({});
    expect(requests[1].body.input.slice(1, 3)).toEqual(output);
  });
});
