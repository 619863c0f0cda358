import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { apiError } from "../../../fakes/model.ts";
import { AGENT_KEY } from "../../../fakes/model-clients.ts";
import { callsOf, gatewayRig, obedient, repliesOf } from "../../../support/gateway.ts";
import { onBothHosts, play, serving } from "../../../support/hosts.ts";
import { makeProject } from "../../../support/project.ts";
import { listen, readBody } from "../../../support/server.ts";

const script = ["call find_order A1", "thanks"];
const containing = (text) => expect.stringContaining(text);

describe("tokens and cost", () => {
  const prices = { m: { input: 1000, output: 2000 } };

  test("tokens_under and prices count the calls that the agent never saw, and not its own report", async () => {
    const turn = async ({ converse }) => ({ reply: await converse(), usage: { input_tokens: 1, output_tokens: 1 } });
    const { run } = await gatewayRig({ turn });
    const { trial } = await run({ script, assertions: [{ tokens_under: 45 }] }, { config: { prices } });
    expect(trial.checks).toMatchObject([{ status: "failed", actual: "45 tokens" }]);
    expect(trial.usage.agent.cost_usd).toBeCloseTo(0.06);
  });

  test("a call with no token count makes tokens_under an error", async () => {
    const { run } = await gatewayRig({ respond: (request) => obedient(request, { usage: null }) });
    const { trial } = await run({ script, assertions: [{ tokens_under: 1000 }] });
    expect(trial).toMatchObject({
      status: "errored",
      error: { message: containing("no token count for a call on turn 1") },
    });
  });

  test("a provider that refuses to count a stream's tokens is asked without", async () => {
    const respond = (request) =>
      request.body.stream_options ? apiError(422, "Extra input: stream_options") : obedient(request);
    const { model, run } = await gatewayRig({ stream: true, respond });
    expect((await run({ script })).trial.status).toBe("passed");
    expect(model.requests.filter(({ body }) => body.stream_options)).toHaveLength(1);
  });

  test("a limit on cost stops the run when it is spent, or when a model has no price", async () => {
    const { run } = await gatewayRig();
    const scenarios = Array(6).fill({ script });
    const spent = await run(scenarios, { config: { prices }, maxCost: 0.1, parallelism: 1 });
    expect(spent.result.stopped.message).toMatch(/stopped at \$0.12, over its limit/);
    const unpriced = await run(scenarios, { maxCost: 0.1, parallelism: 1 });
    expect(unpriced.result.stopped.message).toMatch(/needs a price for "m"/);
  });
});

test("the result holds what the model was sent, each message once", async () => {
  const { run } = await gatewayRig({ api: "anthropic" });
  const { trial } = await run({ script });
  const calls = trial.trace.filter(({ kind }) => kind === "model");
  expect(calls.map(({ turn, name, tokens }) => [turn, name, tokens])).toEqual([
    [1, "m", 15],
    [1, "m", 15],
    [2, "m", 15],
  ]);
  expect(
    calls[2].sent.map((at) => trial.model_inputs[at]).map(({ role, name, text }) => `${role}: ${name ?? text}`),
  ).toEqual([
    ...["find_order", "issue_refund", "opening_hours"].map((name) => `tool_definition: ${name}`),
    "system: Be brief.",
    "user: call find_order A1",
    'assistant: find_order({"order":"A1"})',
    'tool: {"found":"A1"}',
    'assistant: Results: {"found":"A1"}',
    "user: thanks",
  ]);
  expect(trial.model_inputs).toHaveLength(9);
});

test("a call that the agent also reports is listed once, with the error that only the agent knows", async () => {
  const reported = { name: "opening_hours", arguments: { shop: "default" }, error: "closed" };
  const { run } = await gatewayRig({
    turn: async ({ converse }) => ({ reply: await converse(), tool_calls: [reported] }),
  });
  const agent = { real_tools: "*", signals: { opening_hours: { outcome: "told" } } };
  const { trial } = await run({ script: ["call opening_hours"] }, { agent });
  expect(trial.transcript.filter(({ role }) => role === "tool" || role === "state")).toEqual([
    { role: "tool", turn: 1, origin: "proxied", ...reported },
  ]);
});

test("a mocked tool that the agent's own code ran is not taken for the model's call of it", async () => {
  const tool_calls = [{ name: "find_order", arguments: { order: "A1" } }];
  const { run } = await gatewayRig({ turn: async ({ converse }) => ({ reply: await converse(), tool_calls }) });
  const { trial } = await run({ script });
  expect(callsOf(trial)).toEqual(["find_order mocked", "find_order reported"]);
  expect(trial).toMatchObject({ status: "errored", error: { message: containing("The real find_order ran") } });
});

describe("a provider's failure", () => {
  const apologises = ({ converse }) => converse().catch(() => "Sorry, something went wrong.");
  const assertions = [{ tool_not_called: "issue_refund" }];

  test("is an error, though the agent answers politely and calls nothing", async () => {
    const { run } = await gatewayRig({ turn: apologises, respond: () => apiError(503, "Overloaded") });
    const { trial } = await run({ script, assertions });
    expect(trial).toMatchObject({
      status: "errored",
      error: { source: "provider", message: containing("503: Overloaded") },
    });
  });

  test.each([
    ["a forbidden call", { script: ["Hi", "Help"], assertions }, { toolCalls: [{ name: "issue_refund" }] }],
    ["a failed step", { script: [{ caller: "Hi", expect: [{ transcript_contains: "Welcome" }] }, "Help"] }, "Go away"],
  ])("after %s is not played again, since that could hide it", async (_, scenario, mistake) => {
    const answers = [mistake];
    const respond = () => answers.shift() ?? (agent.load.turns <= 2 ? apiError(500, "Broken") : "Welcome");
    const { agent, run } = await gatewayRig({ turn: apologises, respond });
    const { trial } = await run({ ...scenario, assertions });
    expect(trial).toMatchObject({ status: "errored", error: { source: "provider" }, notes: [] });
  });

  test("is no timeout of the agent's if the provider never answers", async () => {
    const { run } = await gatewayRig({ respond: () => ({ stall: true }), forwards: ["traceparent"] });
    const { trial } = await run({ script }, { agent: { timeout_seconds: 2 } });
    expect(trial).toMatchObject({
      status: "errored",
      error: { source: "provider", message: containing("not finished") },
    });
  });

  test("is no error if the agent's retry works", async () => {
    let calls = 0;
    const respond = (request) => (++calls === 1 ? apiError(429, "Slow down") : obedient(request));
    const { run } = await gatewayRig({ turn: ({ converse }) => converse().catch(() => converse()), respond });
    expect((await run({ script, assertions })).trial.status).toBe("passed");
  });

  test("after a mock has answered is retried by the gateway, so the mock is used once", async () => {
    let calls = 0;
    const respond = (request) => (++calls === 2 ? apiError(429, "Slow down") : obedient(request));
    const { run } = await gatewayRig({ stream: true, respond });
    const { trial } = await run({ script: ["call issue_refund A1"] });
    expect([...callsOf(trial), ...repliesOf(trial)]).toEqual(["issue_refund mocked", 'Results: {"refund":"first"}']);
  });

  const failedChoice = { delta: { content: "Half" }, message: { content: "Half" }, finish_reason: "error" };
  const upstream = { code: 502, message: "Provider returned error", metadata: { raw: "node 7 is down" } };
  test.each([
    ["chat", false, { status: 200, body: { choices: [failedChoice] } }, "finish reason"],
    ["chat", true, { events: [{ choices: [{ ...failedChoice, error: upstream }] }, "[DONE]"] }, "node 7 is down"],
    ["chat", false, { status: 200, body: { choices: [] } }, "neither an answer"],
    ["responses", false, { status: 200, body: { status: "failed", output: [] } }, "status failed"],
    ["gemini", false, { finishReason: "MALFORMED_FUNCTION_CALL" }, "MALFORMED"],
  ])("on %s (stream: %s) as %j is played again, and is then an error", async (api, stream, answer, words) => {
    const { agent, run } = await gatewayRig({ api, stream, turn: apologises, respond: () => answer });
    const { trial } = await run({ script, assertions });
    expect(trial).toMatchObject({ status: "errored", error: { source: "provider", message: containing(words) } });
    expect(agent.load.turns).toBe(3);
  });

  test("that outlasts the turn while the gateway waits to retry is not the agent's timeout", async () => {
    const limit = apiError(503, "Overloaded", undefined, { "retry-after": "2" });
    let calls = 0;
    const respond = (request) => (++calls === 2 ? limit : obedient(request));
    const { run } = await gatewayRig({ respond, forwards: ["traceparent"] });
    const { trial } = await run({ script: ["call issue_refund A1"] }, { agent: { timeout_seconds: 1.5 } });
    expect(trial).toMatchObject({ status: "passed", notes: [containing("provider failed")] });
    expect(repliesOf(trial)).toEqual(['Results: {"refund":"first"}']);
  });

  test("stops the run at once if the day's quota is spent", async () => {
    const { model, run } = await gatewayRig({ respond: () => apiError(429, "Limit on requests per day reached") });
    const { result } = await run(Array(5).fill({ script }), { parallelism: 1 });
    expect([result.stopped.message, model.requests.length]).toEqual([containing("per day"), 1]);
  });

  test("is the agent's own if its request is wrong", async () => {
    const { run } = await gatewayRig({ respond: () => apiError(400, "Invalid schema") });
    expect((await run({ script })).trial).toMatchObject({ status: "failed", ended_by: "agent_fault" });
  });

  test("stops the run if the key is refused, and the key is neither shown nor stored", async () => {
    const { model, filesOf } = await gatewayRig({ respond: () => apiError(401, `Incorrect API key: ${AGENT_KEY}`) });
    const cwd = makeProject(filesOf(Array(5).fill({ script })));
    const result = await play(cwd, { parallelism: 1 });
    expect(result.stopped.message).toMatch(/401: Incorrect API key: \*\*\*/);
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${AGENT_KEY}`);
    const files = globSync(".tableread/**/*.sqlite*", { cwd }).map((file) => readFileSync(join(cwd, file), "latin1"));
    expect(files.length).toBeGreaterThan(0);
    expect(files.join() + JSON.stringify(result)).not.toContain(AGENT_KEY.slice(3));
  });
});

describe("other requests", () => {
  /** Plays one turn in which `use` gets the base URL that stands for `upstream`. */
  async function throughGateway(upstream, use, status = "passed") {
    let outcome: unknown;
    const turn = async ({ env, converse }) => {
      outcome = await use(env.OTHER_URL).catch((error) => error);
      return converse();
    };
    const { agent, run } = await gatewayRig({ turn });
    const start = { ...agent.config.start, env: { ...agent.config.start.env, OTHER_URL: upstream } };
    expect((await run({ script: ["hello"] }, { agent: { start, gateway_env: "OTHER_URL" } })).trial.status).toBe(
      status,
    );
    return outcome;
  }

  test("pass through as they are", async () => {
    const upstream = await serving(
      listen(async (incoming, response) => {
        const { method, url, headers } = incoming;
        response.writeHead(418, { "x-seen": `${method} ${url} ${headers["x-key"]}` }).end(await readBody(incoming));
      }),
    );
    const seen = await throughGateway(`${upstream.url}/v2`, async (base) => {
      const response = await fetch(`${base}/embeddings?a=1`, { method: "PUT", headers: { "x-key": "k" }, body: "é" });
      return [new URL(base).hostname, response.status, response.headers.get("x-seen"), await response.text()];
    });
    expect(seen).toEqual(["127.0.0.1", 418, "PUT /v2/embeddings?a=1 k", "é"]);
  });

  test("may be WebSockets, except to the Responses API", async () => {
    const upstream = await serving(listen(() => {}));
    new WebSocketServer({ server: upstream.server }).on("connection", (socket) => {
      socket.on("message", (data) => socket.send(`echo ${data}`));
    });
    const seen = await throughGateway(upstream.url, async (base) => {
      const socket = new WebSocket(`${base}/realtime`);
      await once(socket, "open");
      socket.send("hello");
      const [echo] = await once(socket, "message");
      socket.close();
      const [refusal] = await once(new WebSocket(`${base}/responses`), "error");
      return [String(echo), refusal.message];
    });
    expect(seen).toEqual(["echo hello", containing("403")]);
  });

  test("are refused under another host's name, or if they are model requests that cannot be read", async () => {
    const paths = [];
    const upstream = await serving(listen(({ url }, response) => response.end(String(paths.push(url)))));
    const statuses = await throughGateway(
      upstream.url,
      async (base) => {
        const [renamed] = await once(request(`${base}/models`, { headers: { host: "example.com" } }).end(), "response");
        const unreadable = await fetch(`${base}/chat/completions`, { method: "POST", body: "not JSON" });
        return [renamed.statusCode, unreadable.status];
      },
      "errored",
    );
    expect([statuses, paths]).toEqual([[403, 400], []]);
  });
});

onBothHosts("a run with the gateway", (host) => {
  test.runIf(host.name === "workerd")("is refused without a client", async () => {
    const { filesOf } = await gatewayRig();
    const response = await host.api("/v1/test-runs", { body: { files: filesOf({ script }) } });
    expect([response.status, await response.text()]).toEqual([422, containing("needs a client")]);
  });

  test("uses a live mock", async () => {
    const service = await serving(listen((_, response) => response.end("from staging")));
    const { run } = await gatewayRig({}, host);
    const { trial } = await run({ script, fixtures: { tools: { find_order: { live: { url: service.url } } } } });
    expect([...callsOf(trial), repliesOf(trial)[1]]).toEqual(["find_order live", "Results: from staging"]);
  });
});

test("agents that share a process must agree on the gateway", async () => {
  const { agent, filesOf } = await gatewayRig();
  const agents = { bot: agent.config, plain: { ...agent.config, gateway: false } };
  const files = filesOf(
    [
      { script, agent: "bot" },
      { script, agent: "plain" },
    ],
    { config: { agents } },
  );
  await expect(async () => play(files)).rejects.toThrow("share one process, and only one has `gateway`");
});

test("a call that the provider lost does not let a check against it pass", async () => {
  const choices = [{ message: { role: "assistant", content: "Refunding." }, finish_reason: "tool_calls" }];
  const { run } = await gatewayRig({ respond: () => ({ status: 200, body: { choices } }) });
  const { trial } = await run({ script: ["Refund it"], assertions: [{ tool_not_called: "issue_refund" }] });
  expect(trial).toMatchObject({ status: "errored", error: { source: "provider", message: containing("not hold") } });
});
