import { afterAll, expect, test } from "vitest";
import { apiError, judgeAnswer } from "../../../fakes/model.ts";
import { modelForTest } from "../../../support/model.ts";
import { startWorkerd } from "../../../support/workerd.ts";

const worker = await startWorkerd({ entry: "test/support/judge-worker.ts" });
afterAll(worker.close);

async function judgeInWorkerd(respond, settings) {
  const { config } = await modelForTest(respond, settings);
  const request = {
    criteria: [{ text: "Greets." }],
    history: [],
    transcript: [{ role: "agent", turn: 0, text: "Hello" }],
    now: "",
  };
  return (await fetch(worker.url, { method: "POST", body: JSON.stringify({ config, request }) })).json();
}

test.each([{ api: "chat" }, { api: "chat", stream: true }, { api: "responses", stream: true }])(
  "a model answers in workerd: %j",
  async (settings) => {
    const { value } = await judgeInWorkerd(judgeAnswer, settings);
    expect(value).toMatchObject([{ passed: true, evidence: [{ turn: 0, quote: "Hello" }] }]);
  },
);

test.each([
  [apiError(401, "Who?"), {}, { endsRun: true }],
  [{ cut: "body" }, { stream: true }, { transient: true }],
  [{ stall: "body" }, { stream: true, timeout_seconds: 0.2 }, { transient: true, timedOut: true }],
])("a fault keeps its traits in workerd: %j", async (outcome, settings, traits) => {
  expect(await judgeInWorkerd([outcome], settings)).toEqual({ traits });
});
