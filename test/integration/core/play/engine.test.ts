import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { apiError, judgeAnswer, startModel } from "../../../fakes/model.ts";
import { httpConfig, manyScenarios, modelConfig, onBothHosts, serving } from "../../../support/hosts.ts";
import { freePort } from "../../../support/server.ts";

const project = (config, scenario) => ({ "tableread.yaml": config, "scenarios/a.yaml": scenario });
const firstTrial = (result) => result.scenarios[0].trials[0];
const TWO_TURNS = "scenario: a\nscript:\n  - one\n  - two\nassertions: [{ transcript_excludes: sorry }]\n";

const tools = ["desk.find", "desk.book", "transfer", "hang_up"].map((name) => ({ name }));
const signals = {
  "desk.book": { outcome: "booked", variables: { seat: "$.seat.row" } },
  transfer: { handoff: "$.team" },
  hang_up: { end: true },
};

onBothHosts("a run", (host) => {
  test.each(["chat", "responses"])("plays tools, signals and the judge over the %s API", async (api) => {
    const model = await serving(
      startModel((request) => {
        if (request.role === "judge") return judgeAnswer(request, (criterion) => criterion !== "It sings.");
        if (request.toolResults.length > 0)
          return `Done: ${request.toolResults.map((result) => result.content).join(" ")}`;
        return { toolCalls: [{ name: request.tools[0] }, { name: request.tools[1], arguments: { seat: { row: 7 } } }] };
      }),
    );
    const scenario = `scenario: books
fixtures:
  now: 2027-01-05T08:00:00+01:00
  variables: { hall: Odeon }
  tools:
    desk.find: { error: closed }
    desk.book: { returns: "row {{args.seat.row}} at {{hall}}" }
script:
  - caller: A seat at {{hall}} {{unknown}}
    expect: [{ contains: row 7 at Odeon }]
assertions:
  - outcome_is: booked
  - variable_equals: { seat: 7 }
  - rubric:
      - It books.
      - It sings.
`;
    const config = modelConfig(model.url, { api, tools, signals, prompt: "It is {{now}} at {{hall}}." });
    const result = await host.play(project(config, scenario), { failOnAny: true });
    expect(model.requests[0]).toMatchObject({
      system: "It is 2027-01-05T08:00:00+01:00 at Odeon.",
      lastUser: "A seat at Odeon {{unknown}}",
    });
    expect(firstTrial(result).checks.map(({ line, status }) => `${line} ${status}`)).toEqual([
      "10 passed",
      "12 passed",
      "13 passed",
      "15 passed",
      "16 failed",
    ]);
    expect(result).toMatchObject({
      verdict: "failed",
      failures: [{ assertion: "rubric", file: "scenarios/a.yaml", line: 16 }],
    });
    expect(result.usage).toEqual({
      agent: { input_tokens: 20, output_tokens: 10 },
      judge: { input_tokens: 10, output_tokens: 5 },
    });
  });

  test("asks no judge once a check has failed, and fails the expect of a step that was never sent", async () => {
    const calls = [{ name: "transfer", arguments: { team: "sales" } }, { name: "hang_up" }];
    const model = await serving(startModel(() => ({ toolCalls: calls })));
    const scenario =
      "scenario: a\nscript:\n  - one\n  - caller: two\n    expect: [{ excludes: x }]\nassertions: [{ handoff_to: sales }, { rubric: Polite. }]\n";
    const trial = firstTrial(
      await host.play(project(modelConfig(model.url, { tools, signals }), scenario), { failOnAny: true }),
    );
    expect(trial).toMatchObject({ status: "failed", ended_by: "agent" });
    expect(trial.checks.map((check) => check.status)).toEqual(["failed", "passed", "skipped"]);
    expect(model.requests).toHaveLength(1);
  });

  test("a failure after an unmocked call is the mock's fault, unless the call was forbidden", async () => {
    const model = await serving(
      startModel((request) => (request.toolResults.length ? "Sorry." : { toolCalls: [{ name: request.tools[0] }] })),
    );
    const scenarios = ["outcome_is: booked", "tool_not_called: desk.find"].map(
      (assertion, n) => `scenario: s${n}\nscript: [hi]\nassertions: [{ ${assertion} }]\n`,
    );
    const result = await host.play(project(modelConfig(model.url, { tools, signals }), scenarios.join("---\n")));
    expect(firstTrial(result)).toMatchObject({
      status: "errored",
      error: { source: "mock", message: expect.stringContaining("desk.find") },
    });
    expect(result.scenarios[1].status).toBe("failed");
  });

  test("stops a tool loop at its cap, and still grades it", async () => {
    const model = await serving(startModel((request) => ({ toolCalls: [{ name: request.tools[0] }] })));
    const scenario =
      "scenario: a\nmax_tool_steps: 40\nfixtures: { tools: { desk.find: { returns: 1 } } }\nscript: [hi]\nassertions: [{ tool_called: desk.find }]\n";
    const trial = firstTrial(await host.play(project(modelConfig(model.url, { tools }), scenario)));
    expect(trial).toMatchObject({
      status: "passed",
      ended_by: "max_tool_steps",
      notes: [expect.stringContaining("(40)")],
    });
    expect(model.requests).toHaveLength(41);
  });

  test("an agent that hangs fails at its timeout, with the transcript so far", async () => {
    const agent = await serving(
      startHttpAgent(({ turn }) => (turn === 1 ? { reply: "first" } : new Promise(() => {}))),
    );
    const result = await host.play(project(httpConfig(agent.url, { timeout_seconds: 1.5 }), TWO_TURNS));
    expect(firstTrial(result)).toMatchObject({ status: "failed", ended_by: "no_answer_in_time" });
    expect(firstTrial(result).transcript.map((entry) => entry.text)).toEqual(["one", "first", "two"]);
    expect(result.failures).toMatchObject([{ assertion: "answers", turn: 2, line: 4 }]);
  });

  test("a silent agent fails even with only negative assertions", async () => {
    const agent = await serving(startHttpAgent(() => ({ reply: " ", variables: {} })));
    expect(firstTrial(await host.play(project(httpConfig(agent.url), TWO_TURNS)))).toMatchObject({
      status: "failed",
      ended_by: "no_answer",
    });
  });

  test("an agent that cannot be reached is errored, with its URL", async () => {
    const url = `http://127.0.0.1:${await freePort()}/chat`;
    const result = await host.play(project(httpConfig(url), TWO_TURNS));
    expect(result).toMatchObject({ verdict: "errored", errored: 1, failures: [] });
    expect(firstTrial(result).error).toMatchObject({
      source: "agent_connection",
      message: expect.stringContaining(url),
    });
  });

  test("tool assertions are errors until the agent is known to report its calls", async () => {
    const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
    const scenario = "scenario: a\nscript: [hi]\nassertions: [{ tool_not_called: refund }]\n";
    expect((await host.play(project(httpConfig(agent.url), scenario))).verdict).toBe("errored");
    expect((await host.play(project(httpConfig(agent.url, { reports: ["tool_calls"] }), scenario))).verdict).toBe(
      "passed",
    );
  });

  test("a passing fault of the provider is retried within the turn", async () => {
    const faults = [
      apiError(429, "slow down", "rate_limit_exceeded", { "retry-after": "0" }),
      apiError(500, "oops"),
      { cut: true },
    ];
    const model = await serving(startModel(() => faults.shift() ?? "ok"));
    const trial = firstTrial(await host.play(project(modelConfig(model.url), TWO_TURNS)));
    expect(trial.status).toBe("passed");
    expect(model.requests.map((request) => request.lastUser)).toEqual(["one", "one", "one", "one", "two"]);
  });

  test("plays as many trials at once as `parallelism` says, each its own conversation", async () => {
    let [now, most] = [0, 0];
    const full = Promise.withResolvers();
    const agent = await serving(
      startHttpAgent(async () => {
        most = Math.max(most, ++now);
        if (now === 12) void sleep(100).then(full.resolve);
        await full.promise;
        now--;
        return { reply: "ok" };
      }),
    );
    const result = await host.play(project(httpConfig(agent.url), manyScenarios(10)), { trials: 5, parallelism: 12 });
    expect([result.verdict, most]).toEqual(["passed", 12]);
    expect(new Set(agent.requests.map((request) => request.conversation_id)).size).toBe(50);
    expect(agent.requests.every((request) => request.messages.length === 1)).toBe(true);
  });

  test("one failing scenario among nine is red, and fail_fast stops there", async () => {
    const agent = await serving(startHttpAgent(({ message }) => ({ reply: message === "s2" ? "no" : "ok" })));
    const files = project(httpConfig(agent.url), manyScenarios(10));
    expect(await host.play(files)).toMatchObject({
      verdict: "failed",
      passed: 9,
      blocking: 1,
      failures: [{ scenario: "s2" }],
    });
    const stopped = await host.play(files, { failFast: true, failOnAny: true, parallelism: 1 });
    expect(stopped).toMatchObject({ verdict: "failed", passed: 2, skipped: 7, stopped: { reason: "fail_fast" } });
  });

  test("a run of only skipped scenarios is not green, and one can still be run by name", async () => {
    const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
    const files = project(httpConfig(agent.url), manyScenarios(2, "skip: later\n"));
    expect(await host.play(files)).toMatchObject({ verdict: "errored", skipped: 2 });
    expect(await host.play(files, { names: ["s1"] })).toMatchObject({ verdict: "passed", passed: 1 });
  });

  test("a secret that the agent echoes is checked as it was said, and never shown", async () => {
    // Its middle is not hexadecimal, so that no random id in the result can contain it.
    const secret = 'sk-live "q7zx"/b2';
    const agent = await serving(startHttpAgent(() => ({ reply: `my key is ${secret}` })));
    const config = httpConfig(agent.url, { headers: { "x-key": `\${AGENT_KEY}` } });
    const scenario = "scenario: a\nscript: [hi]\nassertions: [{ transcript_excludes: sk-liv }]\n";
    const result = await host.play(project(config, scenario), { env: { AGENT_KEY: secret } });
    expect([result.verdict, agent.headers[0]["x-key"]]).toEqual(["failed", secret]);
    expect(JSON.stringify(result)).not.toContain("q7zx");
  });

  test("a result larger than a page and than a row arrives whole", async () => {
    const long = `ok ${"😀é".repeat(250_000)}`;
    const agent = await serving(startHttpAgent(() => ({ reply: long })));
    const result = await host.play(project(httpConfig(agent.url), manyScenarios(2)), { trials: 4 });
    expect(
      result.scenarios.map((scenario) => scenario.trials.filter((trial) => trial.transcript[1].text === long).length),
    ).toEqual([4, 4]);
  });
});
