// Cloudflare refuses a call that is more than 16 Workers deep. Each test keeps some objects calling each other.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { exportRequest, toolSpan, traceOf } from "../../fakes/otlp.ts";
import { httpConfig, manyScenarios, serving } from "../../support/hosts.ts";
import { meteredWorker } from "../../support/plan-limits.ts";

const { worker, playDirectly, playRelayed, expectWithinPlan } = meteredWorker();

const project = (config, scenarios) => ({ "tableread.yaml": config, "scenarios/a.yaml": scenarios });

/**
 * After `skipped` requests, this agent holds ten, and then refuses them from one Runner and the other by turns.
 * Each refusal asks for a longer pause, so that the Run has to wake the other Runner.
 */
function startThrottlingAgent(skipped) {
  const byRunner = [[], []];
  let requests = 0;
  async function refuseByTurns() {
    for (let turn = 0; turn < 10; turn++) {
      const headers = { "retry-after-ms": `${300 + 200 * turn}` };
      byRunner[turn % 2].pop()(new Response("later", { status: 429, headers }));
      await sleep(120);
    }
  }
  return startHttpAgent(({ tools_url }) => {
    if (++requests <= skipped || requests > skipped + 10) return { reply: "ok" };
    const { promise, resolve } = Promise.withResolvers();
    byRunner[new URL(tools_url).pathname.split("/")[4]].push(resolve);
    if (requests === skipped + 10) void refuseByTurns();
    return promise;
  });
}

test("429s, through the relay", async () => {
  const agent = await serving(startThrottlingAgent(0));
  await expectWithinPlan(() => playRelayed(project(httpConfig(agent.url), manyScenarios(10)), { parallelism: 10 }));
  expect(agent.requests).toHaveLength(20);
});

test("429s during top-ups", async () => {
  const agent = await serving(startThrottlingAgent(1));
  const files = project(httpConfig(agent.url), manyScenarios(1));
  await expectWithinPlan(() => playDirectly(files, 10, { branch: "main", top_up: true }));
  expect(agent.requests.length).toBeGreaterThan(20);
});

/** An agent that is a Worker in front of a Durable Object. Its calls back continue the chain that reached it. */
async function startWorkerAgent(callBack) {
  const agent = await startHttpAgent(async (body) => {
    const received = agent.headers.at(-1);
    await callBack(
      body,
      { "cf-worker": "example.com", "metered-depth": Number(received["metered-depth"]) + 2 },
      received,
    );
    return { reply: "ok" };
  });
  return agent;
}

const tenTurns = (more) => `scenario: a\nscript: [${[..."abcdefghij"]}]\nassertions: [{ tool_called: find }]\n${more}`;

test("an agent that is a Worker, and calls its mocks on every turn", async () => {
  const callMock = ({ tools_url }, headers) => fetch(`${tools_url}/find`, { method: "POST", headers });
  const agent = await serving(startWorkerAgent(callMock));
  const files = project(httpConfig(agent.url), tenTurns("fixtures: { tools: { find: { returns: 1 } } }"));
  await expectWithinPlan(() => playDirectly(files));
});

test("an agent that is a Worker, and exports spans on every turn", async () => {
  const exportSpans = (_, headers, { traceparent }) => {
    const spans = traceOf(traceparent, [toolSpan("find", {}, 1)]);
    const request = exportRequest(`${worker.url}/v1/traces`, spans, { token: worker.token });
    return fetch(request, { headers: { ...Object.fromEntries(request.headers), ...headers } });
  };
  const agent = await serving(startWorkerAgent(exportSpans));
  await expectWithinPlan(() => playDirectly(project(httpConfig(agent.url, { traces: true }), tenTurns(""))));
});
