import { expect, test } from "vitest";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { startModel } from "../../../fakes/model.ts";
import { gatewayRig, obedient, repliesOf } from "../../../support/gateway.ts";
import { httpConfig, modelConfig, onBothHosts, serving } from "../../../support/hosts.ts";
import { playOnce, scenariosOf, statusesOf } from "../../../support/own-code.ts";

const BACKEND = `export async function refund({ order }, { state, fail }) {
  const refunded = new Set(state.refunded);
  await new Promise((resolve) => setTimeout(resolve, 5));
  if (refunded.has(order)) fail(order + " was refunded already");
  state.refunded = refunded.add(order);
  return { refunds: refunded.size };
}
export const refunded = ({ state }, orders) => [...(state.refunded ?? [])].sort().join() === orders;
export const context = (_, { tool, variables, now }) => [tool, variables.tier, now].join(" ");
export const throws = ({ order }) => order.missing.field;
export const loops = () => { for (;;); };
export const keepsInstance = (_, { state }) => void (state.db = new (class Database {})());
export const returnsMap = () => ({ lines: new Map([[1, 2]]) });
export const grows = (_, { state }) => void (state.text = "x".repeat(1_000_000));`;

const refunded = (orders) => [{ check: { run: "./backend.ts#refunded", with: orders } }];
const tools = { issue_refund: { run: "./backend.ts#refund" } };

/** An agent that makes all the calls that a message names at once, at `tools_url`. */
async function callingAgent({ message, tools_url }) {
  const calls = message.split(" ").map(async (order) => {
    const response = await fetch(`${tools_url}/issue_refund`, { method: "POST", body: JSON.stringify({ order }) });
    return response.text();
  });
  return { reply: (await Promise.all(calls)).join(" ") };
}

onBothHosts("a mock function", (host) => {
  test("keeps a state for each trial, which checks read as each step left it", async () => {
    const model = await serving(startModel(obedient));
    const refunding = (order) => ({
      fixtures: { tools },
      script: [
        { caller: `call issue_refund ${order}`, expect: refunded(order) },
        `call issue_refund ${order} and issue_refund Z9`,
      ],
      assertions: refunded(`${order},Z9`),
    });
    const trials = await playOnce(
      {
        "tableread.yaml": modelConfig(model.url, { tools: [{ name: "issue_refund", parameters: { type: "object" } }] }),
        "scenarios/backend.ts": BACKEND,
        "scenarios/all.yaml": scenariosOf({ first: refunding("A1"), second: refunding("B2") }),
      },
      { host },
    );
    expect(statusesOf(trials)).toEqual({ first: "passed", second: "passed" });
    expect(trials.first.transcript.filter(({ role }) => role === "tool")).toMatchObject([
      { origin: "mocked", result: { refunds: 1 } },
      { origin: "mocked", error: "A1 was refunded already" },
      { origin: "mocked", result: { refunds: 2 } },
    ]);
  });

  test("loses no write when an agent's calls overlap", async () => {
    const agent = await serving(startHttpAgent(callingAgent));
    const { all } = await playOnce(
      {
        "tableread.yaml": httpConfig(agent.url),
        "scenarios/backend.ts": BACKEND,
        "scenarios/all.yaml": scenariosOf({
          all: { fixtures: { tools }, script: ["A B C D"], assertions: refunded("A,B,C,D") },
        }),
      },
      { host },
    );
    expect([all.error, all.status]).toEqual([null, "passed"]);
  });
});

test("a mock function answers behind the gateway, and as a shared mock by a path from the config", async () => {
  const { agent, filesOf } = await gatewayRig();
  const fixtures = {
    variables: { tier: "gold" },
    now: "2027-01-02T03:04:05Z",
    tools: { issue_refund: { use: "coded" } },
  };
  const config = { mocks: { issue_refund: { coded: { run: "./backend.ts#context" } } } };
  const { s0 } = await playOnce({
    ...filesOf({ script: ["call issue_refund A1"], fixtures }, { config }),
    "backend.ts": BACKEND,
  });
  expect([repliesOf(s0), agent.ran]).toEqual([["Results: issue_refund gold 2027-01-02T03:04:05Z"], []]);
});

test("a secret that only the mock function reads is in neither its error nor its stored state", async () => {
  const agent = await serving(startHttpAgent(callingAgent));
  const { keyed } = await playOnce(
    {
      "tableread.yaml": httpConfig(agent.url),
      "scenarios/backend.ts": `export function refund(_, { state, fail }) {
  state.key = process.env.STRIPE_SECRET_KEY;
  fail("401 for " + state.key);
}`,
      "scenarios/all.yaml": scenariosOf({ keyed: { fixtures: { tools }, assertions: "none" } }),
    },
    { env: { STRIPE_SECRET_KEY: "sk_test_4f1c9a77be20d3" } },
  );
  expect(keyed.transcript[1].error).toBe("401 for ***");
  expect(JSON.stringify(keyed)).not.toContain("sk_test");
});

test("a mock function that breaks errors its trial, and says how", async () => {
  const agent = await serving(startHttpAgent(callingAgent));
  const using = (name, more) => ({
    fixtures: { tools: { issue_refund: { run: `./backend.ts#${name}`, ...more } } },
    assertions: "none",
  });
  const names = ["throws", "keepsInstance", "returnsMap", "grows", "refund"];
  const { refund, ...broken } = await playOnce({
    "tableread.yaml": httpConfig(agent.url),
    "scenarios/backend.ts": BACKEND,
    "scenarios/all.yaml": scenariosOf({
      loops: using("loops", { timeout_seconds: 0.5 }),
      ...Object.fromEntries(names.map((name) => [name, using(name)])),
    }),
  });
  expect(refund.status).toBe("passed");
  expect(Object.values(broken).map(({ status, error }) => `${status} ${error.source}`)).toEqual(
    Array(5).fill("errored mock"),
  );
  expect(broken.throws.error.message).toMatch(/threw TypeError: .*\n {2}at throws \(scenarios\/backend.ts:10\)/);
  expect(broken.loops.error.message).toContain("did not finish within 0.5 s");
  expect(broken.keepsInstance.error.message).toContain("left a value in state.db that cannot be kept");
  expect(broken.returnsMap.error.message).toContain('returned a value of the type Map in "lines"');
  expect(broken.grows.error.message).toContain("larger than the limit of 1000000 characters");
});
