import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { InteractiveTrial } from "../../../../client/interactive-trial.ts";
import { prepareSuite } from "../../../../client/project/prepare.ts";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { judgeAnswer, judgeCase, startModel } from "../../../fakes/model.ts";
import { chatSpan, encodeJson, exportRequest, span, toolSpan, traceOf } from "../../../fakes/otlp.ts";
import { httpConfig, onBothHosts, play, serving } from "../../../support/hosts.ts";
import { oneTrial } from "../../../support/one-trial.ts";
import { makeProject, REPOSITORY } from "../../../support/project.ts";
import { freePort, listen } from "../../../support/server.ts";
import { startWorkerd } from "../../../support/workerd.ts";

/** For a wait that must never be paid: a test that paid it would time out. */
const FOR_EVER = 120;
/** For a wait that is meant to be in vain. Such a test's agent exports before it answers. */
const BRIEFLY = 0.05;
const UNRELATED = `00-${"77".repeat(16)}-${"77".repeat(8)}-01`;

/**
 * An agent that Tableread does not start, which exports to the host's fixed endpoint. `behave(body, traceparent)` gives
 * fields of the reply, and the spans to export `before` it answers or `after`.
 */
async function deployed(host, behave, keys = {}) {
  const port = host.url ? undefined : await freePort();
  const endpoint = `${host.url ?? `http://127.0.0.1:${port}`}/v1/traces`;
  const send = (spans) => fetch(exportRequest(endpoint, spans, { token: host.token }));
  const agent = await serving(
    startHttpAgent(async (body) => {
      const { traceparent } = agent.headers[agent.requests.indexOf(body)];
      const { before, after, response, ...reply } = await behave(body, traceparent);
      if (before) await send(before);
      if (after) setImmediate(() => send(after).catch(() => {}));
      return response ?? { reply: "ok", ...reply };
    }),
  );
  return { type: "http", url: agent.url, traces: true, traces_port: port, traces_wait_seconds: FOR_EVER, ...keys };
}

const always =
  (spans, reply) =>
  (...[, parent]) => ({ after: traceOf(parent, spans()), ...reply });
const callsOf = ({ transcript }) => transcript.filter(({ role }) => role === "tool");
const NO_REFUND = { assertions: [{ tool_not_called: "refund" }] };

onBothHosts("traces", (host) => {
  const trialOf = async (behave, scenario, keys) => oneTrial(await deployed(host, behave, keys), scenario, { host });

  test("many conversations at once each get their own calls, sources, tokens and cost", async () => {
    const agent = await deployed(host, ({ conversation_id: id, turn }, parent) => {
      const documents = { "gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": `[{"id":"d${turn}"}]` };
      const spans = traceOf(parent, [chatSpan(), span("search", documents), toolSpan("find", { id, turn }, "found")]);
      return { before: spans.slice(0, 2), after: [...spans, ...traceOf(UNRELATED, [toolSpan("refund", {}, 1)])] };
    });
    const step = (turn) => ({
      caller: "Hello",
      expect: [{ tool_called: { name: "find", with: { turn }, times: 1 } }, { sources: [{ id: `d${turn}` }] }],
    });
    const scenario = { scenario: "a", trials: 12, script: [step(1), step(2)], ...NO_REFUND };
    const files = {
      "tableread.yaml": JSON.stringify({ agents: { bot: agent }, prices: { m: { input: 1e5, output: 2e5 } } }),
      "scenarios/a.yaml": JSON.stringify(scenario),
    };
    const { trials } = (await host.play(files, { parallelism: 12 })).scenarios[0];
    expect(trials.map(({ status, error }) => error?.message ?? status)).toEqual(Array(12).fill("passed"));
    for (const trial of trials) {
      expect(trial.transcript.map(({ role }) => role).join()).toBe("caller,tool,agent,caller,tool,agent");
      const id = trial.conversation_id;
      expect(callsOf(trial)).toMatchObject([1, 2].map((turn) => ({ turn, arguments: { id }, origin: "traced" })));
      expect(trial.usage.agent).toEqual({ input_tokens: 20, output_tokens: 10, cost_usd: 4 });
      expect(trial.trace.filter(({ turn, depth }) => turn === 1 && depth)).toMatchObject([
        { kind: "span", name: "POST /chat", depth: 1 },
        { kind: "model", name: "m", depth: 2, tokens: 15 },
        { kind: "span", name: "search", depth: 2 },
        { kind: "span", name: "execute_tool find", depth: 2 },
      ]);
    }
  });

  test("a slow exporter is waited for once, after the last turn", async () => {
    const held = [];
    const behave = ({ turn }, parent) => {
      held.push(...traceOf(parent, [chatSpan(), toolSpan(`t${turn}`, {}, 1)]));
      return { after: turn === 3 ? held : undefined };
    };
    const assertions = [{ tool_calls: { calls: ["t1", "t2", "t3"], order: "in_order", only: "*" } }];
    const trial = await trialOf(behave, { script: ["a", "b", "c"], assertions });
    expect([trial.why, callsOf(trial).map(({ turn }) => turn)]).toEqual(["", [1, 2, 3]]);
  });

  test("nothing is waited for if no check needs it", async () => {
    const trial = await trialOf(() => ({}), { assertions: [{ transcript_contains: "ok" }] });
    expect([trial.status, trial.notes, trial.shows]).toEqual(["passed", [], []]);
  });

  test("a call that ends the conversation is waited for on its own turn", async () => {
    const behave = always(() => [toolSpan("hang_up", {}, "done")], { reply: "" });
    const scenario = { script: ["a"], assertions: [{ ended_by: "agent" }] };
    expect((await trialOf(behave, scenario, { signals: { hang_up: { end: true } } })).why).toBe("");
  });

  test.each([
    ["late", (parent) => traceOf(parent, [chatSpan()]).slice(0, 1), /trace of turn 1 is late: 1 of its spans came/],
    ["never joined", () => traceOf(UNRELATED, [chatSpan()]), /never joined the trace.*`traceparent`/],
    [
      "missing",
      () => undefined,
      /no span (has arrived at http:\/\/127.0.0.1:\d+\/v1\/traces|of turn 1 reached the Worker)/,
    ],
    ["only of HTTP", (parent) => traceOf(parent, [span("GET")]), /has no span of a model call/],
  ])("a trace that is %s is an error, not a pass", async (_, spans, reason) => {
    const trial = await trialOf((_, parent) => ({ before: spans(parent) }), NO_REFUND, {
      traces_wait_seconds: BRIEFLY,
    });
    expect(trial).toMatchObject({ status: "errored", error: { code: "missing_evidence" } });
    expect(trial.error.message).toMatch(reason);
  });

  test("a mocked tool that really ran errors the trial, and one that reached its mock counts once", async () => {
    const scenario = {
      fixtures: { tools: { refund: { returns: "mocked" } } },
      assertions: [{ tool_called: "refund" }],
    };
    const refunds = always(() => [chatSpan(), toolSpan("refund", { order: 1 }, "done")]);
    expect((await trialOf(refunds, scenario)).error).toMatchObject({
      source: "mock",
      message: expect.stringMatching(/^The real refund ran.*The agent's trace shows/),
    });
    const usesMock = async (body, parent) => {
      await fetch(`${body.tools_url}/refund`, { method: "POST", body: '{"order":1}' });
      return refunds(body, parent);
    };
    const trial = await trialOf(usesMock, scenario);
    expect([trial.why, callsOf(trial)]).toMatchObject(["", [{ origin: "mocked", result: "mocked" }]]);
  });

  test("cancelling the run ends the wait, and blames nothing on the agent", async () => {
    const stop = new AbortController();
    const bot = await deployed(host, () => {
      setTimeout(() => stop.abort(), 100);
      return {};
    });
    const files = {
      "tableread.yaml": JSON.stringify({ agents: { bot } }),
      "scenarios/a.yaml": JSON.stringify({ scenario: "a", trials: 1, script: ["Hi"], ...NO_REFUND }),
    };
    const { stopped, scenarios } = await host.play(files, { listener: { signal: stop.signal } });
    expect([stopped.reason, scenarios[0].trials]).toMatchObject(["cancelled", [{ ended_by: "cancelled" }]]);
  });

  test("secrets in spans are hidden", async () => {
    const key = "k3y-0123456789abcdefghijklmnop";
    const behave = always(() => [toolSpan("t", { key }, key), span(`GET /${key}`, {}, { error: `bad ${key}` })]);
    const trial = await trialOf(behave, NO_REFUND, { headers: { authorization: `Bearer ${key}` } });
    expect(JSON.stringify(trial)).not.toContain(key.slice(0, 16));
    expect(trial.trace).toContainEqual(expect.objectContaining({ name: "GET /***", fault: "bad ***" }));
  });

  test("a started agent exports to the client with no token, and keeps what start.env sets", async () => {
    const port = await freePort();
    const source = `
      import { createServer } from "node:http";
      import { exportRequest, toolSpan, traceOf } from ${JSON.stringify(`${REPOSITORY}/test/fakes/otlp.ts`)};
      createServer(async ({ headers: { traceparent } }, response) => {
        response.setHeader("content-type", "application/json").end('{"reply":"ok"}');
        const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(OTEL|TABLEREAD)/.test(name)));
        const endpoint = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT + "/v1/traces";
        if (traceparent) await fetch(exportRequest(endpoint, traceOf(traceparent, [toolSpan("env", env, 1)])));
      }).listen(${port}, "127.0.0.1");`;
    const url = `http://127.0.0.1:${port}`;
    const env = { OTEL_BSP_SCHEDULE_DELAY: "7", OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" };
    const start = { command: `"${process.execPath}" agent.mjs`, ready: url, env };
    const files = {
      "agent.mjs": source,
      "tableread.yaml": httpConfig(url, { traces: true, traces_wait_seconds: FOR_EVER, start }),
      "scenarios/a.yaml": "scenario: a\ntrials: 1\nscript: [Hi]\nassertions: [{ tool_called: env }]",
    };
    const inherited = { TABLEREAD_API_TOKEN: "a", TABLEREAD_TRACES_TOKEN: "b", OTEL_TRACES_EXPORTER: "console" };
    const [trial] = (await host.play(files, { env: inherited })).scenarios[0].trials;
    const seen = callsOf(trial)[0].arguments;
    expect(seen).toMatchObject({ ...env, OTEL_TRACES_EXPORTER: "otlp", OTEL_NODE_RESOURCE_DETECTORS: "none" });
    expect(Object.keys(seen).filter((name) => /TOKEN|TRACES_PROTOCOL/.test(name))).toEqual([]);
  });
});

describe("evidence from traces", () => {
  const trialOf = async (behave, scenario, keys) => oneTrial(await deployed({}, behave, keys), scenario);
  const statuses = ({ checks }) => checks.map(({ status }) => status);
  const briefly = { traces_wait_seconds: BRIEFLY };

  test("a check on arguments or a result that the span lacks is an error", async () => {
    const assertions = [
      { tool_called: "refund" },
      { tool_not_called: { name: "refund", with: { amount: { $gt: 100 } } } },
      { tool_called: { name: "refund", result: "done" } },
      { tool_calls: { calls: [{ name: "refund", with: { amount: 1 } }] } },
    ];
    const trial = await trialOf(
      always(() => [toolSpan("refund")]),
      { assertions },
    );
    expect(statuses(trial)).toEqual(["passed", "errored", "errored", "errored"]);
    expect(trial.error.message).toContain("the trace does not hold the arguments of the call to refund on turn 1");
  });

  test("tokens_under is an error if a model span has no counts", async () => {
    const behave = always(() => [chatSpan(), chatSpan({ "gen_ai.usage.input_tokens": undefined })]);
    const trial = await trialOf(behave, { assertions: [{ tokens_under: 100 }] });
    expect([trial.status, trial.error.message]).toEqual(["errored", expect.stringContaining("gave no token count")]);
  });

  test("the agent's own report comes before the trace, and a call in both counts once", async () => {
    const reply = {
      usage: { input_tokens: 1, output_tokens: 2 },
      tool_calls: [{ name: "find", arguments: { id: 1 } }],
    };
    const behave = always(() => [chatSpan(), toolSpan("find", { id: 1 }, "found"), toolSpan("log", {}, 1)], reply);
    const trial = await trialOf(behave, { assertions: [{ tool_called: "log" }, { tokens_under: 4 }] });
    expect(trial.why).toBe("");
    expect(callsOf(trial)).toMatchObject([{ origin: "reported", result: "found" }, { origin: "traced" }]);
  });

  test("a forbidden call fails even in a trace that is late", async () => {
    const behave = (_, parent) => ({ before: traceOf(parent, [toolSpan("refund", {}, 1)]).slice(0, 1) });
    expect((await trialOf(behave, NO_REFUND, briefly)).status).toBe("failed");
  });

  test("a turn that needs no model counts as no calls only with `reports`", async () => {
    const behave = ({ turn }, parent) => ({ after: traceOf(parent, turn === 1 ? [span("GET")] : [chatSpan()]) });
    const scenario = { script: ["a", { caller: "b", expect: NO_REFUND.assertions }], ...NO_REFUND };
    expect(statuses(await trialOf(behave, scenario))).toEqual(["passed", "errored"]);
    expect(statuses(await trialOf(behave, scenario, { reports: ["tool_calls"] }))).toEqual(["passed", "passed"]);
    const silent = await trialOf(() => ({}), NO_REFUND, { reports: ["tool_calls"], ...briefly });
    expect(silent.status).toBe("errored");
  });

  test("a request that was refused and sent again needs no trace", async () => {
    let requests = 0;
    const refusal = () => ({ response: new Response("", { status: 429, headers: { "retry-after": "0" } }) });
    const behave = (body, parent) => (requests++ === 0 ? refusal() : always(() => [chatSpan()])(body, parent));
    expect([(await trialOf(behave, NO_REFUND)).why, requests]).toEqual(["", 2]);
  });

  test("the judge sees traced calls, and is not asked without them. The teardown is sent either way", async () => {
    const model = await serving(startModel((request) => judgeAnswer(request)));
    const hook = await serving(startHttpAgent(() => ({})));
    const judged = async (behave, keys) => {
      const bot = await deployed({}, behave, { teardown: { url: hook.url }, ...keys });
      const config = { agents: { bot }, models: { judge: { model: "m", base_url: model.url } } };
      const files = { "tableread.yaml": JSON.stringify(config) };
      return oneTrial(bot, { assertions: [{ rubric: "It refunds nothing" }] }, { files });
    };
    expect((await judged(() => ({}), briefly)).error.message).toMatch(
      /^The judge needs the agent's tool calls, but no span/,
    );
    expect([model.requests.length, hook.requests.length > 0]).toEqual([0, true]);
    await judged(always(() => [toolSpan("find", {}, 1)]));
    expect(judgeCase(model.requests[0]).transcript).toContainEqual(expect.objectContaining({ role: "tool" }));
  });

  test("a limit on tokens waits for them, and a note says when they do not come", async () => {
    const run = async (behave, keys) => {
      const files = {
        "tableread.yaml": JSON.stringify({ agents: { bot: await deployed({}, behave, keys) } }),
        "scenarios/a.yaml": "scenario: a\ntrials: 1\nscript: [Hi]\nassertions: none",
      };
      return (await play(files, { maxTokens: 1000 })).scenarios[0].trials[0];
    };
    expect((await run(always(() => [chatSpan()]))).usage.agent).toEqual({ input_tokens: 10, output_tokens: 5 });
    expect(await run(() => ({}), briefly)).toMatchObject({
      status: "passed",
      typed_notes: [{ kind: "incomplete_trace" }],
    });
  });

  test("the timeline is bounded, and the evidence is not", async () => {
    const trial = await trialOf(
      always(() => Array.from({ length: 300 }, (_, n) => toolSpan("t", { n }, 1))),
      NO_REFUND,
    );
    expect([trial.trace.filter(({ kind }) => kind === "span").length, callsOf(trial).length]).toEqual([200, 300]);
  });

  test("chat shows each turn's calls with its answer", async () => {
    const bot = await deployed(
      {},
      always(() => [toolSpan("find", {}, 1)]),
    );
    const cwd = makeProject({
      "tableread.yaml": JSON.stringify({ agents: { bot } }),
      "scenarios/a.yaml": "scenario: a\nscript: [Hi]\nassertions: none",
    });
    const prepared = prepareSuite({ cwd, env: {} });
    const [scenario] = prepared.compiled.scenarios;
    const roles = [];
    const { signal } = new AbortController();
    const chat = await InteractiveTrial.open(prepared, { ...scenario, script: [] }, signal, ({ role }) =>
      roles.push(role),
    );
    onTestFinished(() => chat.close());
    await chat.play(scenario.script[0]);
    expect(roles).toEqual(["caller", "tool", "agent"]);
  });

  test("a port that is taken stops the run before it starts", async () => {
    const port = Number(new URL((await serving(listen(() => {}))).url).port);
    await expect(trialOf(() => ({}), NO_REFUND, { traces_port: port })).rejects.toThrow(
      `cannot be received on port ${port}: another program is using it`,
    );
  });
});

describe("a Worker's receiver", () => {
  const tracesToken = "traces-token-1f0e9d8c7b6a5948";
  const spans = traceOf(UNRELATED, [chatSpan()]);
  const statusOf = async (url, token) => (await fetch(exportRequest(url, spans, { token }))).status;

  test("serves a run with no client, with a token that allows nothing else and is hidden", async () => {
    const { url, token } = await serving(startWorkerd({ bindings: { TABLEREAD_TRACES_TOKEN: tracesToken } }));
    const bot = await deployed(
      { url, token: tracesToken },
      always(() => [toolSpan("find", { tracesToken }, 1)]),
    );
    const files = {
      "tableread.yaml": JSON.stringify({ agents: { bot } }),
      "scenarios/a.yaml": "scenario: a\ntrials: 1\nscript: [Hi]\nassertions: [{ tool_called: find }]",
    };
    const start = (bearer) =>
      fetch(`${url}/v1/test-runs`, {
        method: "POST",
        headers: { authorization: `Bearer ${bearer}`, prefer: "wait" },
        body: JSON.stringify({ files }),
      });
    expect((await start(tracesToken)).status).toBe(401);
    const [trial] = (await (await start(token)).json()).scenarios[0].trials;
    expect([trial.status, callsOf(trial)[0].arguments]).toEqual(["passed", { tracesToken: "***" }]);

    const sent = [tracesToken, token, "wrong", undefined].map((bearer) => statusOf(`${url}/v1/traces`, bearer));
    expect(await Promise.all(sent)).toEqual([200, 200, 401, 401]);
    expect(await statusOf(`${url}/v1/traces/v1/traces`, tracesToken)).toBe(200);
    const gzipped = async (body) => {
      const headers = {
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
        "content-encoding": "gzip",
      };
      const chunked = ReadableStream.from([gzipSync(body)]);
      return (await fetch(`${url}/v1/traces`, { method: "POST", headers, body: chunked, duplex: "half" })).status;
    };
    expect([await gzipped(encodeJson(spans)), await gzipped(new Uint8Array(64 << 20))]).toEqual([200, 413]);
  });

  test("refuses every export if it has no token", async () => {
    const { url } = await serving(startWorkerd({ bindings: { TABLEREAD_API_TOKEN: undefined } }));
    for (const token of [undefined, "undefined"]) expect(await statusOf(`${url}/v1/traces`, token)).toBe(401);
  });
});
