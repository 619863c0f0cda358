import { expect, test } from "vitest";
import { onBothHosts, play, serving } from "../../../support/hosts.ts";
import { oneTrial } from "../../../support/one-trial.ts";
import { listen, readJson, sendJson } from "../../../support/server.ts";

const REFUND = { name: "issue_refund", arguments: { order: "A1" } };
const fixtures = { tools: { issue_refund: { returns: "R-1" } } };

/** An `http` agent whose answer has the fields that `answer` gives. It is handed a way to call its mocks. */
async function agentThat(answer) {
  const turns = [];
  const { url } = await serving(
    listen(async (request, response) => {
      const body = await readJson(request);
      turns.push(body.turn);
      const callMock = ({ name, arguments: args }) =>
        fetch(`${body.tools_url}/${name}`, { method: "POST", body: JSON.stringify(args) }).then((got) => got.text());
      sendJson(response, 200, { reply: "Done.", ...(await answer(body, callMock)) });
    }),
  );
  return { config: { type: "http", url }, turns };
}

const callsOf = ({ transcript }) => transcript.filter(({ role }) => role === "tool");

onBothHosts("a reported call of a mocked tool", (host) => {
  test("that never reached the mock errors the trial, and no further turn is sent", async () => {
    const { config, turns } = await agentThat(() => ({ tool_calls: [REFUND] }));
    const scenario = { fixtures, script: ["Refund A1", "Again"], assertions: [{ tool_called: "issue_refund" }] };
    const trial = await oneTrial(config, scenario, { host });
    expect(trial).toMatchObject({ status: "errored", error: { source: "mock", turn: 1 } });
    expect(trial.why).toMatch(/The real issue_refund ran.*`gateway: true`/);
    expect(turns).not.toContain(2);
  });
});

test("a second call that bypasses the mock is noticed beside one that reached it", async () => {
  const { config } = await agentThat((_, callMock) => callMock(REFUND).then(() => ({ tool_calls: [REFUND, REFUND] })));
  expect((await oneTrial(config, { fixtures })).why).toContain("The real issue_refund ran");
});

test("the mock for every tool counts as a mock of the reported one", async () => {
  const { config } = await agentThat(() => ({ tool_calls: [REFUND] }));
  expect((await oneTrial(config, { fixtures: { tools: { "*": { returns: "ok" } } } })).status).toBe("errored");
});

test.each([
  [{ order: "A1", user: 7 }, [{ order: "A1", user: 7 }]],
  [{ id: "A1" }, [{ id: "A1" }, { order: "A1" }]],
])("an agent that sends its mock the arguments %j has not run the real tool", async (sent, listed) => {
  const { config } = await agentThat(async (_, callMock) => {
    await callMock({ ...REFUND, arguments: sent });
    return { tool_calls: [REFUND] };
  });
  const trial = await oneTrial(config, { fixtures });
  expect([trial.status, callsOf(trial).map((call) => call.arguments)]).toEqual(["passed", listed]);
});

test.each([
  [{ id: "call_1" }, 1],
  [{}, 2],
])("an agent that reports its whole thread on every turn passes, with %j", async (id, listed) => {
  const { config } = await agentThat(async ({ turn }, callMock) => {
    if (turn === 1) await callMock(REFUND);
    return { tool_calls: [{ ...id, ...REFUND }] };
  });
  const trial = await oneTrial(config, { fixtures, script: ["Refund A1", "Thanks"] });
  expect([trial.status, callsOf(trial).length]).toEqual(["passed", listed]);
});

const sameId = (result) => ({ id: "call_0", ...REFUND, result });

test.each([
  ["with another result", [[sameId("R-1")], [sameId("R-2")]]],
  ["after a turn with no call", [[sameId("ok")], [], [sameId("ok")]]],
  ["after another call with that id", [[sameId("ok")], [{ ...sameId("ok"), name: "find" }, sameId("ok")]]],
  ["in a whole thread", [[sameId("ok")], [sameId("ok"), sameId("ok")]]],
])("a second call with the id of the first counts, %s", async (_, answers) => {
  const { config } = await agentThat(({ turn }) => ({ tool_calls: answers[turn - 1] }));
  const assertions = [{ tool_called: { name: "issue_refund", times: 1 } }];
  const trial = await oneTrial(config, { script: answers.map(() => "Refund A1"), assertions });
  expect([trial.status, trial.transcript.filter(({ name }) => name === REFUND.name).length]).toEqual(["failed", 2]);
});

test("a thread that lists its newest call first has each call once", async () => {
  const threads = ["a", "ba", "cba"];
  const { config } = await agentThat(({ turn }) => ({
    tool_calls: [...threads[turn - 1]].map((id) => ({ id, name: id })),
  }));
  const { transcript } = await oneTrial(config, { script: threads, assertions: "none" });
  expect(transcript.filter(({ role }) => role === "tool").map(({ name }) => name)).toEqual(["a", "b", "c"]);
});

test("an agent that names its model has a cost, and still gets its mocks", async () => {
  const { config } = await agentThat(async (_, callMock) => ({
    reply: await callMock(REFUND),
    usage: { input_tokens: 1000, output_tokens: 500 },
  }));
  const prices = { m: { input: 2, output: 10 } };
  const scenario = { scenario: "a", fixtures, script: ["Refund A1"], assertions: [{ reply: "R-1" }] };
  const result = await play(
    {
      "tableread.yaml": JSON.stringify({ agents: { bot: { ...config, model: "m" } }, prices }),
      "scenarios/a.yaml": JSON.stringify(scenario),
    },
    { maxCost: 1 },
  );
  expect([result.scenarios[0].status, result.usage.agent.cost_usd]).toEqual(["passed", 0.007]);
});
