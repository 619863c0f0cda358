// The front Worker has 10 ms of CPU on the Free plan. Each test sends large data by one route, which must arrive whole.
import { beforeAll, expect, test } from "vitest";
import { recordingPath } from "../../../core/types/links.ts";
import { startToneAudio } from "../../fakes/audio.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { startMediaAgent } from "../../fakes/media-agent.ts";
import { exportRequest, toolSpan, traceOf } from "../../fakes/otlp.ts";
import { httpConfig, manyScenarios, serving } from "../../support/hosts.ts";
import { meteredWorker } from "../../support/plan-limits.ts";

const { worker, api, withinPlan, expectWithinPlan, playDirectly } = meteredWorker();

const RUNS = "/v1/test-runs";
const LARGE = 150_000;
const long = "x".repeat(LARGE);
const project = (config, scenarios, more) => ({ "tableread.yaml": config, "scenarios/a.yaml": scenarios, ...more });
const post = (body, headers) => ({ method: "POST", body: JSON.stringify(body), headers });

const large = {};
beforeAll(async () => {
  const agent = await startHttpAgent(({ message }) => ({ reply: message === "s0" ? `no ${long}` : "ok" }));
  const scenarios = manyScenarios(100, "trials: 10\n").replaceAll(/scenario: \w+/g, `$& ${"n".repeat(150)}`);
  large.files = project(httpConfig(agent.url), scenarios.replace("trials: 10", "trials: 2"), { "notes.txt": long });
  const warnings = Array.from({ length: 100 }, () => ({ message: "w".repeat(2000) }));
  large.run = await playDirectly(large.files, 20, { project: "large", warnings, fail_on_any: true });
  large.history = (await (await api("/v1/history-link?project=large")).json()).url;
  return agent.close;
});

test.each([
  ["a result", ({ run }) => `${RUNS}/${run.run_id}`],
  ["a summary", ({ run }) => `${RUNS}/${run.run_id}/summary`],
  ["a page of scenarios", ({ run }) => `${RUNS}/${run.run_id}/scenarios?cursor=0-0`],
  ["progress events", ({ run }) => `${RUNS}/${run.run_id}/events`],
  ["a list of runs", () => `${RUNS}?project=large`],
  ["a run's page", ({ run }) => run.run_url],
  ["a trial's page", ({ run }) => run.failures[0].transcript_url],
  ["the history page", ({ history }) => history],
  ["the OpenAPI document", () => "/openapi.json"],
])("%s", (_, pathOf) =>
  withinPlan(async () => {
    const response = await api(pathOf(large));
    expect(response.status).toBe(200);
    expect((await response.text()).length).toBeGreaterThan(30_000);
  }),
);

test.each([
  ["resume", 202],
  ["cancel", 202],
  ["retry", 200],
])("a request to %s", (route, status) =>
  withinPlan(async () => {
    const body = route === "cancel" ? {} : { files: large.files };
    const response = await api(`${RUNS}/${large.run.run_id}/${route}`, post(body, { prefer: "wait" }));
    expect([response.status, (await response.json()).run_id]).toEqual([status, large.run.run_id]);
  }),
);

test("a start, with or without a stated length, and its diagnostics", () =>
  withinPlan(async () => {
    const files = project(httpConfig("http://127.0.0.1:1"), manyScenarios(1000, "unknown_key: 1\n"), { long });
    const { body } = post({ files });
    for (const sent of [body, new Blob([body]).stream()]) {
      const response = await api(RUNS, { method: "POST", body: sent, duplex: "half" });
      expect([response.status, await response.text()]).toEqual([422, expect.stringContaining("unknown_key")]);
    }
  }));

test("a verification", () =>
  withinPlan(async () => {
    const trials = Object.fromEntries(Array.from({ length: 10_000 }, (_, n) => [`scenario number ${n}`, 1]));
    const body = { config: "c", suite: "s", agent_digest: "a", suite_digest: "s", trials };
    expect(await (await api("/v1/verifications", post(body))).json()).toMatchObject({ verified: false });
  }));

test("a tool call and its answer", async () => {
  const agent = await serving(
    startHttpAgent(async ({ tools_url }) => {
      const found = await (await fetch(`${tools_url}/find`, post({ query: long }))).json();
      return { reply: found.text === long ? "ok" : "no" };
    }),
  );
  const scenario = manyScenarios(1, "fixtures: { tools: { find: { returns_file: found.json } } }");
  const files = project(httpConfig(agent.url), scenario, { "scenarios/found.json": JSON.stringify({ text: long }) });
  await expectWithinPlan(() => playDirectly(files));
});

test.each(["protobuf", "json"])("an export of spans in %s", async (encoding) => {
  const agent = await serving(
    startHttpAgent(async () => {
      const spans = traceOf(agent.headers[0].traceparent, [toolSpan("find", {}, long)]);
      await fetch(exportRequest(`${worker.url}/v1/traces`, spans, { encoding, token: worker.token }));
      return { reply: "ok" };
    }),
  );
  const scenario = "scenario: a\nscript: [hi]\nassertions: [{ tool_called: find }]";
  await expectWithinPlan(() => playDirectly(project(httpConfig(agent.url, { traces: true }), scenario)));
});

test("a recording", async () => {
  const agent = await serving(startMediaAgent({ onWords: (line) => line.say("ok, and so on for a while") }));
  const model = { model: "m", base_url: (await serving(startToneAudio())).url };
  const config = JSON.stringify({
    agents: { bot: { type: "media-stream", url: agent.url, pause_ms: 700, greeting_wait_ms: 0 } },
    models: { speech: { ...model, voice: "alloy" }, transcription: model },
  });
  const run = await playDirectly(project(config, manyScenarios(1)));
  const path = `${RUNS}/${run.run_id}/${recordingPath(run.scenarios[0].trials[0].conversation_id)}`;
  const { peaks } = await withinPlan(async () => {
    const response = await api(path);
    expect((await response.arrayBuffer()).byteLength).toBe(Number(response.headers.get("content-length")));
    expect(Number(response.headers.get("content-length"))).toBeGreaterThan(30_000);
  });
  expect(peaks.frontBytes).toBeLessThan(3000);
});
