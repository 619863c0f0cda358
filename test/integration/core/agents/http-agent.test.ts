import { expect, onTestFinished, test } from "vitest";
import { httpAgent } from "../../../../core/agents/http/index.ts";
import { NetworkError } from "../../../../core/net/io.ts";
import { LIMITS } from "../../../../core/util/limits.ts";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { freePort, listen } from "../../../support/server.ts";

const transport = {
  fetch: (url, request) =>
    fetch(url, request).catch(({ cause }) => {
      throw new NetworkError(String(cause?.message), cause?.code !== "ECONNREFUSED");
    }),
};

const said = 'a "quote", a \\ and\n{{';
const firstTurn = {
  conversationId: "c-1",
  turn: 1,
  message: { text: said },
  history: [{ role: "agent", text: "Welcome back" }],
  transcript: [{ role: "caller", turn: 1, text: said }],
  variables: { tier: "gold" },
  channel: "text",
  now: "2027-01-05T10:00:00+01:00",
  toolsUrl: "http://127.0.0.1/t/tools",
  mcpUrl: "http://127.0.0.1/t/mcp",
  timeoutMs: 10_000,
};

function send(config, exchange = {}, signal = new AbortController().signal) {
  const io = { transport, now: Date.now, signal };
  return httpAgent.send(httpAgent.schema.parse({ type: "http", ...config }), { ...firstTurn, ...exchange }, io);
}

async function untilTestEnds(starting) {
  const server = await starting;
  onTestFinished(server.close);
  return server;
}

async function replyTo(answer) {
  const { url } = await untilTestEnds(startHttpAgent(() => answer));
  return send({ url });
}

test("posts the default request with the agent's headers", async () => {
  const agent = await untilTestEnds(startHttpAgent(() => ({ reply: "Hello" })));
  const reply = await send({ url: agent.url, headers: { Accept: "*/*", "X-Key": "k" } });
  expect(reply).toEqual({ messages: [{ text: "Hello" }], reportedCalls: [], capabilities: [] });
  expect(agent.headers[0]).toMatchObject({ accept: "*/*", "x-key": "k" });
  expect(agent.requests).toEqual([
    {
      conversation_id: "c-1",
      turn: 1,
      message: said,
      messages: [
        { role: "assistant", content: "Welcome back" },
        { role: "user", content: said },
      ],
      variables: { tier: "gold" },
      channel: "text",
      now: firstTurn.now,
      caller_id: null,
      input: null,
      attachments: [],
      tools_url: firstTurn.toolsUrl,
      mcp_url: firstTurn.mcpUrl,
    },
  ]);
  await send({ url: agent.url }, { turn: 0, message: null, history: [], transcript: [] });
  expect(agent.requests[1]).toMatchObject({ turn: 0, message: null, messages: [] });
});

test("reads each field, leniently", async () => {
  const reply = await replyTo({
    reply: ["One", "", "Two"],
    buttons: ["Yes", { label: "No", value: 0 }],
    cards: [{ title: null, image: "a.png" }],
    tool_calls: [
      { name: "find", arguments: '{"day":2}', result: null, error: null },
      { function: { name: "book" }, error: { code: 7 } },
    ],
    variables: { day: 2 },
    output: null,
    outcome: "booked",
    handoff: "desk",
    guardrails: [{ name: "pii", passed: true, reason: null }],
    end: true,
    usage: { prompt_tokens: 5, completion_tokens: 2 },
    request_id: "ignored",
  });
  expect(reply).toEqual({
    messages: [
      { text: "One" },
      { text: "Two", buttons: [{ label: "Yes" }, { label: "No", value: 0 }], cards: [{ image: "a.png" }] },
    ],
    reportedCalls: [
      { name: "find", arguments: { day: 2 }, result: null },
      { name: "book", arguments: {}, error: '{"code":7}' },
    ],
    state: {
      variables: { day: 2 },
      output: null,
      outcome: "booked",
      handoff: "desk",
      guardrails: [{ name: "pii", passed: true }],
      end: true,
    },
    tokens: { input_tokens: 5, output_tokens: 2 },
    capabilities: ["tool_calls", "handoff", "usage"],
  });
});

test("an empty field shows that the agent reports it, and adds nothing else", async () => {
  const reply = await replyTo({ reply: null, tool_calls: [], handoff: null, end: false });
  expect(reply).toEqual({ messages: [], reportedCalls: [], capabilities: ["tool_calls", "handoff"] });
});

const status = (code, body = "", headers = {}) => new Response(body, { status: code, headers });
const slowDown = { transient: true, throttled: true, retryAfterMs: 2000 };

test.each([
  [/none of the fields.*`reply`.*\{ data: \{ answer: string \} \}/, "agent", {}, { data: { answer: "Hi" } }],
  [/invalid `reply`.*\{ reply: \{ text: string \} \}/, "agent", {}, { reply: { text: "Hi" } }],
  [/invalid `tool_calls\[0\].name`/, "agent", {}, { tool_calls: [{ tool: "a" }] }],
  [/invalid `usage`/, "agent", {}, { usage: { tokens: 9 } }],
  [/not an object/, "agent", {}, ["Hi"]],
  [/not valid JSON.*`url`.*It sent: \{"reply"/, "agent", {}, status(200, '{"reply"')],
  [/an empty body/, "agent", {}, status(200)],
  [/an HTML page.*`url`/, "agent", {}, status(200, "<!DOCTYPE html><p>Sign in")],
  [/limit of 2 MB/, "agent", {}, status(200, " ".repeat(LIMITS.answerBytes + 1))],
  [/HTTP 502 with an HTML page/, "agent", {}, status(502, "<html>Bad gateway")],
  [/HTTP 503.*log/, "agent", { throttled: true }, status(503)],
  [/HTTP 503.*`parallelism`/, "agent", slowDown, status(503, "", { "retry-after": "2" })],
  [/HTTP 429.*`parallelism`/, "agent_connection", slowDown, status(429, "", { "retry-after": "2" })],
  [/HTTP 401.*`headers`.*bad key/, "agent_connection", {}, status(401, "bad key")],
  [/HTTP 404.*`url`/, "agent_connection", {}, status(404)],
])("%s is blamed on %s", async (message, blame, traits, answer) => {
  const fault = await replyTo(answer).catch((error) => error);
  expect(fault.message).toMatch(message);
  expect({ blame: fault.blame, traits: fault.traits }).toEqual({ blame, traits });
});

test("a truncated response is the agent's fault", async () => {
  const { url } = await untilTestEnds(
    listen((_, response) => response.write('{"reply":', () => response.socket.end())),
  );
  await expect(send({ url })).rejects.toMatchObject({ blame: "agent", message: expect.stringContaining("cut its") });
});

test.each([
  ["never begins", () => {}],
  ["never ends", (_, response) => response.write("{")],
])("an answer that %s times out", async (_, handler) => {
  const { url } = await untilTestEnds(listen(handler));
  await expect(send({ url, timeout_seconds: 0.1 }, { timeoutMs: 100 })).rejects.toMatchObject({
    blame: "agent",
    traits: { timedOut: true },
    message: expect.stringMatching(/0\.1 s.*`timeout_seconds`/),
  });
});

test("an unreachable agent is named with the cause, and without its query", async () => {
  const url = `http://127.0.0.1:${await freePort()}/chat`;
  const fault = await send({ url: `${url}?key=hush` }).catch((error) => error);
  expect(fault).toMatchObject({ blame: "agent_connection", traits: { transient: true } });
  expect(fault.message).toContain(`${url} could not be reached: connect ECONNREFUSED`);
});

test("`query` is added to the URL's own", async () => {
  const { url } = await untilTestEnds(
    listen((request, response) => response.end(JSON.stringify({ reply: request.url }))),
  );
  expect((await send({ url: `${url}/c?a=1`, query: { b: "x&y" } })).messages).toEqual([{ text: "/c?a=1&b=x%26y" }]);
});

test("stopping the run throws its reason, not a fault", async () => {
  const [run, reason] = [new AbortController(), new Error("stopped")];
  const { url } = await untilTestEnds(listen(() => run.abort(reason)));
  await expect(send({ url }, {}, run.signal)).rejects.toBe(reason);
});
