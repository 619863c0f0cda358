import { cpSync, globSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parseDocument } from "yaml";
import { startShopModel } from "../fakes/shop-model.ts";
import { runCli } from "../support/cli.ts";
import { serving } from "../support/hosts.ts";
import { INSTALL_TIMEOUT_MS, installPackages } from "../support/packages.ts";
import { makeProject } from "../support/project.ts";
import { freePort, listen, readBody, sendJson } from "../support/server.ts";
import { startWorkerd } from "../support/workerd.ts";

const API_KEY = "sk-shop-4f9a1c7e2b";
const TRIALS = 10;
const AGENTS = [
  { agent: "openai-agents", api: "responses" },
  { agent: "langgraph", api: "responses" },
  { agent: "ai-sdk", api: "responses" },
  { agent: "python", api: "anthropic" },
];

let example: string;
beforeAll(async () => {
  example = await installPackages("examples/frameworks");
}, INSTALL_TIMEOUT_MS);

/** A copy of the example outside the checkout, with a model and a shop API that record their requests. */
async function setUp() {
  const cwd = makeProject();
  const left = ["node_modules", ".tableread", ".env"].map((name) => join(example, name));
  cpSync(example, cwd, { recursive: true, filter: (path) => !left.includes(path) });
  symlinkSync(join(example, "node_modules"), join(cwd, "node_modules"));
  const model = await serving(startShopModel({ apiKey: API_KEY }));
  const shopRequests = [];
  const shop = await serving(
    listen(async (request, response) => {
      const body = await readBody(request);
      shopRequests.push([request.url, ...(body ? [JSON.parse(body)] : [])]);
      sendJson(response, 200, body ? { reference: "RF-REAL" } : { status: "delivered", total: 99, refundable: true });
    }),
  );
  const env = {
    PORT: String(await freePort()),
    SHOP_API_URL: shop.url,
    OPENAI_BASE_URL: model.url,
    OPENAI_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: model.origin,
    ANTHROPIC_API_KEY: API_KEY,
    OPENAI_AGENTS_DISABLE_TRACING: "1",
    LANGSMITH_TRACING: "false",
  };
  return { cwd, env, model, shopRequests };
}

/** Plays a suite, and checks what must hold of every run through the gateway. Returns the model's requests. */
async function expectMockedRun(flags, scenarios, moreEnv = {}) {
  const { cwd, env, model, shopRequests } = await setUp();
  const args = ["run", ...flags, "--trials", `${TRIALS}`, "--parallelism", "10", "--fail-on-any", "--json", "run.json"];
  const { code, stdout, stderr } = await runCli(args, { cwd, env: { ...env, ...moreEnv } });
  expect(model.requests.flatMap(({ refused }) => refused ?? [])).toEqual([]);
  expect(shopRequests).toEqual([]);
  expect(code, stdout + stderr).toBe(0);
  const result = JSON.parse(readFileSync(join(cwd, "run.json"), "utf8"));
  const statuses = result.scenarios.flatMap(({ trials }) => trials.map(({ status }) => status));
  expect(statuses).toEqual(Array(scenarios * TRIALS).fill("passed"));
  expect(result.usage.agent).toMatchObject({ input_tokens: model.usage.input, output_tokens: model.usage.output });
  return model.requests;
}

describe.each(AGENTS)("$agent", ({ agent, api }) => {
  test("passes the shared suite ten trials at once, and runs no mocked tool", async () => {
    const requests = await expectMockedRun(["--agent", agent], 5);
    expect(new Set(requests.map((request) => request.api))).toEqual(new Set([api]));
  });

  test("calls the shop API without the gateway", async () => {
    const { cwd, env, model, shopRequests } = await setUp();
    const config = parseDocument(readFileSync(join(cwd, "tableread.yaml"), "utf8"));
    for (const key of ["gateway", "real_tools"]) config.deleteIn(["agents", agent, key]);
    writeFileSync(join(cwd, "tableread.yaml"), config.toString());
    const script = [
      "Has order A-7 left yet, and when is the shop open?",
      "Please refund it.",
      "Which reference is it?",
    ];
    const assertions = [{ transcript_contains: ["delivered", "09:00", "Your reference is RF-REAL"] }];
    writeFileSync(join(cwd, "real.yaml"), JSON.stringify({ scenario: "real", script, assertions }));
    const { code, stdout, stderr } = await runCli(["run", "real.yaml", "--agent", agent], { cwd, env });
    expect(model.requests.flatMap(({ refused }) => refused ?? [])).toEqual([]);
    expect(code, stdout + stderr).toBe(0);
    expect(shopRequests).toEqual([["/orders/A-7"], ["/refunds", { order_id: "A-7", amount: 99 }]]);
  });
});

test.each(["openai-agents", "ai-sdk"])("%s is unchanged in a replay", async (agent) => {
  const { cwd, env, model } = await setUp();
  const run = (...flags) => runCli(["run", "--agent", agent, "--reuse", ...flags], { cwd, env });
  await run("--branch", "main");
  const calls = model.requests.length;
  const { code, stdout } = await run("--branch", "change", "--base", "main");
  expect([code, stdout, model.requests.length]).toEqual([0, expect.stringContaining("5 scenarios unchanged"), calls]);
});

test("`doctor` confirms each part of a framework's agent, and reaches no real tool", async () => {
  const { cwd, env, shopRequests } = await setUp();
  const { code, stdout } = await runCli(["doctor", "--agent", "langgraph"], { cwd, env });
  expect([code, shopRequests], stdout).toEqual([0, []]);
  expect(stdout).toMatch(/^ok +agent .*\nok +gateway .*\nok +tool calls .*\nok +mocks .*A mock answered/m);
});

test("openai-agents hands a refund to its refunds agent", async () => {
  await expectMockedRun(["--suite", "handoffs"], 1);
});

test("python passes the shared suite through a Worker", async () => {
  const worker = await serving(startWorkerd({ bindings: { TABLEREAD_ALLOW_PRIVATE_NETWORK: undefined } }));
  await expectMockedRun(["--agent", "python", "--api-url", worker.url], 5, { TABLEREAD_API_TOKEN: worker.token });
});

test("no agent's source mentions Tableread or testing", () => {
  const sources = globSync("**/*.{js,py}", { cwd: example, exclude: ["**/node_modules"] });
  expect(sources).toEqual(expect.arrayContaining(["shop.js", join("python", "agent.py")]));
  const mentions = (path) => /tableread|\btest|mock/i.test(readFileSync(join(example, path), "utf8"));
  expect(sources.filter(mentions)).toEqual([]);
});
