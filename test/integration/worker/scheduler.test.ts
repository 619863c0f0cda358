import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { apiError, startModel } from "../../fakes/model.ts";
import { httpConfig, manyScenarios, modelConfig, onBothHosts, play, serving } from "../../support/hosts.ts";
import { markdownOf } from "../../support/reports.ts";

const project = (config, count, script = "[$1]") => ({
  "tableread.yaml": config,
  "scenarios/a.yaml": manyScenarios(count).replaceAll(/script: \[(\w+)\]/g, `script: ${script}`),
});
const tooMany = (headers) => apiError(429, "Slow down", "rate_limit_exceeded", headers);

onBothHosts("scheduling", (host) => {
  test("grows on calls, before any trial has finished", async () => {
    const [begun, crowd] = [new Set(), Promise.withResolvers()];
    const agent = await serving(
      startHttpAgent(async ({ conversation_id, turn }) => {
        if (begun.add(conversation_id).size === 40) crowd.resolve();
        if (turn === 2) await crowd.promise;
        return { reply: "ok" };
      }),
    );
    expect(await host.play(project(httpConfig(agent.url), 40, "[$1, b]"))).toMatchObject({ passed: 40 });
  });

  // These mostly wait for a back-off, so they wait together.
  test.concurrent.for(["auto", 30])(
    "passes with a provider that takes five at once (parallelism %s)",
    async (parallelism, context) => {
      let busy = 0;
      const model = await startModel(async () => {
        if (busy === 5) return tooMany();
        busy++;
        await sleep(30);
        busy--;
        return "ok";
      });
      context.onTestFinished(() => model.close());
      expect(await host.play(project(modelConfig(model.url), 40, "[$1, b]"), { parallelism })).toMatchObject({
        passed: 40,
      });
      expect(model.requests.length).toBeLessThan(250);
    },
  );

  test.concurrent("passes with a provider that takes ten a second", async (context) => {
    const served = [];
    const model = await startModel(() => {
      if (Date.now() - (served.at(-10) ?? 0) < 1000) return tooMany();
      served.push(Date.now());
      return "ok";
    });
    context.onTestFinished(() => model.close());
    expect(await host.play(project(modelConfig(model.url), 30))).toMatchObject({ passed: 30 });
  });

  test("holds every trial back for Retry-After, and counts the wait against no agent", async () => {
    let [refusedAt, count] = [0, 0];
    const all = Promise.withResolvers();
    const secondTurns = [];
    const agent = await serving(
      startHttpAgent(async ({ turn }) => {
        if (turn === 2) secondTurns.push(Date.now() - refusedAt);
        else if (++count < 12) await all.promise;
        else if (count === 12) {
          refusedAt = Date.now();
          void sleep(1000).then(all.resolve);
          return new Response("later", { status: 429, headers: { "retry-after": "2" } });
        }
        return { reply: "ok" };
      }),
    );
    const result = await host.play(project(httpConfig(agent.url), 12, "[$1, b]"), { parallelism: 12 });
    expect(result.passed).toBe(12);
    expect(Math.min(...secondTurns)).toBeGreaterThanOrEqual(1990);
    expect(Math.max(...result.scenarios.map(({ trials }) => trials[0].turns[1].last_ms))).toBeLessThan(1000);
  });

  test.each([
    apiError(429, "You exceeded your quota", "insufficient_quota"),
    apiError(401, "Incorrect key", "invalid_api_key"),
    apiError(404, "No such model", "model_not_found"),
  ])("ends the run with one message on $status", async (error) => {
    const model = await serving(startModel(() => error));
    const result = await host.play(project(modelConfig(model.url), 100));
    const { message } = error.body.error;
    expect(result).toMatchObject({ verdict: "errored", stopped: { message: expect.stringContaining(message) } });
    expect(result.scenarios.flatMap(({ trials }) => trials)).toHaveLength(1);
    expect(model.requests.length).toBeLessThanOrEqual(4);
    expect(markdownOf(result).split(message)).toHaveLength(2);
  });

  test("gives up on an agent that refuses every trial", async () => {
    const agent = await serving(startHttpAgent(() => new Response("who?", { status: 401 })));
    const result = await host.play(project(httpConfig(agent.url), 200));
    expect(result).toMatchObject({ verdict: "errored", stopped: { source: "agent_connection" } });
    expect(agent.requests.length).toBeLessThanOrEqual(12);
  });
});

test("a few scenarios that the agent refuses do not end the run", async () => {
  const refuses = ({ message }) => (/[05]$/.test(message) ? new Response("no", { status: 400 }) : { reply: "ok" });
  const agent = await serving(startHttpAgent(refuses));
  expect(await play(project(httpConfig(agent.url), 100))).toMatchObject({ passed: 80, errored: 20, stopped: null });
});

test("a budget is overshot by a trial or two", async () => {
  const model = await serving(startModel(() => "ok"));
  const result = await play(project(modelConfig(model.url), 300, "[$1, b]"), { maxTokens: 30 * 50 });
  expect(result.stopped.reason).toBe("budget");
  expect(model.requests.length).toBeLessThanOrEqual(2 * 52);
});
