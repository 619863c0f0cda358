import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { startGemini } from "../../../fakes/gemini.ts";
import { judgeAnswer, startModel } from "../../../fakes/model.ts";
import { SHOP_TOOLS, startModelAgent } from "../../../fakes/model-agent.ts";
import { obedient } from "../../../support/gateway.ts";
import { onBothHosts, play, serving } from "../../../support/hosts.ts";
import { reuseRig, shopAnswers } from "../../../support/reuse.ts";

const embedded = { play, connection: () => ({}) };
const TWO_TURNS = {
  script: ["call find_order A1 and opening_hours", "call find_order A2"],
  assertions: [{ tool_called: "find_order" }, { transcript_contains: "sent" }, { tokens_under: 1000 }],
};

/** An agent behind the gateway. A test changes its code by setting `code.turn`. */
async function agentRig(host, { respond = obedient, scenarios = [TWO_TURNS], gate, ...options } = {}) {
  const model = await serving(options.api === "gemini" ? startGemini(respond) : startModel(respond));
  const code = { turn: options.turn };
  const agent = await serving(startModelAgent(model, { ...options, turn: (turn) => code.turn?.(turn) }));
  const service = { ...agent.config, real_tools: ["opening_hours"] };
  return { code, agent, ...(await reuseRig(host, { model, service, scenarios, gate })) };
}

const withTools = (change) => (turn) => turn.converse({ tools: change(SHOP_TOOLS) });

onBothHosts("reuse behind the gateway", (host) => {
  test("the agent's code and its real tools run, and no request reaches the provider", async () => {
    const rig = await agentRig(host, { stream: true });
    await rig.base();
    const pull = await rig.pull();
    expect(pull).toMatchObject({ verdict: "passed", statuses: ["unchanged"], requests: [] });
    expect(pull.usage).toEqual({});
    expect(rig.agent.ran).toEqual(["opening_hours", "opening_hours"]);
  });

  test("after an edit of its words the replay costs nothing, and the agent gets no error", async () => {
    const rig = await agentRig(host);
    const base = await rig.base();
    const errors = [];
    const edited = withTools(([first, ...rest]) => [{ ...first, description: "Looks an order up." }, ...rest]);
    rig.code.turn = (turn) => edited(turn).catch((error) => String(errors.push(error)));
    const pull = await rig.pull();
    expect(pull.scenarios[0]).toMatchObject({
      status: "passed",
      affected: { reason: "the definition of find_order", before: "Finds an order.", after: "Looks an order up." },
    });
    expect([errors, pull.requests.length, pull.usage]).toEqual([[], base.requests.length, base.usage]);
  });
});

describe("reuse behind the gateway", () => {
  test.each([
    { api: "chat", stream: false },
    { api: "responses", stream: true },
    { api: "responses", stream: false, keeps: "previous" },
    { api: "anthropic", stream: true },
    { api: "gemini", stream: true },
    { api: "chat", stream: true, keeps: "words", forwards: ["traceparent", "baggage"] },
  ])("replays %o", async (options) => {
    const rig = await agentRig(embedded, options);
    await rig.base();
    expect(await rig.pull()).toMatchObject({ statuses: ["unchanged"], requests: [] });
  });

  test("a request that the gateway cannot place makes no model call either", async () => {
    // Only a second turn hides the caller's words, so several are in flight by the time that this shows.
    const turn = ({ converse, message }) =>
      message.startsWith("Hello") ? converse({}) : sleep(200).then(() => converse({ message: "Sum it up." }));
    const scenarios = [0, 1, 2].map((n) => ({ script: [`Hello ${n}`, `Bye ${n}`], assertions: "none" }));
    const rig = await agentRig(embedded, { turn, scenarios });
    await rig.base({ parallelism: 1 });
    const { turns } = rig.agent.load;
    expect(await rig.pull()).toMatchObject({ unchanged: 3, requests: [] });
    expect(rig.agent.load.turns - turns).toBeGreaterThan(turns);
  });

  test("a request of a new form goes to the provider, and the run counts what that cost", async () => {
    const rig = await agentRig(embedded);
    await rig.base();
    rig.code.turn = withTools((tools) => tools.slice(0, 2).concat(tools[2], { ...tools[2], name: "hang_up" }));
    const before = rig.model.usage.input;
    const pull = await rig.pull();
    expect(pull.scenarios[0].affected.reason).toBe("the definition of hang_up, which is new");
    expect(pull.usage.agent.input_tokens).toBe(rig.model.usage.input - before);
    expect(pull.scenarios[0].trials).toHaveLength(1);
  });

  test("a model request that is no longer made affects the scenario, although every check passes", async () => {
    const guarded = async (turn) => {
      await turn.converse({ session: {}, tools: [], message: `Is this safe? ${turn.message}` });
      return turn.converse({});
    };
    const scenarios = [{ script: ["Could you tell me when you open on Sundays?"], assertions: "none" }];
    const rig = await agentRig(embedded, { turn: guarded, scenarios });
    await rig.base();
    expect((await rig.pull()).statuses).toEqual(["unchanged"]);
    rig.code.turn = undefined;
    expect((await rig.pull()).scenarios[0].affected.reason).toBe("a model request that is no longer made");
  });

  test("code that rewrites the answer is judged again, and is played live if a simulated caller would hear it", async () => {
    const rubric = { assertions: [{ rubric: "The agent is polite." }] };
    const scenarios = [
      { ...rubric, script: ["Hello"] },
      { ...rubric, persona: { goal: "Find it." }, script: [{ improvise: 2 }] },
    ];
    const respond = (request) =>
      request.role === "judge"
        ? judgeAnswer(request, (_, said) => !JSON.stringify(said).includes("fool"))
        : shopAnswers(request);
    const rig = await agentRig(embedded, { scenarios, respond });
    await rig.base();
    rig.code.turn = async (turn) => `${await turn.converse({})} Have a good day.`;
    const kind = await rig.pull();
    expect(kind.statuses).toEqual(["unchanged", "passed"]);
    expect(kind.scenarios[1].affected.reason).toBe("what the simulated caller hears");
    expect(kind.usage.judge.input_tokens).toBe(20);

    rig.code.turn = async (turn) => `${await turn.converse({})} You fool.`;
    expect(await rig.pull()).toMatchObject({ verdict: "failed", statuses: ["failed", "failed"] });
  });

  test("code that now waits for one answer before it asks for the next fails a check of time", async () => {
    const scenarios = [
      { script: ["Could you tell me when you open on Sundays?"], assertions: [{ latency_under_ms: 1900 }] },
    ];
    const guard = (turn) => turn.converse({ session: {}, tools: [], message: `Is this safe? ${turn.message}` });
    const turn = async (turn) => (await Promise.all([guard(turn), turn.converse({})]))[1];
    let modelMs = 1000;
    const rig = await agentRig(embedded, { scenarios, turn, stream: true, respond: () => sleep(modelMs, "At ten.") });
    await rig.base();
    modelMs = 0;
    rig.code.turn = (turn) => guard(turn).then(() => turn.converse({}));
    expect((await rig.pull()).scenarios[0].affected).toMatchObject({
      kind: "check",
      reason: expect.stringMatching(/1900 ms/),
    });
  });

  test("with a check of time, a stream comes at its recorded pace", async () => {
    const times = [];
    const rig = await agentRig(embedded, {
      scenarios: [{ script: ["Hello"], assertions: [{ duration_under_seconds: 60 }] }],
      stream: true,
      onText: () => times.push(performance.now()),
      respond: () => ({ text: "We open at ten.", pause: { until: sleep(600) } }),
    });
    await rig.base();
    times.length = 0;
    rig.code.turn = () => void times.push(performance.now());
    expect(await rig.pull()).toMatchObject({ statuses: ["unchanged"], requests: [] });
    expect(times.at(-1) - times[0]).toBeGreaterThan(500);
  });

  test("without one, the model's recorded time still counts towards the timeout", async () => {
    let modelMs = 1100;
    const scenarios = [{ script: ["Hello"], assertions: "none" }];
    const rig = await agentRig(embedded, { scenarios, respond: () => sleep(modelMs, "Hello") });
    await rig.base();
    modelMs = 0;
    expect((await rig.pull({ agent: { timeout_seconds: 1 } })).scenarios[0].affected).toBeDefined();
  });

  test("a timestamp is pointed out, its pattern mends that, and the conversation's id needs none", async () => {
    const turn = ({ converse, body }) =>
      converse({
        tools: [{ ...SHOP_TOOLS[0], description: `For ${body.conversation_id}.\nAs of ${new Date().toISOString()}.` }],
      });
    const rig = await agentRig(embedded, { turn, scenarios: [{ script: ["Hello"], assertions: "none" }] });
    await rig.base();
    const { affected } = (await rig.pull()).scenarios[0];
    expect(affected).toMatchObject({ reason: "line 2 of the definition of find_order", ignore: [expect.any(String)] });

    const gate = { reuse_ignore: affected.ignore };
    await rig.base({ gate });
    expect(await rig.pull({ gate })).toMatchObject({ statuses: ["unchanged"], requests: [] });
  });

  test("an answer that streams the agent's own key word by word is not recorded", async () => {
    const key = "open sesame 0123 4567";
    const turn = ({ converse }) => converse({ headers: { "x-service-key": key } });
    const scenarios = [{ script: ["Hello"], assertions: "none" }];
    const rig = await agentRig(embedded, { turn, scenarios, stream: true, respond: () => `It is ${key}` });
    expect((await rig.base()).notes).toEqual([expect.stringContaining("holds a secret")]);
    expect((await rig.pull()).statuses).toEqual(["passed"]);
  });

  test("the agent's own key is hidden whole, although an ignored pattern matches a part of it", async () => {
    const key = "hunter2-2027-01-05-swordfish";
    const turnWith = (text) => (turn) =>
      turn.converse({
        headers: { "x-service-key": key },
        tools: [{ ...SHOP_TOOLS[0], description: `${text} ${key}` }],
      });
    const gate = { reuse_ignore: [String.raw`\d{4}-\d\d-\d\d`] };
    const scenarios = [{ script: ["Hello"], assertions: "none" }];
    const rig = await agentRig(embedded, { turn: turnWith("Old"), scenarios, gate });
    await rig.base();
    rig.code.turn = turnWith("New");
    expect((await rig.pull()).scenarios[0].affected).toMatchObject({ before: "Old ***", after: "New ***" });
  });

  test("if the agent exits during a replay, the error says that a recorded answer may be why", async () => {
    const rig = await agentRig(embedded, { scenarios: [{ script: ["Hello"], assertions: "none" }] });
    const { start } = rig.agent.config;
    const command = start.command.replace("(_, to) =>", "(from, to) => from.url === '/exit' ? process.exit(1) :");
    const agent = { start: { ...start, command } };
    await rig.base({ agent });
    rig.code.turn = async (turn) => {
      await turn.converse({});
      await fetch(`${start.ready}exit`);
    };
    await expect(rig.pull({ agent })).rejects.toThrow(/did not keep running.*--no-reuse/);
  });

  test("an agent that has begun to bypass the gateway is not unchanged", async () => {
    const rig = await agentRig(embedded, { scenarios: [{ script: ["Hello"], assertions: "none" }] });
    await rig.base();
    rig.code.turn = (turn) => turn.converse({ env: { OPENAI_BASE_URL: rig.model.url } });
    expect(await rig.pull()).toMatchObject({
      verdict: "errored",
      stopped: { message: expect.stringContaining("gateway") },
    });
  });
});
