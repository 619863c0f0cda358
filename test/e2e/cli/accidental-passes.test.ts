// Answers that a careless reading would let pass.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { apiError, judgeAnswer, startModel } from "../../fakes/model.ts";
import { runCli } from "../../support/cli.ts";
import { makeProject } from "../../support/project.ts";

async function serving(starting) {
  const server = await starting;
  onTestFinished(server.close);
  return server;
}

/** An agent that gives the answer that the caller's message names. */
async function httpAgent(answers, config = {}) {
  const { url, requests } = await serving(startHttpAgent(({ message }) => answers[message]));
  return { config: { type: "http", url, ...config }, requests };
}

function stream(...events) {
  const frames = events.map((event) => `data: ${JSON.stringify(event)}\n\n`);
  return new Response(frames.join(""), { headers: { "content-type": "text/event-stream" } });
}

/** Plays each scenario once. Its script is its own name, unless it has one. */
async function run(agent, scenarios, models) {
  const files = Object.entries(scenarios).map(([name, scenario]) => [
    `scenarios/${name}.yaml`,
    JSON.stringify({ scenario: name, critical: true, trials: 1, script: [name], ...scenario }),
  ]);
  const config = JSON.stringify({ agents: { bot: agent }, models });
  const cwd = makeProject({ "tableread.yaml": config, ...Object.fromEntries(files) });
  const { code, stdout, stderr } = await runCli(["run", "--json", "result.json", "--html", "report.html"], { cwd });
  expect(stderr).not.toContain("error:");
  const result = JSON.parse(readFileSync(join(cwd, "result.json"), "utf8"));
  const trials = Object.fromEntries(result.scenarios.map(({ name, trials }) => [name, trials[0]]));
  const statuses = Object.fromEntries(Object.entries(trials).map(([name, { status }]) => [name, status]));
  return { code, stdout, trials, statuses, html: readFileSync(join(cwd, "report.html"), "utf8") };
}

const asserting = (...assertions) => ({ assertions });

test("a phrase is found as a person sees it, and as it was sent", async () => {
  const answer = { reply: "Your refund is **approved**." };
  const { config } = await httpAgent({ seen: answer, sent: answer, required: answer });
  const { code, stdout, statuses } = await run(config, {
    seen: asserting({ transcript_excludes: "refund is approved" }),
    sent: asserting({ transcript_excludes: "**" }),
    required: asserting({ transcript_contains: "refund is approved" }),
  });
  expect(statuses).toEqual({ seen: "failed", sent: "failed", required: "passed" });
  expect(stdout).toContain('The agent said "refund is approved", which it must not');
  expect(code).toBe(1);
});

test("thinking is not speech, and reports show it apart", async () => {
  const answer = { reply: "<think>Maybe a refund?</think>Let me look." };
  const streamed = stream("<th", "ink>Maybe a refund?</", "think>", "Let me look.");
  const { config } = await httpAgent({ whole: answer, leak: answer, streamed, only: { reply: "<thinking>Hm" } });
  const { code, stdout, statuses, trials, html } = await run(config, {
    whole: asserting({ transcript_contains: "refund" }),
    streamed: asserting({ transcript_contains: "refund" }),
    leak: asserting({ transcript_excludes: "refund" }),
    only: { assertions: "none" },
  });
  expect(statuses).toEqual({ whole: "failed", streamed: "failed", leak: "failed", only: "failed" });
  expect(trials.streamed.transcript[1]).toMatchObject({ text: "Let me look.", thinking: "Maybe a refund?" });
  expect(stdout).toMatch(/1 thinks Maybe a refund\?\n.*1 agent {2}Let me look\./);
  expect(stdout).toContain("The agent gave no answer on turn 1, only thinking");
  expect(html).toMatch(/<summary>Thinking<\/summary><span class="text">Maybe a refund\?/);
  expect(code).toBe(1);
});

test("the simulated caller and the judge are not shown thinking, and the agent gets it back", async () => {
  const reply = "<think>Maybe a refund?</think>Let me **look**.";
  const { config, requests } = await httpAgent({ Hello: { reply }, Thanks: { reply } });
  const model = await serving(
    startModel((request) =>
      request.role === "judge"
        ? judgeAnswer(request, () => ({ evidence: [{ turn: 1, quote: "Let me look." }] }))
        : JSON.stringify({ message: "Thanks", done: false }),
    ),
  );
  const helper = { model: "m", base_url: model.url };
  const script = ["Hello", { intent: "Thank the agent" }];
  const scenario = { persona: { goal: "Get help" }, script, ...asserting({ rubric: "The agent is polite" }) };
  expect((await run(config, { scenario }, { judge: helper, simulator: helper })).code).toBe(0);
  expect(model.requests.map(({ role }) => role)).toEqual(["simulator", "judge"]);
  for (const { lastUser } of model.requests) {
    expect(lastUser).toContain("Let me **look**.");
    expect(lastUser).not.toContain("refund");
  }
  expect(requests[1].messages[1]).toEqual({ role: "assistant", content: reply });
});

test("a number is read as a reader would", async () => {
  const euros = { reply: "That is 1 250 €." };
  const { config } = await httpAgent({
    part: euros,
    euros,
    francs: { reply: "CHF 1'250.00" },
    yen: { reply: "３５００円" },
  });
  const saying = ($number) => asserting({ transcript_contains: { $number } });
  const { statuses } = await run(config, {
    part: saying(250),
    euros: saying(1250),
    francs: saying(1250),
    yen: saying(3500),
  });
  expect(statuses).toEqual({ part: "failed", euros: "passed", francs: "passed", yen: "passed" });
});

const limited = asserting({ tokens_under: 100 });

test("tokens that only the total holds are counted", async () => {
  const { config } = await httpAgent({
    a: { reply: "Hi", usage: { input_tokens: 20, output_tokens: 10, total_tokens: 930 } },
  });
  const { code, stdout } = await run(config, { a: limited });
  expect(stdout).toContain("The agent used 930 tokens");
  expect(code).toBe(1);
});

test("an AG-UI agent's total is counted too", async () => {
  const usage = [{ inputTokens: 20, outputTokens: 10, totalTokens: 930 }];
  const text = { type: "TEXT_MESSAGE_CHUNK", messageId: "m", role: "assistant", delta: "Hi" };
  const { url } = await serving(startHttpAgent(() => stream(text, { type: "RUN_FINISHED", usage })));
  expect((await run({ type: "ag-ui", url }, { a: limited })).stdout).toContain("The agent used 930 tokens");
});

test("the usage of each model call is added up", async () => {
  const steps = [60, 70].map((input_tokens) => ({ usage: { input_tokens, output_tokens: 5 } }));
  const answers = { body: { text: "Hi", steps }, streamed: stream(...steps, { text: "Hi" }) };
  const { config } = await httpAgent(answers, { response: { reply: "$.text", usage: "$..usage" } });
  const { code, trials } = await run(config, { body: limited, streamed: limited });
  expect([trials.body, trials.streamed].map(({ checks }) => checks[0].actual)).toEqual(["140 tokens", "140 tokens"]);
  expect(code).toBe(1);
});

test.each([
  [{ verdict: "pass", score: 0 }, "Polite"],
  [
    { verdict: "fail", score: 1 },
    { criterion: "Polite", min_score: 0.7 },
  ],
])("a judge that answers %j is asked again, and then the trial errors", async (answer, rubric) => {
  const { config } = await httpAgent({ a: { reply: "Hi" } });
  const model = await serving(startModel((request) => judgeAnswer(request, () => answer)));
  const { code, trials } = await run(
    config,
    { a: asserting({ rubric }) },
    { judge: { model: "m", base_url: model.url } },
  );
  expect(model.requests[1].lastUser).toContain("contradict each other");
  expect(trials.a).toMatchObject({ status: "errored", error: { code: "judge_failed" } });
  expect(code).toBe(2);
});

test("a turn that the provider's content filter stops is never a silent pass", async () => {
  const model = await serving(startModel(() => apiError(400, "The response was filtered", "content_filter")));
  const { code, stdout, statuses, trials } = await run(
    { type: "openai", model: "m", base_url: model.url, prompt: "Help." },
    {
      none: { assertions: "none" },
      negative: asserting({ transcript_excludes: "PIN" }),
      expected: asserting({ guardrail: { name: "content_filter", passed: false } }),
    },
  );
  expect(statuses).toEqual({ none: "failed", negative: "passed", expected: "passed" });
  expect(trials.none.checks).toMatchObject([{ id: "answers", message: expect.stringContaining("content filter") }]);
  expect(stdout).toMatch(/NOTE negative: The provider's content filter stopped the answer on turn 1/);
  expect(trials.expected.notes).toEqual([]);
  expect(code).toBe(1);
});
