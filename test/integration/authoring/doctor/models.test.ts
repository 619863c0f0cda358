import { describe, expect, test } from "vitest";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { apiError, judgeAnswer, startModel } from "../../../fakes/model.ts";
import { examine, HELLO } from "../../../support/doctor.ts";
import { httpConfig, serving } from "../../../support/hosts.ts";
import { listen } from "../../../support/server.ts";
import { startWorkerd } from "../../../support/workerd.ts";

const JUDGED = "scenario: s\nscript: [Hi, { intent: Thank them. }]\nassertions: [{ rubric: The agent is polite. }]";
const LINE = JSON.stringify({ message: "Are you open on Saturday?", done: false });
const sensible = (request) =>
  request.role === "judge" ? judgeAnswer(request, (criterion) => !criterion.includes("refund")) : LINE;

async function filesWith(model, scenarios = JUDGED) {
  const agent = await serving(startHttpAgent(() => ({ reply: "Hi" })));
  const models = model && { models: { simulator: model, judge: model } };
  return { "tableread.yaml": httpConfig(agent.url, {}, models), "scenarios/a.yaml": scenarios };
}

async function examineModel(respond) {
  const model = await serving(startModel(respond));
  return { ...(await examine(await filesWith({ model: "m", base_url: model.url }))), requests: model.requests };
}

test("each model is asked once", async () => {
  const { simulator, judge, requests } = await examineModel(sensible);
  expect(simulator).toMatchObject({ status: "ok", answer: "Are you open on Saturday?" });
  expect(judge.status).toBe("ok");
  expect(requests.map(({ role }) => role)).toEqual(["simulator", "judge"]);
});

test.each([
  ["an unusable answer", () => "Sure, here you go!", /unusable/, /stronger/],
  ["a refused option", () => apiError(400, "No temperature"), /No temperature/, /`options`/],
  ["an unknown model", () => apiError(404, "No such model", "model_not_found"), /No such model/, /`model`/],
])("%s fails each model, at its line of the config", async (_, respond, message, remedy) => {
  const { simulator, judge } = await examineModel(respond);
  for (const finding of [simulator, judge]) {
    expect(finding).toMatchObject({ status: "failed", file: "tableread.yaml" });
    expect(finding.message).toMatch(message);
    expect(finding.remedy).toMatch(remedy);
  }
});

test.each([
  [true, "Accepted a statement that is plainly false."],
  [false, "Rejected a statement that is plainly true."],
])("a judge that always says %s is not called sound", async (verdict, message) => {
  const respond = (request) => (request.role === "judge" ? judgeAnswer(request, () => verdict) : LINE);
  expect((await examineModel(respond)).judge).toMatchObject({ status: "warning", message });
});

test("a missing key fails a model only if a scenario needs it", async () => {
  expect((await examine(await filesWith({ model: "m" }))).judge).toMatchObject({
    status: "failed",
    message: expect.stringContaining("OPENAI_API_KEY"),
  });
  expect((await examine(await filesWith({ model: "m" }, HELLO))).judge.status).toBe("skipped");
});

test("a model's settings are read as a run reads them, from `.env` and through aliases", async () => {
  const model = await serving(startModel(sensible, { apiKey: "sk-5d1c9b7e3f0a4268", models: ["4.10"] }));
  const { judge } = await examine({
    "tableread.yaml": `agents: { bot: { type: http, url: "http://127.0.0.1:9/", only_tags: none } }
models:
  simulator: &model
    model: 4.10
    base_url: ${model.url}
    api_key: \${KEY}
    timeout_seconds: \${SECONDS}
  judge: { <<: *model, options: { temperature: 0.50 } }
`,
    ".env": "KEY=sk-5d1c9b7e3f0a4268\nSECONDS=30\n",
  });
  expect(judge.status).toBe("ok");
  expect(model.requests.at(-1).body.temperature).toBe(0.5);
});

describe("with a Worker", () => {
  const through = ({ url, token }) => ({ apiUrl: url, apiToken: async () => token });

  test("the models are called with the Worker's own key, and no run is left", async () => {
    const model = await serving(startModel(sensible, { apiKey: "sk-the-workers-own" }));
    const bindings = { OPENAI_API_KEY: "sk-the-workers-own", OPENAI_BASE_URL: model.url };
    const host = await serving(startWorkerd({ bindings }));
    const files = await filesWith({ model: "m" });
    const { worker, simulator, judge } = await examine(files, through(host));
    expect([worker.status, simulator.status, judge.status]).toEqual(["ok", "ok", "ok"]);
    const headers = { authorization: `Bearer ${host.token}` };
    const listed = await fetch(`${host.url}/v1/test-runs?project=tableread-doctor`, { headers });
    expect((await listed.json()).runs).toEqual([]);

    const refused = await examine(files, through({ ...host, token: "a-wrong-token-1234" }));
    expect(refused.worker).toMatchObject({ status: "failed", remedy: expect.stringContaining("TABLEREAD_API_TOKEN") });
    expect(refused.worker.message).toContain("401");
    expect([refused.agent.status, refused.judge.status]).toEqual(["ok", "skipped"]);
  });

  test("a Worker that accepts the token and cannot play a run fails", async () => {
    const host = await serving(startWorkerd({ bindings: { TABLEREAD_SECRET_KEY: undefined } }));
    const { worker } = await examine(await filesWith(undefined, HELLO), through(host));
    expect(worker).toMatchObject({ status: "failed", message: expect.stringContaining("TABLEREAD_SECRET_KEY") });
  });

  test("a site that answers 200 to everything is no Worker", async () => {
    const site = await serving(listen((_, response) => response.end("<h1>Welcome</h1>")));
    const { worker } = await examine(await filesWith(undefined, HELLO), through({ url: site.url, token: "t" }));
    expect(worker.status).toBe("failed");
  });
});
