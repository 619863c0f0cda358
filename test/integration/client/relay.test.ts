import { once } from "node:events";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { WebSocket } from "ws";
import { RelayedRequests } from "../../../client/relay/relayed-requests.ts";
import { isPublic, originKey } from "../../../core/run/addresses.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { startModel } from "../../fakes/model.ts";
import { runCli } from "../../support/cli.ts";
import { httpConfig, manyScenarios, modelConfig, play, serving } from "../../support/hosts.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";
import { startProxy } from "../../support/proxy.ts";
import { freePort } from "../../support/server.ts";
import { startWorkerd } from "../../support/workerd.ts";

const worker = {};
/** Every request that the Worker makes by itself ends here, and reaches no network. */
let direct = [];
let outside = (_request) => new Response();

beforeAll(async () => {
  const started = await startWorkerd({
    bindings: { TABLEREAD_ALLOW_PRIVATE_NETWORK: undefined, TABLEREAD_WATCH_SECONDS: "1" },
    outbound(request) {
      direct.push(request.url);
      return outside(request);
    },
  });
  Object.assign(worker, started);
});
afterAll(() => worker.close());
beforeEach(() => {
  direct = [];
  outside = () => new Response("nothing is here", { status: 404 });
});

const project = (config, scenarios = manyScenarios(1)) => ({ "tableread.yaml": config, "scenarios/a.yaml": scenarios });
const through = (url = worker.url) => ({ apiUrl: url, apiToken: async () => worker.token });
const post = async (body, headers = { prefer: "wait" }) => {
  const init = {
    method: "POST",
    body: JSON.stringify(body),
    headers: { authorization: `Bearer ${worker.token}`, ...headers },
  };
  return (await fetch(`${worker.url}/v1/test-runs`, init)).json();
};

test("the example's started agent is tested with no connection from the Worker", async () => {
  const env = {
    TABLEREAD_API_URL: worker.url,
    TABLEREAD_API_TOKEN: worker.token,
    KAYAK_PORT: String(await freePort()),
  };
  const { code, stdout } = await runCli(["run"], { cwd: join(REPOSITORY, "examples/kayak-hire"), env });
  expect([code, stdout.includes("6 passed"), direct]).toEqual([0, true, []]);
});

test("a local model's stream and a live tool travel over it too", async () => {
  const model = await serving(
    startModel(({ toolResults }) =>
      toolResults.length ? `ok ${toolResults[0].content}` : { toolCalls: [{ name: "look" }] },
    ),
  );
  const tool = await serving(startHttpAgent(() => ({ found: "é" })));
  const scenario = `scenario: a\nfixtures: { tools: { look: { live: { url: "${tool.url}" } } } }\nscript: [hi]\nassertions: [{ transcript_contains: '{"found":"é"}' }]`;
  const result = await play(
    project(modelConfig(model.url, { stream: true, tools: [{ name: "look" }] }), scenario),
    through(),
  );
  expect([result.verdict, direct]).toEqual(["passed", []]);
});

test("a socket that is cut in mid-run delivers no turn twice and loses none", async () => {
  const proxy = await serving(startProxy(worker.url));
  const agent = await serving(
    startHttpAgent(() => {
      if (agent.requests.length % 7 === 3) proxy.cut();
      return { reply: "ok" };
    }),
  );
  const scenario = "scenario: a\ntrials: 8\nscript: [one, two, three]\nassertions: [{ transcript_contains: ok }]";
  const result = await play(project(httpConfig(agent.url), scenario), { ...through(proxy.url), parallelism: 3 });
  const turns = agent.requests.map((request) => `${request.conversation_id} ${request.turn}`);
  expect([result.verdict, turns.length, new Set(turns).size, direct]).toEqual(["passed", 24, 24, []]);
  expect(proxy.opened).toBeGreaterThan(2);
});

test("a client that is gone for good ends the run as errored, and its absence is not the agent's fault", async () => {
  const proxy = await serving(startProxy(worker.url));
  const agent = await serving(
    startHttpAgent(() => {
      proxy.refusing = true;
      proxy.cut();
      return { reply: "ok" };
    }),
  );
  const files = project(httpConfig(agent.url, { timeout_seconds: 1 }), manyScenarios(3));
  const result = await play(files, { ...through(proxy.url), parallelism: 1 });
  expect(result).toMatchObject({
    verdict: "errored",
    failed: 0,
    stopped: { message: expect.stringContaining("is gone") },
  });
  expect(result.scenarios[0].trials[0].error.message).toContain("relay to the client was down");
});

test("a start that another client sends again takes over, and unfinished trials begin anew", async () => {
  const agent = await serving(
    startHttpAgent(() => (agent.requests.length === 1 ? new Promise(() => {}) : { reply: "ok" })),
  );
  const folder = makeProject(project(httpConfig(agent.url)));
  const options = { ...through(), idempotencyKey: "handover" };
  const first = play(folder, options);
  await vi.waitFor(() => expect(agent.requests).toHaveLength(1), 10_000);
  const [second] = await Promise.all([play(folder, options), first]);
  expect(second).toMatchObject({
    verdict: "passed",
    scenarios: [{ trials: [{ conversation_id: agent.requests[1].conversation_id }] }],
  });
  expect(agent.requests[1].conversation_id).not.toBe(agent.requests[0].conversation_id);
});

test("only the client that started a run can relay it", async () => {
  const { run_id } = await post(
    { files: project(httpConfig("http://127.0.0.1:1")), relay_client: "the-first-client-secret" },
    {},
  );
  const headers = { authorization: `Bearer ${worker.token}`, "tableread-relay-client": "another-client-secret" };
  const [error] = await once(new WebSocket(`${worker.url}/v1/test-runs/${run_id}/relay`, { headers }), "error");
  expect(error.message).toContain("403");
});

test("the Worker fetches no private address, whether an upload names it or a redirect does", async () => {
  outside = () => new Response(null, { status: 307, headers: { location: "http://10.1.2.3/inside" } });
  const urls = ["http://127.0.0.1:9/chat", "http://192.168.0.4/chat", "https://agent.example.com/chat"];
  const runs = await Promise.all(urls.map((url) => post({ files: project(httpConfig(url)) })));
  for (const run of runs)
    expect(run.scenarios[0].trials[0].error.message).toContain("does not connect to the private address");
  expect(new Set(direct)).toEqual(new Set(["https://agent.example.com/chat"]));
});

test("every spelling of a private address is private", () => {
  const hosts =
    "localhost LOCALHOST. a.localhost 127.1 0x7f.1 2130706433 0.0.0.0 [::1] [::] [::ffff:10.0.0.1] 172.16.0.1 100.64.0.1 169.254.0.1 [fd00::1] [fe80::1] db db.internal printer.local";
  expect(hosts.split(" ").filter((host) => isPublic(new URL(`http://${host}/`)))).toEqual([]);
  expect(
    ["example.com", "localhost.example.com", "172.32.0.1"].every((host) => isPublic(new URL(`http://${host}/`))),
  ).toBe(true);
});

test("the client serves only its own origins, and each request once", async () => {
  const fetched = [];
  const transport = { fetch: async (url) => new Response(String(fetched.push(url))) };
  const requests = new RelayedRequests(new Set([originKey(new URL("http://localhost:3000"))]), transport);
  const pull = (id, url) =>
    requests.answer({ type: "pull", id, from: 0, request: { url, method: "GET", headers: {} } });
  expect(await pull("a", "http://127.0.0.1:3001/")).toMatchObject([{ type: "error", delivered: false }]);
  await pull("b", "http://127.0.0.1:3000/x");
  expect((await pull("b", "http://127.0.0.1:3000/x"))[0]).toMatchObject({ type: "head", status: 200 });
  requests.close();
  expect(await pull("b", "http://127.0.0.1:3000/x")).toMatchObject([{ type: "error" }]);
  expect(fetched).toEqual(["http://127.0.0.1:3000/x"]);
});
