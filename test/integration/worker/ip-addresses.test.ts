// No test here opens a connection to the addresses that it names: each transport is the test's own.
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { RelayedRequests } from "../../../client/relay/relayed-requests.ts";
import { relayedOrigins } from "../../../core/run/addresses.ts";
import { OutboundClient } from "../../../worker/runner/outbound.ts";
import { httpConfig, manyScenarios, modelConfig } from "../../support/hosts.ts";
import { startWorkerd } from "../../support/workerd.ts";

const IP = "http://93.184.216.34:8080/chat";
const NAMED = "https://agent.example.com/chat";
const SPELLINGS =
  "93.184.216.34 93.184.216.34. 1572395042 0x5d.0xb8.0xd8.0x22 0135.184.55330 [2606:2800:220:1::1] [::ffff:93.184.216.34]";

/** Where a Runner's request to `url` is made, when a client with the same plan relays. */
async function routeOf(url, parts, settings = {}, headers = {}) {
  const plan = { agents: {}, models: {}, ...parts };
  const answering = (name) => ({ fetch: async () => new Response(name) });
  const client = new RelayedRequests(relayedOrigins(plan), answering("client"));
  onTestFinished(() => client.close());
  const host = {
    settings: { model: {}, ...settings },
    transport: answering("worker"),
    run: () => ({ relay: (call) => client.answer(call) }),
  };
  const outbound = new OutboundClient(host, { send: (_, request) => request() }, () => "run");
  outbound.relayFor({ plan, relayed: plan !== undefined });
  return (await outbound.fetch(url, { method: "GET", headers, signal: new AbortController().signal })).text();
}

const agent = (config) => ({ agents: { bot: { config } } });

test.each(SPELLINGS.split(" "))("an agent at %s is relayed", async (host) => {
  expect(await routeOf(`http://${host}/chat`, agent({ url: `http://${host}/chat` }))).toBe("client");
});

test.each([
  ["a setup", IP, agent({ url: NAMED, setup: { url: IP } })],
  ["a teardown", IP, agent({ url: NAMED, teardown: { url: IP } })],
  ["a phone agent", IP, agent({ url: IP.replace("http", "ws") })],
  ["a judge", IP, { models: { judge: { base_url: IP } } }],
  ["a live mock", IP, { mocks: { live: { find: { mcp: IP } } } }],
])("%s at an IP address is relayed", async (_, url, parts) => {
  expect(await routeOf(url, parts)).toBe("client");
});

test("only a public address that the config names is relayed, and never with the Worker's own key", async () => {
  const parts = agent({ url: IP, setup: { url: NAMED }, teardown: { url: "http://10.0.0.1/" } });
  expect(await routeOf(NAMED, parts)).toBe("worker");
  await expect(routeOf("http://10.0.0.1/", parts)).rejects.toThrow("`private: true`");
  await expect(routeOf("http://93.184.216.35/", parts)).rejects.toThrow("host name");
  const withHostKey = routeOf(IP, parts, { model: { apiKey: "own" } }, { authorization: "Bearer own" });
  await expect(withHostKey).rejects.toThrow("OPENAI_BASE_URL");
});

test("a Worker that reaches any address, as a local one does, connects by itself", async () => {
  expect(await routeOf(IP, agent({ url: IP }), { reachesPrivate: true })).toBe("worker");
});

const worker = {};
const fetched = [];
beforeAll(async () => {
  const outbound = ({ url }) => {
    fetched.push(url);
    return new Response(null, { status: 307, headers: { location: IP } });
  };
  Object.assign(worker, await startWorkerd({ bindings: { TABLEREAD_ALLOW_PRIVATE_NETWORK: undefined }, outbound }));
});
afterAll(() => worker.close());

test.each([
  ["an agent", httpConfig(IP), []],
  ["an agent at an IPv6 address", httpConfig("http://[2606:2800:220:1::1]/"), []],
  ["a model", modelConfig(IP), []],
  ["a redirect", httpConfig(NAMED), [NAMED]],
])("with no client, %s is refused with the remedy, and the agent is not blamed", async (_, config, expected) => {
  const body = JSON.stringify({ files: { "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(1) } });
  const headers = { authorization: `Bearer ${worker.token}`, prefer: "wait" };
  const run = await (await fetch(`${worker.url}/v1/test-runs`, { method: "POST", body, headers })).json();
  expect(new Set(fetched.splice(0))).toEqual(new Set(expected));
  expect(run).toMatchObject({ verdict: "errored", failed: 0 });
  expect(run.scenarios[0].trials[0].error.message).toMatch(/cannot connect to the IP address .* host name.* CLI/);
});
