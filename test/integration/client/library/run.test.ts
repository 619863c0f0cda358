import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { run, TablereadError } from "../../../../client/index.ts";
import { loadRun } from "../../../../client/runs/history.ts";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { judgeAnswer, startModel } from "../../../fakes/model.ts";
import { commit } from "../../../support/git.ts";
import { httpConfig, onBothHosts, serving } from "../../../support/hosts.ts";
import { makeProject } from "../../../support/project.ts";
import { freePort } from "../../../support/server.ts";

const env = { TABLEREAD_API_URL: undefined, OPENAI_API_KEY: undefined, CI: "true" };
const hello = { scenario: "hello", script: ["Hi"], assertions: [{ transcript_contains: "Hi" }] };
const echoAgent = () => serving(startHttpAgent(({ message }) => ({ reply: `You said ${message}` })));
const UNREACHED = { type: "http", url: "http://127.0.0.1:1" };

async function problemsOf(options) {
  const error = await run({ cwd: makeProject(), env, ...options }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(TablereadError);
  return error.message;
}

onBothHosts("run", (host) => {
  const connection = () => (host.url ? { apiUrl: host.url, apiToken: host.token, project: crypto.randomUUID() } : {});

  test("plays objects with their mocks, models and defaults, names each place by its path, and leaves no file", async () => {
    const model = await serving(
      startModel((request) => {
        if (request.body.model === "judge") return judgeAnswer(request);
        const last = request.messages.at(-1);
        return last.role === "tool" ? `It is ${last.content}` : { toolCalls: [{ name: "stock", arguments: {} }] };
      }),
    );
    const cwd = makeProject({ "stock.json": '"sold out"' });
    const result = await run({
      cwd,
      env,
      ...connection(),
      failOnAny: true,
      agent: { type: "openai", model: "m", base_url: model.url, prompt: "Help.", tools: [{ name: "stock" }] },
      models: { judge: { model: "judge", base_url: model.url } },
      mocks: { stock: { none: { returns_file: "./stock.json" } } },
      defaults: { fixtures: { tools: { stock: { use: "none" } } } },
      scenarios: [
        {
          scenario: "says so",
          script: ["Any?"],
          assertions: [{ transcript_contains: "sold out", rubric: "Is brief" }],
        },
        { scenario: "wrong", script: ["Any?", { caller: "Sure?", expect: [{ contains: "in stock" }] }] },
      ],
    });
    expect(result.verdict).toBe("failed");
    expect(result.scenarios).toMatchObject([
      { status: "passed", file: "scenarios[0]", line: 0 },
      { status: "failed", file: "scenarios[1]", line: 0 },
    ]);
    expect(result.failures).toMatchObject([{ file: "scenarios[1].script[1].expect[0].contains", line: 0, turn: 2 }]);
    expect(result.run_url === null).toBe(host.name === "embedded");
    expect(readdirSync(cwd)).toEqual(["stock.json"]);
  });

  test("takes absolute paths, and leaves data that looks like one alone", async () => {
    const cwd = makeProject({ "code.ts": "export default ({ variables }) => variables.file;", "rows.csv": "n\n1\n" });
    const file = join(cwd, "rows.csv");
    const scenario = { scenario: "echo", dataset: file, fixtures: { variables: { file } }, script: ["{{n}}"] };
    const { scenarios } = await run({
      cwd,
      env,
      ...connection(),
      agent: { type: "module", module: join(cwd, "code.ts") },
      scenarios: [{ ...scenario, assertions: "none" }],
    });
    expect(scenarios[0].trials[0].transcript[1].text).toBe(file);
  });

  test("finds the code and the dataset that objects name, from `cwd`", async () => {
    const root = makeProject();
    commit(root, {
      "tests/code.ts": `export default async ({ message, call_tool }) => String(await call_tool("double", { n: message }));
export const double = ({ n }) => 2 * Number(n);
export const isEven = ({ reply }) => Number(reply) % 2 === 0;`,
      "tests/rows.csv": "n,twice\n2,4\n3,7\n",
    });
    const assertions = [{ check: "./code.ts#isEven" }, { reply: "{{twice}}" }];
    const result = await run({
      cwd: join(root, "tests"),
      env,
      ...connection(),
      failOnAny: true,
      agent: { type: "module", module: "./code.ts" },
      defaults: { fixtures: { tools: { double: { run: "./code.ts#double" } } } },
      scenarios: [{ scenario: "doubles", dataset: "rows.csv", script: ["{{n}}"], assertions }],
    });
    expect(result.scenarios.map(({ status }) => status)).toEqual(["passed", "failed"]);
    expect(result.failures).toMatchObject([
      { file: "scenarios[0].assertions[1].reply", row: { file: "tests/rows.csv", line: 3 } },
    ]);
  });

  test("plays the project's suite, and writes its baseline only if asked to, even in CI", async () => {
    const agent = await echoAgent();
    const cwd = makeProject();
    commit(cwd, {
      "tableread.yaml": httpConfig(agent.url, {}, { gate: { baseline_trials: 2 } }),
      "scenarios/a.yaml": JSON.stringify([hello, { ...hello, scenario: "other", tags: "slow" }]),
    });
    const options = { cwd, env, ...connection() };
    expect(await run({ ...options, tags: ["slow"], trials: 2 })).toMatchObject({
      verdict: "passed",
      scenarios: [{ name: "other", file: "scenarios/a.yaml", line: 1, passed_trials: 2 }],
    });
    await run(options);
    await run({ ...options, scenarios: [hello] });
    expect((await run({ ...options, base: "main" })).scenarios[0].baseline).toBeNull();
    await run({ ...options, writeBaseline: true });
    expect((await run({ ...options, base: "main" })).scenarios[0].baseline).toMatchObject({ passed: 2 });
  });
});

test("an agent object plays scenario files, and scenario objects play the config's agent, from a subfolder", async () => {
  const [named, given] = [await echoAgent(), await echoAgent()];
  const root = makeProject();
  commit(root, {
    "tableread.yaml": httpConfig(named.url),
    "tests/scenarios/a.yaml": JSON.stringify(hello),
    "note.txt": "A note",
  });
  const cwd = join(root, "tests");
  const files = await run({ cwd, env, agent: { type: "http", url: given.url } });
  expect(files.scenarios).toMatchObject([{ status: "passed", file: "tests/scenarios/a.yaml", line: 1 }]);
  expect([named.requests.length, given.requests.length]).toEqual([0, 1]);

  const objects = await run({ cwd, env, scenarios: [{ ...hello, script: [{ caller: "Hi", attach: "../note.txt" }] }] });
  expect(objects).toMatchObject({ verdict: "passed", agent: "bot", scenarios: [{ file: "scenarios[0]" }] });
  expect(named.requests[0].attachments).toMatchObject([{ name: "note.txt" }]);
  expect(readdirSync(root)).not.toContain(".tableread");
});

test("runs that are made at once and start an agent on one port take turns", async () => {
  const cwd = makeProject({
    "agent.mjs": `import { createServer } from "node:http";
createServer((_, response) => response.end(JSON.stringify({ reply: process.env.GREETING }))).listen(process.env.PORT, "127.0.0.1");`,
  });
  const PORT = String(await freePort());
  const url = `http://127.0.0.1:${PORT}`;
  const agent = { type: "http", url, start: { command: `"${process.execPath}" agent.mjs`, ready: url } };
  const results = await Promise.all(
    ["Hi", "Go away", "Hi there"].map((GREETING) =>
      run({ cwd, env: { ...env, PORT, GREETING }, agent, scenarios: [hello], failOnAny: true }),
    ),
  );
  expect(results.map(({ verdict }) => verdict)).toEqual(["passed", "failed", "passed"]);
});

test("an abort cancels that run alone, and rejects with its reason", async () => {
  const stop = new AbortController();
  const hanging = await serving(startHttpAgent(() => new Promise(() => stop.abort(new Error("enough")))));
  const cwd = makeProject({ "tableread.yaml": httpConfig(hanging.url), "scenarios/a.yaml": JSON.stringify(hello) });
  const other = run({ cwd, env, agent: { type: "http", url: (await echoAgent()).url } });
  await expect(run({ cwd, env, signal: stop.signal })).rejects.toThrow("enough");
  expect(await loadRun({ cwd, env: {} })).toMatchObject({ status: "cancelled", verdict: "errored" });
  expect((await other).verdict).toBe("passed");
  await expect(run({ cwd, env, signal: stop.signal })).rejects.toThrow("enough");
  expect(hanging.requests).toHaveLength(1);
});

test("the caller's fake timers and mocked fetch do not reach the engine", async () => {
  const agent = { type: "http", url: (await echoAgent()).url };
  vi.useFakeTimers();
  vi.stubGlobal("fetch", () => Promise.reject(new Error("mocked")));
  try {
    expect((await run({ cwd: makeProject(), env, agent, scenarios: [hello] })).verdict).toBe("passed");
  } finally {
    vi.useRealTimers();
    vi.unstubAllGlobals();
  }
});

test("a secret in an object is in neither the result nor an error", async () => {
  const key = "sk-0123456789abcdefghij";
  const { url } = await serving(startHttpAgent(() => ({ reply: `Hi ${key}` })));
  const agent = { type: "http", url, headers: { Authorization: `Bearer ${key}` } };
  const options = { cwd: makeProject(), env, scenarios: [hello] };
  const result = await run({ ...options, agent });
  expect(result.scenarios[0].trials[0].transcript[1].text).toBe("Hi ***");
  const error = await run({ ...options, agent: { ...agent, api_key: key } }).catch((thrown) => thrown);
  expect(error.diagnostics).toMatchObject([{ file: "agent.api_key", message: 'unknown key "api_key"' }]);
  expect(JSON.stringify([result, error.diagnostics, error.stack])).not.toContain(key);
});

describe("a mistake", () => {
  test("in an object is named by its path", async () => {
    const scenarios = [hello, hello, { scenario: "b", fixtures: { variables: {} }, script: ["a", { callr: "x" }] }];
    const agent = { ...UNREACHED, headers: { "x-id": [] } };
    expect(await problemsOf({ agent, scenarios, defaults: { trials: 0 }, models: { judge: {} } })).toMatch(
      /^agent\.headers\["x-id"\]: .*\nmodels\.judge: "model" is missing\ndefaults\.trials: /s,
    );
    expect(await problemsOf({ agent: UNREACHED, scenarios })).toBe(
      `scenarios[1]: the scenario name "hello" is already used at scenarios[0]
  hint: give one of them another name
scenarios[2].script[1].callr: unknown key "callr"
  hint: did you mean "caller"?`,
    );
  });

  test("in a file is named by its line", async () => {
    const cwd = makeProject({ "scenarios/a.yaml": "scenario: a\nscrip: [Hi]" });
    expect(await problemsOf({ cwd, agent: UNREACHED })).toContain('scenarios/a.yaml:2:1: unknown key "scrip"');
  });

  const circular = {};
  circular.again = circular;
  const asserting = (assertion) => ({ agent: UNREACHED, scenarios: [{ ...hello, assertions: [assertion] }] });
  test.each([
    [{ agent: () => "Hi" }, /^agent: this is a function.*type: "module"/s],
    [asserting({ check: () => true }), /^scenarios\[0\]\.assertions\[0\]\.check: .*check: "\.\/checks\.ts#name"/s],
    [{ agent: UNREACHED, mocks: { stock: { any: () => 1 } } }, /^mocks\.stock\.any: .*run: "\.\/mocks\.ts#name"/s],
    [asserting({ tool_called: { name: "a", with: { id: undefined } } }), "tool_called.with.id: this is undefined"],
    [asserting({ transcript_excludes: /sorry/ }), /an instance of RegExp.*\$matches/s],
    [asserting({ output: { at: new Date() } }), /output\.at: this is an instance of Date.*toISOString/s],
    [asserting({ output: [Number.NaN] }), "output[0]: this is NaN"],
    [asserting({ output: 1n }), "this is a bigint"],
    [asserting({ output: new Array(1) }), "output[0]: this is undefined"],
    [asserting({ output: new Map() }), "an instance of Map"],
    [asserting({ output: expect.any(String) }), "an instance of Any"],
    [asserting({ output: circular }), "output.again: this holds itself"],
    [{ tag: ["a"] }, 'tag: unknown key "tag"\n  hint: did you mean "tags"?'],
    [{ tags: [] }, '"tags" must not be empty'],
    [{ scenarios: [] }, '"scenarios" must not be empty'],
    [{ trials: 0 }, 'trials: "trials" must be at least 1'],
    [{ signal: new AbortController() }, "signal: this must be an AbortSignal"],
    [{ cwd: "no such folder" }, /^cwd: .* is not a folder/],
    [{ models: {} }, '"models" needs an agent object'],
    [{ agent: UNREACHED, config: "a.yaml" }, '"config" cannot be given with an agent object'],
    [{ agent: UNREACHED, baseline: "git:main" }, '"baseline" cannot name a commit'],
    [{ scenarios: [hello], paths: ["a.yaml"] }, '"paths" cannot be given with "scenarios"'],
    [{ scenarios: [hello], writeBaseline: true }, '"writeBaseline" needs the project\'s own config and scenarios'],
    [{}, "there is no tableread.yaml"],
  ])("is refused (%#)", async (options, message) => {
    expect(await problemsOf(options)).toMatch(message);
  });
});
