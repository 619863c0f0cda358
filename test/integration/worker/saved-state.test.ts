// How much a Runner writes and holds in a long conversation, counted in bytes.
import { expect, test } from "vitest";
import { startCrashableWorker } from "../../../scripts/chaos/hosts.ts";
import { startModel } from "../../fakes/model.ts";
import { modelConfig, play, serving } from "../../support/hosts.ts";
import { liveMegabytes } from "../../support/live-memory.ts";
import { meteredWorker } from "../../support/plan-limits.ts";

const { worker: metered, playDirectly, playRelayed, expectWithinPlan } = meteredWorker({ inspect: true });

const RESULT_BYTES = 100_000;

/** A prompt agent that calls a tool with a large result in every turn. */
async function lookingUp(turns, onRequest = () => {}) {
  const model = await serving(
    startModel(async ({ messages, body }) => {
      await onRequest(model.requests.length);
      const usage = { input: Math.ceil(JSON.stringify(body).length / 4), output: 5 };
      return messages.at(-1).role === "user" ? { toolCalls: [{ name: "find" }], usage } : { text: "ok", usage };
    }),
  );
  const scenario = {
    scenario: "long",
    max_turns: turns,
    script: Array(turns).fill("more"),
    fixtures: { tools: { find: { returns: "r".repeat(RESULT_BYTES) } } },
    assertions: "none",
  };
  const config = modelConfig(model.url, { tools: [{ name: "find" }] });
  return { model, files: { "tableread.yaml": config, "scenarios/a.yaml": JSON.stringify(scenario) } };
}

test.each([3, 12])("each of %i turns saves its tool result twice, and no earlier one again", async (turns) => {
  const { files } = await lookingUp(turns);
  const { totals } = await expectWithinPlan(() => playDirectly(files));
  // Once in the transcript, and once as the model is sent it.
  expect(totals.bytesSavedByRunners / turns / RESULT_BYTES).toBeCloseTo(2, 0);
});

test("a relayed conversation holds a few copies of itself, and none of its earlier requests", async () => {
  const held = [];
  const read = async (number) => [1, 40].includes(number) && held.push(await liveMegabytes(metered));
  await expectWithinPlan(async () => playRelayed((await lookingUp(20, read)).files));
  // The last request is 2 MB, and all of them come to 40 MB.
  expect(held[1] - held[0]).toBeLessThan(14);
}, 120_000);

test("a trial that was saved by its changes goes on with the request that a crash cut off", async () => {
  const worker = await serving(startCrashableWorker({ TABLEREAD_WATCH_SECONDS: "2" }));
  const runId = Promise.withResolvers();
  const crash = async (number) => number === 6 && worker.crash("RUNNERS", `${await runId.promise}-0`);
  const { model, files } = await lookingUp(4, crash);
  const listener = { onProgress: ({ run_id }) => runId.resolve(run_id) };
  expect(await play(files, { ...worker.connection, listener })).toMatchObject({ verdict: "passed" });
  expect(model.requests.length).toBe(9);
  expect(model.requests[6].body).toEqual(model.requests[5].body);
});
