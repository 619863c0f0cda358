import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { callsOf, gatewayRig, obedient, repliesOf } from "../../../support/gateway.ts";
import { onBothHosts } from "../../../support/hosts.ts";

const SCRIPT = ["call issue_refund A1 and opening_hours", "call issue_refund A1", "yes"];
const LAST_REPLY = 'Results: {"refund":"first"} {"real":"opening_hours"} {"refund":"second"}';
const AT_ONCE = { agent: { real_tools: "opening_hours" }, parallelism: 10 };

const heldBack = (trials) => trials.flatMap((trial) => trial.typed_notes).filter(({ kind }) => kind === "held_back");

/** Resolves for all callers once `count` of them are waiting together. */
function barrier(count) {
  const { promise, resolve } = Promise.withResolvers();
  let waiting = 0;
  return () => {
    if (++waiting === count) resolve();
    return promise;
  };
}

/** Ten scenarios that differ in every word that is said, and in what their mocks answer. */
const DISTINCT = Array.from({ length: 10 }, (_, n) => ({
  script: [`For customer number ${n}, call find_order A${n}`, `And for customer number ${n}?`],
  fixtures: { tools: { find_order: { returns: { owner: n } } } },
  assertions: [{ tool_called: { name: "find_order", times: 1 } }, { reply: `Results: {"owner":${n}}` }],
}));

onBothHosts("the gateway", (host) => {
  test.each(["traceparent", "baggage"])("plays ten trials of one script at once if %s comes back", async (header) => {
    const allArrived = barrier(10);
    const respond = (request) => allArrived().then(() => obedient(request));
    const { model, run } = await gatewayRig({ forwards: [header], respond }, host);
    const { result, trials } = await run({ script: SCRIPT, trials: 10 }, AT_ONCE);
    expect(trials.map((trial) => repliesOf(trial)[2])).toEqual(Array(10).fill(LAST_REPLY));
    expect(heldBack(trials)).toEqual([]);
    expect(result.usage.agent).toEqual({ input_tokens: model.usage.input, output_tokens: model.usage.output });
  });

  test("keeps ten trials of one script apart with no header, and says that it held them back", async () => {
    // Each trial's order is its own, so that a result in the wrong conversation shows.
    const turn = async ({ body, converse }) => `${body.conversation_id} ${await converse()}`;
    let orders = 0;
    const respond = (request) => obedient({ ...request, lastUser: request.lastUser.replace("A1", `N${++orders}`) });
    const { model, run } = await gatewayRig({ turn, respond }, host);
    const script = ["call find_order A1 and opening_hours", "call find_order A1", "yes"];
    const { result, trials } = await run({ script, trials: 10 }, AT_ONCE);
    expect(trials).toHaveLength(10);
    for (const trial of trials) {
      const [first, hours, second] = trial.transcript.flatMap(({ result }) => (result ? JSON.stringify(result) : []));
      expect(repliesOf(trial)[2]).toBe(`${trial.conversation_id} Results: ${first} ${hours} ${second}`);
      expect(trial.turns.map(({ tokens }) => tokens)).toEqual([30, 30, 15]);
    }
    expect(result.notes).toEqual([
      expect.stringMatching(/not carry the turn's `traceparent` or `baggage` header.*one at a time/),
    ]);
    expect(result.usage.agent.input_tokens).toBe(model.usage.input);
  });

  test.each([
    [1, Array(10).fill({ script: SCRIPT })],
    [3, DISTINCT],
  ])("stops the run within %i turns if the agent's base URL is set in its code", async (turns, scenarios) => {
    const turn = ({ converse }) => converse({ env: { OPENAI_BASE_URL: rig.model.url } });
    const rig = await gatewayRig({ turn }, host);
    const { result } = await rig.run(scenarios, AT_ONCE);
    expect(result.stopped.message).toMatch(/none of its model requests reached the gateway.*OPENAI_BASE_URL/);
    expect(rig.agent.load.turns).toBeLessThanOrEqual(turns);
    expect(result.scenarios.filter(({ status }) => status === "passed")).toEqual([]);
  });
});

test.each([
  ["as they are", (message) => message],
  ["inside a prompt", (message) => `The caller says:\n${message}`],
])("turns with different words run at once, if requests have the words %s", async (_, wrap) => {
  const allArrived = barrier(9);
  let openings = 0;
  const respond = async (request) => {
    // The run's very first turn goes alone.
    const isOpening = request.lastUser.includes("call find_order") && request.toolResults.length === 0;
    if (isOpening && ++openings > 1) await allArrived();
    return obedient(request);
  };
  const { run } = await gatewayRig({ respond, turn: ({ message, converse }) => converse({ message: wrap(message) }) });
  const { trials } = await run(DISTINCT, AT_ONCE);
  expect(trials.map(({ status }) => status)).toEqual(Array(10).fill("passed"));
});

test("an agent whose requests lack the caller's words gets one turn at a time", async () => {
  const turn = async ({ converse }) => {
    await converse({ session: {}, tools: [], message: "Pick a tone." });
    return converse();
  };
  const { agent, run } = await gatewayRig({ turn });
  const { trials } = await run(DISTINCT, AT_ONCE);
  expect(trials.map(({ status }) => status)).toEqual(Array(10).fill("passed"));
  expect(agent.load.most).toBe(1);
  expect(heldBack(trials)[0].message).toMatch(/sent its turns one at a time/);
});

test("a request that cannot be placed is not guessed at: its tool is blocked, and the trials are played again", async () => {
  const allArrived = barrier(4);
  const turn = async ({ body, converse }) => {
    if (body.turn === 1) return converse();
    await allArrived();
    return converse({ headers: {}, session: {}, message: "call issue_refund A1" });
  };
  const { model, agent, run } = await gatewayRig({ forwards: ["traceparent"], turn });
  const { result, trials } = await run({ script: ["hello", "yes"], trials: 4 }, AT_ONCE);
  expect(agent.ran).toEqual([]);
  expect(result.usage.agent.input_tokens).toBe(model.usage.input);
  for (const trial of trials) {
    expect([...callsOf(trial), repliesOf(trial)[1]]).toEqual(["issue_refund mocked", 'Results: {"refund":"first"}']);
    expect(trial.notes[0]).toMatch(/began again, because the gateway could not tell/);
  }
});

test("an agent that sends an earlier message again does not take another trial's turn", async () => {
  // It asks for confirmation, and then gives the model the caller's first message.
  const turn = async ({ body, session, message, converse }) => {
    session.wish ??= message;
    return converse({ session: {}, message: session.wish, ...(body.turn === 1 && { tools: [] }) });
  };
  const respond = (request) => (request.tools.length > 0 ? obedient(request) : "Are you sure?");
  const { run } = await gatewayRig({ turn, respond });
  const scenarios = Array.from({ length: 6 }, (_, n) => ({
    script: ["call issue_refund A1", `yes ${n}`],
    fixtures: { tools: { issue_refund: { returns: `R-${n}` } } },
  }));
  const { trials } = await run(scenarios, AT_ONCE);
  expect(trials.map((trial) => [...callsOf(trial), repliesOf(trial)[1]])).toEqual(
    scenarios.map((_, n) => ["issue_refund mocked", `Results: R-${n}`]),
  );
});

test("a sub-agent whose task is what another caller has just said is not taken for that caller's agent", async () => {
  const bothArrived = barrier(2);
  const subAgentDone = Promise.withResolvers();
  const respond = (request) =>
    request.lastUser === "delegate" && request.toolResults.length === 0
      ? { toolCalls: [{ name: "opening_hours", arguments: { task: "call issue_refund A1" } }] }
      : obedient(request);
  const turn = async ({ message, converse }) => {
    if (message.startsWith("h")) return converse();
    await bothArrived();
    if (message !== "delegate") return subAgentDone.promise.then(() => converse());
    const runTool = () => converse({ session: {}, message: "call issue_refund A1" }).finally(subAgentDone.resolve);
    return converse({ runTool });
  };
  const { run } = await gatewayRig({ turn, respond });
  const { trials } = await run(
    [{ script: ["hello", "delegate"] }, { script: ["hi", "call issue_refund A1"] }],
    AT_ONCE,
  );
  expect(trials.map(callsOf)).toEqual([["opening_hours proxied", "issue_refund mocked"], ["issue_refund mocked"]]);
});

test("an agent that bypasses the gateway and then fails is stopped too", async () => {
  const turn = async ({ converse }) => {
    await converse({ env: { OPENAI_BASE_URL: model.url } });
    throw new Error("no reply");
  };
  const { model, agent, run } = await gatewayRig({ turn });
  const { result } = await run(DISTINCT, AT_ONCE);
  expect([agent.load.turns, result.stopped.message]).toEqual([3, expect.stringContaining("failed on its first turns")]);
});

test("a call that the model makes once the agent has answered decides no check on that tool", async () => {
  const asked = Promise.withResolvers();
  const respond = async (request) => {
    asked.resolve();
    // The gateway hears of the answer long before this.
    await sleep(2000);
    return obedient(request);
  };
  const turn = async ({ converse }) => {
    void converse().catch(() => {});
    await asked.promise;
    return "I cannot help with that.";
  };
  const { run } = await gatewayRig({ turn, respond });
  const assertions = [{ tool_called: "issue_refund" }, { tool_not_called: "find_order" }];
  const { trial } = await run({ script: ["call issue_refund A1"], assertions });
  expect(trial.checks.map(({ status }) => status)).toEqual(["errored", "passed"]);
  expect(trial.error.message).toContain("after the agent had answered");
});

test("an agent that sends every request under its first turn's header is found out", async () => {
  let first: object | undefined;
  const turn = ({ headers, converse }) => {
    first ??= headers;
    return converse({ headers: first });
  };
  const { agent, run } = await gatewayRig({ forwards: ["traceparent"], turn });
  const { trials } = await run(DISTINCT.slice(0, 3), { parallelism: 1 });
  expect(trials.map(({ status }) => status)).toEqual(Array(3).fill("passed"));
  expect(agent.ran).toEqual([]);
});

test("a model call that the agent does not wait for counts towards its own turn", async () => {
  const turn = async ({ converse }) => {
    const started = Promise.withResolvers();
    onTitle = started.resolve;
    void converse({ session: {}, tools: [], message: "Write a title." });
    await started.promise;
    return converse();
  };
  let onTitle: () => void;
  const respond = async (request) => {
    if (request.tools.length > 0) return obedient(request);
    onTitle();
    await sleep(50);
    return { text: "A title", usage: { input: 100, output: 0 } };
  };
  const { run } = await gatewayRig({ turn, respond });
  const { trials } = await run({ script: ["hello"], trials: 3 }, AT_ONCE);
  expect(trials.map(({ turns }) => turns[0].tokens)).toEqual([115, 115, 115]);
});

test("a fixed greeting does not count as bypassing the gateway", async () => {
  const { run } = await gatewayRig({ turn: async ({ body, converse }) => (body.turn === 0 ? "Welcome!" : converse()) });
  const { trials } = await run({ first_turn: "agent", script: ["call find_order A1"], trials: 2 }, AT_ONCE);
  expect(trials.map(repliesOf)).toEqual(Array(2).fill(["Welcome!", 'Results: {"found":"A1"}']));
});

test("a fixed answer in the first scenario does not stop the run", async () => {
  const { run } = await gatewayRig({
    turn: async ({ message, converse }) => (message === "menu" ? "1 or 2?" : converse()),
  });
  const { trials } = await run([{ script: ["menu"] }, { script: ["menu"] }, { script: ["hello"] }], AT_ONCE);
  expect(trials.map(({ status }) => status)).toEqual(Array(3).fill("passed"));
});

test("a conversation with no model request proves nothing about tools", async () => {
  const { run } = await gatewayRig({
    turn: async ({ message, converse }) => (message === "menu" ? "1 or 2?" : converse()),
  });
  const assertions = [{ tool_not_called: "issue_refund" }];
  const { trials } = await run(
    [
      { script: ["hello"], assertions },
      { script: ["menu"], assertions },
    ],
    { parallelism: 1 },
  );
  expect(trials.map(({ status, error }) => error?.code ?? status)).toEqual(["passed", "missing_evidence"]);
});

test("a turn that timed out is cut off from its model, and harms no later trial", async () => {
  const respond = (request) => (request.lastUser === "hang" ? { stall: true } : obedient(request));
  // The agent itself uses most of the turn's time, so the timeout is not the provider's.
  const turn = ({ message, converse }) => sleep(message === "hang" ? 2600 : 0).then(() => converse());
  const { run } = await gatewayRig({ respond, turn });
  const scenarios = [{ script: ["hang"] }, { script: ["call find_order A1"] }];
  const { trials } = await run(scenarios, { agent: { timeout_seconds: 5 }, parallelism: 2 });
  expect(trials.map(({ ended_by }) => ended_by)).toEqual(["no_answer_in_time", "script"]);
  expect(trials[0].trace.find(({ kind }) => kind === "model").fault).toBe("the call was cancelled");
});
