import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { apiOf, complete } from "../../../../core/llm/complete.ts";
import { toolNames } from "../../../../core/llm/tool-names.ts";
import { LIMITS } from "../../../../core/util/limits.ts";
import { apiError } from "../../../fakes/model.ts";
import { modelForTest } from "../../../support/model.ts";

function call({ config, io }, timeoutMs?) {
  return complete({ config, role: "judge" }, { items: [apiOf(config).message("user", "Hello")] }, io, timeoutMs);
}

async function faultOf(outcome, settings = {}, timeoutMs?) {
  const model = await modelForTest([outcome], settings);
  const fault = await call(model, timeoutMs).catch((error) => error);
  expect(fault.blame).toBe("provider");
  expect(model.requests.length).toBeLessThanOrEqual(1);
  return fault;
}

const delta = (fields, finish_reason?) => ({ choices: [{ delta: fields, finish_reason }] });

describe.each([
  { api: "chat", stream: false },
  { api: "chat", stream: true },
  { api: "responses", stream: false },
  { api: "responses", stream: true },
])("$api, stream: $stream", (settings) => {
  test("reads text, calls and usage", async () => {
    const toolCalls = [
      { id: "a", name: "find", arguments: { city: "Zürich" } },
      { id: "b", name: "list" },
    ];
    const completion = await call(await modelForTest([{ text: "One moment 🙂", toolCalls }], settings));
    expect(completion).toMatchObject({
      texts: ["One moment 🙂"],
      calls: [
        { id: "a", name: "find", arguments: '{"city":"Zürich"}' },
        { id: "b", name: "list", arguments: "{}" },
      ],
      tokens: { input_tokens: 10, output_tokens: 5 },
    });
    expect(completion.firstOutputAt !== undefined).toBe(settings.stream);
  });

  test.each([true, "body"])("a cut connection is transient (%s)", async (cut) => {
    expect((await faultOf({ cut }, settings)).traits).toEqual({ transient: true });
  });

  test.each([true, "body"])("a stall ends at the deadline (%s)", async (stall) => {
    const fault = await faultOf({ stall }, settings, 80);
    expect(fault.traits).toEqual({ transient: true, timedOut: true });
    expect(fault.message).toContain("`models.judge.timeout_seconds`");
  });

  test("an error with status 200 is the provider's", async () => {
    const fault = await faultOf({ status: 200, body: { error: { message: "Upstream is busy", code: 429 } } }, settings);
    expect(fault.traits).toEqual({ transient: true, throttled: true });
    expect(fault.message).toContain("Upstream is busy");
  });

  test("an oversized answer is refused", async () => {
    const big = "x".repeat(LIMITS.answerBytes + 1);
    const last =
      settings.api === "chat"
        ? delta({ content: big }, "stop")
        : { type: "response.completed", response: { output: [{ big }] } };
    const fault = await faultOf(settings.stream ? { events: [last] } : big, settings);
    expect([fault.message, fault.traits]).toEqual([expect.stringContaining("larger than the limit"), {}]);
  });
});

describe("faults", () => {
  const ends = { endsRun: true };
  test.each([
    [apiError(408, "Timeout"), { transient: true }, "408"],
    [apiError(409, "Conflict"), { transient: true }, "409"],
    [{ status: 502, body: "<h1>Bad gateway</h1>" }, { transient: true }, "Bad gateway"],
    [apiError(500, "Never", undefined, { "x-should-retry": "false" }), { transient: false }, "Never"],
    [
      apiError(429, "Slow", "slow_down", { "retry-after": "2" }),
      { transient: true, throttled: true, retryAfterMs: 2000 },
      "Slow",
    ],
    [apiError(503, "Busy", "server_is_overloaded"), { transient: true, throttled: true, overloaded: true }, "Busy"],
    [
      { status: 429, body: [{ error: { code: 429, message: "You exceeded your current quota" } }] },
      { transient: true, throttled: true },
      "It said: You",
    ],
    [apiError(429, "Pay", "insufficient_quota"), ends, "quota is spent"],
    [apiError(429, "Pay", "project_spend_limit_exceeded"), ends, "quota is spent"],
    [apiError(401, "Who?"), ends, "No key was sent: set `models.judge.api_key`"],
    [{ status: 400, body: [{ error: { code: 400, message: "API key not valid." } }] }, ends, "`models.judge.api_key`"],
    [apiError(404, "No such model", "model_not_found"), ends, "`models.judge.model`"],
    [{ status: 404, body: "Not found" }, ends, "`models.judge.base_url`"],
    [apiError(400, "Too long", "context_length_exceeded"), {}, "Too long"],
    [{ status: 200, body: "<html>" }, { transient: true }, "did not answer in JSON"],
    [{ status: 200, body: { choices: [] } }, { transient: true }, "choices"],
    [{ events: [delta({ content: "Half" })] }, { transient: true }, "before the answer was whole"],
    [
      { events: [delta({ content: "Half" }), { error: { message: "Lost", type: "server_error" } }] },
      { transient: true },
      "Lost",
    ],
  ])("%j", async (outcome, traits, words) => {
    const fault = await faultOf(outcome);
    expect(fault.traits).toEqual(traits);
    expect(fault.message).toContain(words);
  });

  const transient = { transient: true };
  const half = { content: "Half" };
  const upstream = { code: 502, message: "Provider returned error", metadata: { raw: "node 7 is down" } };
  describe.each([false, true])("with status 200 (stream: %s)", (stream) => {
    test.each([
      [{ finish_reason: "error" }, 'finish reason "error"'],
      [{ finish_reason: "insufficient_system_resource" }, "insufficient_system_resource"],
      [{ finish_reason: "abort" }, "abort"],
      [{ finish_reason: "function_call_filter: MALFORMED_FUNCTION_CALL" }, "MALFORMED"],
      [{ finish_reason: "error", native_finish_reason: "OTHER" }, "(OTHER)"],
      [{ finish_reason: "stop", error: upstream }, "node 7 is down"],
    ])("a choice with %j", async (fields, words) => {
      const outcome = stream
        ? { events: [delta(half), { choices: [{ delta: {}, ...fields }] }, "[DONE]"] }
        : { status: 200, body: { choices: [{ message: half, ...fields }] } };
      expect(await faultOf(outcome)).toMatchObject({ traits: transient, message: expect.stringContaining(words) });
    });

    test.each([
      ["eos", undefined],
      ["end_turn", undefined],
      ["STOP", undefined],
      ["model_length", "length"],
      ["MAX_TOKENS", "length"],
      ["content_filter: PROHIBITED_CONTENT", "content_filter"],
    ])("the finish reason %s is no failure", async (finish_reason, stopped) => {
      const outcome = stream
        ? { events: [delta(half, finish_reason)] }
        : { status: 200, body: { choices: [{ message: half, finish_reason }] } };
      expect(await call(await modelForTest([outcome]))).toMatchObject({ texts: ["Half"], stopped });
    });
  });

  const sse = (body) => ({ status: 200, headers: { "content-type": "text/event-stream" }, body });
  test.each([
    ["chat", { events: ["[DONE]"] }, "neither an answer nor"],
    ["chat", { events: [delta({ role: "assistant", content: "" }), "[DONE]"] }, "neither an answer nor"],
    ["chat", { status: 200, body: { choices: [{ message: { content: "" }, finish_reason: null }] } }, "neither"],
    ["chat", { events: [delta({ tool_calls: [] }, "tool_calls")] }, "tool call that it does not hold"],
    [
      "chat",
      { events: [delta({ tool_calls: [{ function: { name: "f", arguments: '{"a":' } }] }), "[DONE]"] },
      "middle",
    ],
    ["chat", { status: 200, body: { code: 20015, message: "The node is draining" } }, "The node is draining"],
    ["chat", { status: 200, body: [{ error: { code: 500, message: "Internal" } }] }, "Internal"],
    ["chat", { status: 502, body: { error: upstream } }, "node 7 is down"],
    ["chat", sse(`data: ${JSON.stringify(delta(half))}\n\nevent: error\ndata: Gone\n\ndata: [DONE]\n\n`), "Gone"],
    ["responses", { status: 200, body: { status: "failed", error: null, output: [] } }, "status failed"],
    ["responses", { status: 200, body: { status: "in_progress", output: [] } }, "status"],
    ["responses", { events: [{ type: "response.completed", response: { status: "failed", output: [] } }] }, "failed"],
    [
      "responses",
      { status: 200, body: { status: "incomplete", incomplete_details: { reason: "server_error" }, output: [] } },
      "server_error",
    ],
  ])("on %s, %j is retried", async (api, outcome, words) => {
    const fault = await faultOf(outcome, { api });
    expect([fault.traits, fault.message]).toEqual([transient, expect.stringContaining(words)]);
  });

  const google = (quotaId) => {
    const details = [{ violations: [{ quotaId }] }, { "@type": "google.rpc.RetryInfo", retryDelay: "37s" }];
    return { status: 429, body: [{ error: { code: 429, message: "Check your plan and billing details.", details } }] };
  };
  const limited = (message, headers?) => apiError(429, message, "rate_limit_exceeded", headers);
  const resets = { "x-ratelimit-reset-requests": "120ms", "x-ratelimit-reset-tokens": "41.5s" };
  test.each([
    [google("GenerateRequestsPerMinutePerProjectPerModel"), 37_000],
    [limited("Please try again in 1m2.5s. Visit us."), 62_500],
    [limited("Please try again in 1.2s."), 1200],
    [limited("Please try again in 120ms."), undefined],
    [limited("Please retry after 44 seconds."), 44_000],
    [limited("Please retry after 44 seconds.", { "retry-after": "3" }), 3000],
    [limited("Slow", resets), 41_500],
    [limited("Slow", { ...resets, "x-ratelimit-remaining-requests": "0" }), 120],
    [limited("Slow", { "x-ratelimit-reset": "12" }), 12_000],
    [limited("Slow", { "x-ratelimit-reset": "4102444800000" }), 60_000],
    [limited("Slow", { "anthropic-ratelimit-tokens-reset": "2100-01-01T00:00:00Z" }), 60_000],
    [limited("Slow", { "x-ratelimit-reset": "soon" }), undefined],
  ])("%j asks for a wait of %s ms", async (outcome, retryAfterMs) => {
    expect((await faultOf(outcome)).traits).toEqual({ transient: true, throttled: true, retryAfterMs });
  });

  test.each([
    [google("GenerateRequestsPerDayPerProjectPerModel"), ends],
    [limited("Rate limit exceeded: free-models-per-day"), ends],
    [limited("Rate limit reached on tokens per day (TPD). Please try again in 2m."), ends],
    [limited("Insufficient balance. Please recharge."), ends],
    [limited("Request too large for m on tokens per min (TPM)"), {}],
  ])("%j is not waited for", async (outcome, traits) => {
    expect((await faultOf(outcome)).traits).toEqual(traits);
  });

  test.each([
    apiError(404, "This model is only supported in v1/responses and not in v1/chat/completions."),
    { status: 400, body: { error: { message: "Failed", metadata: { raw: "Please use /v1/responses instead." } } } },
  ])("%j names the Responses API", async (outcome) => {
    expect((await faultOf(outcome)).message).toContain("set `api: responses` on `models.judge`");
  });

  test("a streamed response that failed is classified by its code", async () => {
    const failed = { type: "response.failed", response: { error: { code: "insufficient_quota", message: "Pay" } } };
    expect((await faultOf({ events: [failed] }, { api: "responses" })).traits).toEqual(ends);
  });

  test("a key that no header can carry ends the run, and is not shown", async () => {
    const fault = await faultOf("unused", { api_key: "sk-one\ntwo" });
    expect(fault.traits).toEqual(ends);
    expect(fault.message).not.toContain("sk-one");
  });

  test("a stopped run is not a provider fault", async () => {
    const reason = new Error("cancelled");
    const model = await modelForTest(() => {
      model.stop.abort(reason);
      return { stall: true };
    });
    await expect(call(model)).rejects.toBe(reason);
  });
});

describe("requests", () => {
  test("hold nothing from the environment and no sampling parameter", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    for (const name of ["OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"]) vi.stubEnv(name, "ambient");
    vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-extra: ambient");
    const model = await modelForTest(["Hi"]);
    await call(model);
    const [{ headers, body }] = model.requests;
    expect(JSON.stringify(headers)).not.toMatch(/ambient|authorization|stainless/);
    expect(Object.keys(body).sort()).toEqual(["messages", "model"]);
  });

  test("carry the key, headers, query and options", async () => {
    const settings = { api_key: "k\n", headers: { "X-Team": "a" }, query: { v: "1&2" }, options: { temperature: 0 } };
    const model = await modelForTest(["Hi"], settings, { apiKey: "k" });
    await call(model);
    expect(model.requests).toMatchObject([
      { path: "/v1/chat/completions?v=1%262", headers: { "x-team": "a" }, body: { temperature: 0 } },
    ]);
  });

  test.each([
    [undefined, "/responses"],
    ["https://eu.api.openai.com/v1", "/responses"],
    ["https://api.openai.com.example/v1", "/chat/completions"],
  ])("base URL %s defaults to %s", (base_url, path) => {
    expect(apiOf({ base_url }).path).toBe(path);
  });
});

test("words do not make up for a call that the provider lost, unless no tool was offered", async () => {
  const choices = [{ message: { content: "One moment.", tool_calls: [] }, finish_reason: "tool_calls" }];
  const model = await modelForTest(() => ({ status: 200, body: { choices } }));
  const request = { items: [{ role: "user", content: "Refund it" }], tools: [{ name: "refund" }] };
  await expect(complete({ config: model.config, role: "agent" }, request, model.io)).rejects.toMatchObject({
    blame: "provider",
    traits: { transient: true },
  });
  expect((await call(model)).texts).toEqual(["One moment."]);
});

describe("a refusal that names no field", () => {
  const user = { role: "user", content: "Hi" };
  const following = (answer, { config, io }) =>
    complete({ config, role: "agent" }, { items: [user, { role: "assistant", ...answer }, user] }, io);
  const thoughtful = { content: "Hello", reasoning_content: "Greet." };
  const parts = ["Hel", "lo"].map((text) => ({ type: "text", text }));
  test.each([
    [thoughtful, { content: "Hello" }],
    [{ content: parts }, { content: "Hello" }],
  ])("gets %j again in plain form, for that request only", async (answer, plain) => {
    const model = await modelForTest([apiError(400, "Invalid request"), "One", "Two"]);
    await following(answer, model);
    await following(answer, model);
    const sent = model.requests.map(({ body }) => body.messages[1]);
    expect(sent).toEqual([answer, plain, answer].map((each) => ({ role: "assistant", ...each })));
  });

  test("is the one that is shown, if the plain form is refused too", async () => {
    const model = await modelForTest([apiError(400, "Too long"), apiError(400, "A signature is missing")]);
    await expect(following(thoughtful, model)).rejects.toThrow("Too long");
    expect(model.requests).toHaveLength(2);
  });
});

describe("streamed calls", () => {
  const piece = (index, id, name, text) => ({ index, id, function: { name, arguments: text } });
  const _ = undefined;
  test.each([
    [
      "sharing index 0",
      [piece(0, "a", "f", '{"n":'), piece(0, _, _, "1}"), piece(0, "b", "f", '{"n":'), piece(0, _, _, "2}")],
    ],
    ["without an index", [piece(_, "a", "f", '{"n":1}'), piece(_, "b", "f", '{"n":2}')]],
    ["without an index or an id", [piece(_, "", "f", '{"n":1}'), piece(_, "", "f", '{"n":2}')]],
    [
      "interleaved",
      [piece(0, "a", "f", '{"n":'), piece(1, "a", "f", '{"n":'), piece(0, _, _, "1}"), piece(1, _, _, "2}")],
    ],
    ["that repeat their name", [piece(0, "a", "f", '{"n":'), piece(0, "a", "f", "1}"), piece(1, "b", "f", { n: 2 })]],
  ])("%s stay two calls", async (_name, pieces) => {
    const events = [...pieces.map((one) => delta({ tool_calls: [one] })), "[DONE]"];
    const { calls } = await call(await modelForTest([{ events }], { stream: true }));
    expect(calls.map((one) => one.name + one.arguments)).toEqual(['f{"n":1}', 'f{"n":2}']);
    expect(new Set(calls.map((one) => one.id)).size).toBe(2);
  });
});

test("any set of tool names maps to allowed names and back", async () => {
  const ending = fc.string({ unit: fc.constantFrom("a", ".", "_", "2", "é"), minLength: 1, maxLength: 3 });
  const name = fc.tuple(fc.constantFrom("", "x".repeat(63)), ending).map((parts) => parts.join(""));
  const property = fc.property(fc.uniqueArray(name, { minLength: 8, maxLength: 30 }), (names) => {
    const { toProvider, fromProvider } = toolNames(names);
    for (const sent of names.map(toProvider)) expect(sent).toMatch(/^[\w-]{1,64}$/);
    expect(names.map(toProvider).map(fromProvider)).toEqual(names);
  });
  await fc.assert(property, { seed: 1 });
});
