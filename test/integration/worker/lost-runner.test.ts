import { afterAll, expect, test } from "vitest";
import { startCrashableWorker } from "../../../scripts/chaos/hosts.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { httpConfig, manyScenarios, play } from "../../support/hosts.ts";

const suite = (url) => ({ "tableread.yaml": httpConfig(url), "scenarios/a.yaml": manyScenarios(3) });
const statuses = ({ scenarios }) => scenarios.map(({ trials }) => trials.map(({ status }) => status).join());

// These tests mostly wait for the Run's checks, so they run at once, and their servers are closed after the last.
const servers = [];
afterAll(() => Promise.all(servers.map((server) => server.close())));

async function serving(starting) {
  const server = await starting;
  servers.push(server);
  return server;
}

test.concurrent("the trials of a Runner that never answers go to another", async () => {
  const worker = await serving(startCrashableWorker({ DEAD_RUNNER: "0", TABLEREAD_WATCH_SECONDS: "0.3" }));
  const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
  expect(statuses(await play(suite(agent.url), worker.connection))).toEqual(["passed", "passed", "passed"]);
});

test.concurrent("a run whose every Runner is lost ends as errored", async () => {
  const worker = await serving(startCrashableWorker({ DEAD_RUNNER: "all", TABLEREAD_WATCH_SECONDS: "0.05" }));
  const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
  expect((await play(suite(agent.url), worker.connection)).verdict).toBe("errored");
});

test.concurrent("a trial that kills its Runner is given up, and its neighbours are not", async () => {
  const worker = await serving(startCrashableWorker({ TABLEREAD_WATCH_SECONDS: "0.3" }));
  let crashes = 0;
  const agent = await serving(
    startHttpAgent(async ({ message, tools_url }) => {
      if (message !== "s0") return crashes < 3 ? new Promise(() => {}) : { reply: "ok" };
      const [runId, runner] = new URL(tools_url).pathname.split("/").slice(3);
      await worker.crash("RUNNERS", `${runId}-${runner}`);
      crashes++;
      return new Promise(() => {});
    }),
  );
  const result = await play(suite(agent.url), worker.connection);
  expect(statuses(result)).toEqual(["errored", "passed", "passed"]);
  expect(result.scenarios[0].trials[0].error.message).toMatch(/was lost 7 times/);
});
