import { get } from "node:http";
import { expect, test } from "vitest";
import { startCrashableWorker } from "../../../scripts/chaos/hosts.ts";
import { handOver } from "../../../worker/cloudflare/objects.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { httpConfig, manyScenarios, onBothHosts, serving } from "../../support/hosts.ts";
import { startWorkerd } from "../../support/workerd.ts";

const RUNS = "/v1/test-runs";
const project = (url, more = "") => ({ "tableread.yaml": httpConfig(url), "scenarios/a.yaml": manyScenarios(1, more) });
const PADDING = `#${"x".repeat(50_000)}`;

function start(url, token, files) {
  const headers = { authorization: `Bearer ${token}`, prefer: "wait" };
  return fetch(url + RUNS, { method: "POST", headers, body: JSON.stringify({ files }) });
}

test("while objects run older code, the front Worker answers for them, or asks for a large body again", async () => {
  const { url, token } = await serving(startWorkerd({ entry: "test/support/older-objects-worker.ts" }));
  const agent = await serving(
    startHttpAgent(async ({ tools_url }) => ({
      reply: await (await fetch(`${tools_url}/find`, { method: "POST", body: "{}" })).text(),
    })),
  );
  const run = await (
    await start(url, token, project(agent.url, "fixtures: { tools: { find: { returns: ok } } }"))
  ).json();
  expect(run.verdict).toBe("passed");
  expect((await fetch(run.run_url)).headers.get("content-security-policy")).toContain("default-src");
  const large = await start(url, token, project(agent.url, PADDING));
  expect([large.status, large.headers.get("retry-after")]).toEqual([503, "1"]);
});

test("a large start that waits for its result outlasts a restart of its Run", async () => {
  const worker = await serving(startCrashableWorker({ TABLEREAD_WATCH_SECONDS: "0.3" }));
  let crashed = false;
  const agent = await serving(
    startHttpAgent(async ({ tools_url }) => {
      crashed = await worker.crash("RUNS", new URL(tools_url).pathname.split("/")[3]);
      return { reply: "ok" };
    }),
  );
  const { apiUrl, apiToken } = worker.connection;
  const response = await start(apiUrl, await apiToken(), project(agent.url, PADDING));
  expect([crashed, response.status, (await response.json()).verdict]).toEqual([true, 200, "passed"]);
});

test("a GET is answered even if it states a body, as some clients and proxies do", async () => {
  const { url, token } = await serving(startWorkerd());
  const statusWith = (headers) =>
    new Promise((resolve, reject) => {
      const options = { agent: false, headers: { authorization: `Bearer ${token}`, ...headers } };
      get(url + RUNS, options, (response) => resolve(response.resume().statusCode)).on("error", reject);
    });
  expect(await statusWith({ "content-length": "0" })).toBe(200);
  expect(await statusWith({ "transfer-encoding": "chunked" })).toBe(200);
});

test("the cause is logged when an object cannot take a large request", async () => {
  const [cause, logged] = [new Error("Exceeded allowed volume of requests in Durable Objects free tier."), []];
  const request = new Request(`http://localhost${RUNS}`, { method: "POST", body: PADDING });
  const stub = () => {
    throw cause;
  };
  const answer = handOver(stub, request, { place: { run: "a" } }, (error) => logged.push(error));
  await expect(answer).rejects.toMatchObject({ status: 503, message: expect.stringContaining("log") });
  expect(logged).toEqual([cause]);
});

onBothHosts("a request", (host) => {
  test("cannot name its own principal", async () => {
    const claim = encodeURIComponent(JSON.stringify({ place: { shared: "api" }, principal: { kind: "operator" } }));
    const response = await host.api(RUNS, { headers: { authorization: "", "tableread-hand-over": claim } });
    expect(response.status).toBe(401);
  });

  test("that waits in vain gets the run's summary and its address", async () => {
    const agent = await serving(startHttpAgent(() => new Promise(() => {})));
    const body = { project: crypto.randomUUID(), files: project(agent.url) };
    const response = await host.api(RUNS, { body, headers: { prefer: "wait=0" } });
    const run = await response.json();
    expect([response.status, run.status, run.scenarios]).toEqual([202, "running", undefined]);
    expect(response.headers.get("location")).toBe(`${RUNS}/${run.run_id}`);
    await host.api(`${RUNS}/${run.run_id}/cancel`, { method: "POST" });
  });
});
