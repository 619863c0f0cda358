import { setTimeout as sleep } from "node:timers/promises";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, test } from "vitest";
import { startA2aAgent } from "../../fakes/a2a-agent.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { startModel } from "../../fakes/model.ts";
import { httpConfig, manyScenarios, modelConfig, serving } from "../../support/hosts.ts";
import { meteredWorker } from "../../support/plan-limits.ts";
import { listen, sendJson } from "../../support/server.ts";

const { playDirectly, playRelayed, expectWithinPlan } = meteredWorker();

const project = (config, scenarios) => ({ "tableread.yaml": config, "scenarios/a.yaml": scenarios });

const LIVE_FIND = "fixtures: { tools: { find: { use: real } } }\n";
const liveMocks = (live) => ({ mocks: { find: { real: { live } } } });

test("many trials of a model, with totals for the cost", async () => {
  const model = await serving(startModel(() => sleep(10, "ok")));
  const scenarios = manyScenarios(60).replaceAll(/script: \[(\w+)\]/g, "script: [$1, b, c, d, e]");
  const { peaks, totals } = await expectWithinPlan(() => playDirectly(project(modelConfig(model.url), scenarios), 20));
  expect(peaks.outsideRequests).toBeGreaterThan(30);
  expect(peaks.waitingConnections).toBeGreaterThanOrEqual(5);
  expect(totals.workerRequests).toBe(1);
  for (const [name, total] of Object.entries(totals)) expect(total, name).toBeGreaterThan(0);
  expect(totals.rowsWritten / 60).toBeLessThan(35);
});

test("an A2A agent that is polled, behind three redirects", async () => {
  const respond = async (act) => {
    act.begin();
    await sleep(500);
    act.status("COMPLETED", "ok");
  };
  const agent = await serving(startA2aAgent(respond, { blocking: false }));
  const [app] = agent.server.listeners("request");
  let hops = 0;
  agent.server.removeAllListeners("request").on("request", (request, response) => {
    const [path, query = ""] = request.url.split("?");
    if (query.length === 3) return app(request, response);
    hops++;
    response.writeHead(307, { location: `${path}?${query}x` }).end();
  });
  const config = httpConfig(agent.url, { type: "a2a", timeout_seconds: 10 });
  await expectWithinPlan(() => playDirectly(project(config, manyScenarios(5))));
  expect(hops).toBeGreaterThan(50);
});

test("live MCP mocks, which take several requests a call", async () => {
  const sessions = new Map();
  const { url } = await serving(
    listen(async (request, response) => {
      let transport = sessions.get(request.headers["mcp-session-id"]);
      if (!transport) {
        transport = new StreamableHTTPServerTransport({
          sessionIdGenerator: () => crypto.randomUUID(),
          onsessioninitialized: (id) => void sessions.set(id, transport),
        });
        const server = new McpServer({ name: "shelf", version: "1" });
        server.registerTool("find", {}, () => ({ content: [{ type: "text", text: "aisle 4" }] }));
        await server.connect(transport);
      }
      await transport.handleRequest(request, response);
    }),
  );
  const toolCalls = Array(3).fill({ name: "find" });
  const model = await serving(startModel(({ toolResults }) => (toolResults.length ? "ok" : { toolCalls })));
  const config = modelConfig(model.url, { tools: [{ name: "find" }] }, liveMocks({ mcp: url }));
  await expectWithinPlan(() => playDirectly(project(config, manyScenarios(5, LIVE_FIND))));
  expect(sessions.size).toBe(15);
});

test.each([
  ["directly", playDirectly],
  ["through the relay", (files) => playRelayed(files, { parallelism: 5 })],
])("an agent that calls twenty live mocks at once, %s", async (_, playing) => {
  let calls = 0;
  const live = await serving(listen(async (_, response) => sendJson(response, 200, await sleep(10, ++calls))));
  const agent = await serving(
    startHttpAgent(async ({ tools_url }) => {
      const find = () => fetch(`${tools_url}/find`, { method: "POST" });
      const answers = await Promise.all(Array.from({ length: 20 }, find));
      return { reply: answers.every((answer) => answer.ok) ? "ok" : "no" };
    }),
  );
  const config = httpConfig(agent.url, {}, liveMocks({ url: live.url }));
  await expectWithinPlan(() => playing(project(config, manyScenarios(5, LIVE_FIND))));
  expect(calls).toBe(100);
});

test("a relayed run with many Runners", async () => {
  const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
  const files = project(httpConfig(agent.url), manyScenarios(120));
  const { peaks } = await expectWithinPlan(() => playRelayed(files, { parallelism: 60 }));
  expect(peaks.outsideRequests).toBe(0);
});

test("a long transcript in three-byte characters, and a large upload", async () => {
  // With its usage, the trial is costly enough for its Runner to save it.
  const usage = { input_tokens: 10, output_tokens: 500_000 };
  const agent = await serving(startHttpAgent(() => ({ reply: `ok ${"語".repeat(500_000)}`, usage })));
  const scenario = `scenario: a
description: ${"語".repeat(300_000)}
script: [one, two]
fixtures: { tools: { find: { returns_file: big.json } } }
assertions: [{ transcript_contains: ok }]`;
  const files = { ...project(httpConfig(agent.url), scenario), "scenarios/big.json": `"${"語".repeat(1_000_000)}"` };
  const { peaks } = await expectWithinPlan(() => playDirectly(files));
  expect(peaks.rowBytes).toBeGreaterThan(1_000_000);
});
