import { expect, test } from "vitest";
import { startCrashableWorker } from "../../../scripts/chaos/hosts.ts";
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
