import { expect, test } from "vitest";
import { startMastra } from "../../../fakes/framework-servers.ts";
import { erroredWith, failedWith, PASSED, trialOf } from "../../../support/framework-trials.ts";
import { onBothHosts, serving } from "../../../support/hosts.ts";

const usage = { inputTokens: 10, outputTokens: 5 };
const chunk = (type, payload = {}) => ({ type, runId: "r1", payload });
const says = (text) => chunk("text-delta", { id: "0", text });
const calls = (toolCallId, toolName) => chunk("tool-call", { toolCallId, toolName, args: { n: 1 } });
const returns = (toolCallId, result) => chunk("tool-result", { toolCallId, result });
const STEP = chunk("step-finish", { output: { usage } });
const FINISH = chunk("finish", { output: { usage } });

async function playAgainst(runs, scenario = {}, { agent, server, host, path = "" } = {}) {
  const { url, requests } = await serving(startMastra(runs, server));
  const trial = await trialOf({ type: "mastra", url: url + path, ...agent }, scenario, { host });
  return { ...trial, posts: requests.filter(({ body }) => body) };
}

onBothHosts("a Mastra agent", (host) => {
  test("holds a conversation in one thread, with a sub-agent and an approval", async () => {
    const inner = [says("Private"), calls("b", "find"), returns("b", 1), STEP, FINISH];
    const trial = await playAgainst(
      [
        [
          chunk("reasoning-delta", { id: "0", text: "Hmm" }),
          says("Looking"),
          calls("a", "agent-clerk"),
          ...inner.map((output) => chunk("tool-output", { output })),
          returns("a", "ok"),
          STEP,
          says("Found"),
          calls("c", "pay"),
          chunk("tool-call-approval", { toolCallId: "c", toolName: "pay", usage }),
        ],
        [chunk("tool-error", { toolCallId: "c", error: { message: "Declined" } }), STEP, says("Sorry"), STEP, FINISH],
      ],
      { fixtures: { history: [{ agent: "Welcome" }], variables: { tier: "gold" } }, script: ["One", "Yes"] },
      { host, agent: { request: { memory: { resource: "ann" } } } },
    );
    expect(trial).toMatchObject({
      ...PASSED,
      said: ["Looking", "Found", "", "Sorry"],
      calls: [{ name: "agent-clerk" }, { name: "find", result: 1 }, { turn: 2, name: "pay", error: "Declined" }],
      usage: { agent: { input_tokens: 40, output_tokens: 20 } },
      posts: [
        {
          body: {
            messages: [{ role: "assistant", content: "Welcome" }, { role: "user" }],
            memory: { thread: trial.conversation_id, resource: "ann" },
            requestContext: { tier: "gold" },
          },
        },
        { line: "POST /api/agents/desk/approve-tool-call", body: { runId: "r1", toolCallId: "c" } },
      ],
    });
  });
});

test("an agent with no memory is sent the whole conversation", async () => {
  const all = [
    { role: "user", content: "One" },
    { role: "assistant", content: "Hi" },
  ];
  const run = [says("Hi"), chunk("finish", { messages: { all } })];
  const { posts } = await playAgainst([run, run], { script: ["One", "Two"] }, { server: { hasMemory: false } });
  expect(posts[1].body.messages).toMatchObject([...all, { content: [{ text: "Two" }] }]);
  expect(posts[1].body).not.toHaveProperty("memory");
});

test.each(["/", "/api", "/api/"])("the URL may end in %s", async (path) => {
  expect(await playAgainst([[says("Hi"), FINISH]], {}, { path })).toMatchObject({ ...PASSED, said: ["Hi"] });
});

test.each([
  ["an error", [chunk("error", { error: { message: "Overloaded" } }), FINISH], "It sent: Overloaded"],
  ["an abort", [chunk("abort"), FINISH], "aborted"],
  ["a finish for an error", [chunk("finish", { stepResult: { reason: "error" } })], "finish reason"],
  ["only a sub-agent's finish", [chunk("tool-output", { output: FINISH })], "closed before its end"],
])("a stream with %s fails, and keeps its calls", async (_, end, why) => {
  const trial = await playAgainst([[calls("a", "pay"), returns("a", 1), says("Paid"), ...end]]);
  expect(trial).toMatchObject({ ...failedWith(why), calls: [{ name: "pay" }] });
});

test("a wrong name lists the agents", async () => {
  expect(await playAgainst([], {}, { agent: { agent: "shop" } })).toMatchObject(erroredWith("one of: desk"));
});
