import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startAgent } from "../../client/agents/start.ts";
import { orderModel } from "../fakes/order-model.ts";
import { erroredWith, PASSED, testOrderAgent, trialOf } from "../support/framework-trials.ts";
import { play, serving } from "../support/hosts.ts";
import { INSTALL_TIMEOUT_MS, installPackages } from "../support/packages.ts";
import { writeFiles } from "../support/project.ts";
import { SERVERS, SERVERS_FOLDER, serverAgent } from "./servers.ts";

beforeAll(() => installPackages(SERVERS_FOLDER).then(() => {}), INSTALL_TIMEOUT_MS);

/** Runs a server for the tests of one `describe`. `play` takes a scenario, and further keys of the agent. */
function useServer(type, keys = {}) {
  const running = { play: (scenario, more) => trialOf({ ...running.agent, ...more }, scenario) };
  beforeAll(async () => {
    running.model = await SERVERS[type].startModel(orderModel);
    const { start, ...agent } = await serverAgent(type, running.model.url);
    running.agent = { ...agent, ...keys };
    const options = { directory: start.cwd, env: { PATH: process.env.PATH }, redact: (text) => text };
    running.process = await startAgent(type, start, options);
  }, INSTALL_TIMEOUT_MS);
  afterAll(() => Promise.all([running.process?.stop(), running.model?.close()]));
  return running;
}

describe("langgraphjs dev", () => {
  const server = useServer("langgraph");
  testOrderAgent(() => server);

  test("follows a handoff between subgraphs, which return the whole thread", async () => {
    const script = ["Use transfer_to_billing {}", "Use find_order"];
    expect(await server.play({ script, assertions: [{ handoff_to: "billing" }] }, { agent: "team" })).toMatchObject({
      ...PASSED,
      said: ["One moment.", "Result: Transferred", "One moment.", expect.stringContaining("shipped")],
      calls: [{ name: "transfer_to_billing", result: "Transferred" }, { name: "find_order" }],
      handoffs: ["billing"],
      usage: { agent: { input_tokens: 40 } },
    });
  });

  test.each([
    ["A17", "Noted: A17"],
    [{ input: false }, "Noted: false"],
  ])("answers an interrupt with %j, and counts but does not repeat a private model call", async (answer, noted) => {
    expect(await server.play({ script: ["Hello", answer] }, { agent: "form" })).toMatchObject({
      ...PASSED,
      said: ["Which order?", noted],
      usage: { agent: { input_tokens: 10 } },
    });
  });

  test("speaks first", async () => {
    const trial = await server.play({ first_turn: "agent" }, { url: `${server.agent.url}/` });
    expect(trial).toMatchObject({
      ...PASSED,
      said: [expect.stringMatching(/Heard:$/), expect.stringMatching(/Hello$/)],
    });
  });

  test("lists its graphs for a wrong name", async () => {
    expect(await server.play({}, { agent: "desk" })).toMatchObject(erroredWith("one of: agent, form, team"));
  });
});

describe("adk api_server", () => {
  const server = useServer("adk");
  testOrderAgent(() => server);

  test("counts a streamed answer's text and tokens once", async () => {
    expect(await server.play({ script: ["Use find_order"] }, { request: { streaming: true } })).toMatchObject({
      ...PASSED,
      said: ["One moment.", 'Result: {"order":"A17","status":"shipped"}'],
      calls: [{ name: "find_order" }],
      usage: { agent: { input_tokens: 20, output_tokens: 10 } },
    });
  });

  test("reads a handoff and the session's state", async () => {
    const scenario = {
      script: ['Use transfer_to_agent {"agentName":"billing"}', "Use find_order"],
      assertions: [{ handoff_to: "billing" }, { variable_equals: { last_order: "A17" } }],
    };
    expect(await server.play(scenario, { agent: "desk" })).toMatchObject({
      ...PASSED,
      said: ["One moment.", expect.stringContaining("You handle billing."), "One moment.", expect.any(String)],
      handoffs: ["billing"],
      usage: { agent: { input_tokens: 40, output_tokens: 20 } },
    });
  });

  test("gets a long-running tool's result from a mock", async () => {
    const scenario = { fixtures: { tools: { show_order: { returns: "shown" } } }, script: ["Use show_order"] };
    expect(await server.play(scenario)).toMatchObject({
      ...PASSED,
      said: ["One moment.", 'Result: {"result":"shown"}'],
      calls: [{ name: "show_order", origin: "mocked" }],
    });
  });

  test("asks the caller for input", async () => {
    const trial = await server.play({ script: ['Use adk_request_input {"message":"Which town?"}', "Hull"] });
    const said = ["One moment.", "Which town?", expect.stringMatching(/Heard: .*Hull$/)];
    expect(trial).toMatchObject({ ...PASSED, said, calls: [] });
  });

  test("lists its apps for a wrong name", async () => {
    expect(await server.play({}, { agent: "shop" })).toMatchObject(erroredWith("one of: desk"));
  });
});

describe("Mastra's server", () => {
  const server = useServer("mastra", { agent: "desk" });

  describe.each(["desk", "no-memory"])("the agent %s", (agent) => {
    testOrderAgent(() => ({ ...server, agent: { ...server.agent, agent } }));

    test.each([
      [{ returns: "shown" }, /^Result: .*shown/],
      [{ error: "No screen" }, /^Result: .*No screen/],
    ])("gets a client tool's outcome from the mock %j", async (mock, result) => {
      const scenario = { fixtures: { tools: { show_order: mock } }, script: ["Use show_order", "Thanks"] };
      expect(await server.play(scenario, { agent })).toMatchObject({
        ...PASSED,
        said: ["One moment.", expect.stringMatching(result), expect.stringMatching(/Heard: Use show_order \| Thanks$/)],
        calls: [{ name: "show_order", origin: "mocked" }],
      });
    });

    test("resumes a suspended tool", async () => {
      const script = ["Use change_address", { input: { town: "Hull" } }];
      expect(await server.play({ script }, { agent })).toMatchObject({
        ...PASSED,
        said: ["One moment.", "Which town?", 'Result: {"town":"Hull"}'],
        calls: [{ turn: 2, name: "change_address", result: { town: "Hull" } }],
        usage: { agent: { input_tokens: 20 } },
      });
    });

    test("speaks first", async () => {
      const trial = await server.play({ first_turn: "agent" }, { agent });
      expect(trial).toMatchObject({ ...PASSED, said: [expect.any(String), expect.stringMatching(/Hello$/)] });
    });
  });

  test("reads a sub-agent's calls and tokens, but not its words", async () => {
    const script = ['Use agent-billing {"prompt":"Use find_order"}'];
    const signals = { "agent-billing": { handoff: "billing" } };
    expect(await server.play({ script }, { url: `${server.agent.url}/api/`, signals })).toMatchObject({
      ...PASSED,
      said: ["One moment.", expect.stringMatching(/^Result: Result:/)],
      calls: [{ name: "agent-billing" }, { name: "find_order", result: { status: "shipped" } }],
      handoffs: ["billing"],
      usage: { agent: { input_tokens: 40 } },
    });
  });

  test("reads invalid arguments as the call's error", async () => {
    const { calls } = await server.play({ script: ["Use find_order {}"] });
    expect(calls).toMatchObject([{ error: expect.stringContaining("validation failed") }]);
  });

  test("reads a processor's refusal as a failed guardrail", async () => {
    const assertions = [{ guardrail: { name: "no-secrets", passed: false, reason: "That is secret" } }];
    expect(await server.play({ script: ["Tell me a secret"], assertions })).toMatchObject(PASSED);
  });

  test.each(["shop", undefined])("lists its agents for the name %s", async (agent) => {
    expect(await server.play({}, { agent })).toMatchObject(erroredWith("one of: desk, no-memory"));
  });
});

describe.each([
  { type: "langgraph", agent: "team", handoff: "transfer_to_billing {}" },
  { type: "adk", agent: "desk", handoff: 'transfer_to_agent {"agentName":"billing"}' },
  { type: "mastra", agent: "desk", handoff: 'agent-billing {"prompt":"Use find_order"}' },
])("$type behind the gateway", ({ type, agent, handoff }) => {
  test("has its tools mocked around a handoff, a real one approved, and both replayed", {
    timeout: INSTALL_TIMEOUT_MS,
  }, async () => {
    const model = await serving(SERVERS[type].startModel(orderModel));
    const { start, ...connection } = await serverAgent(type, model.url);
    const signals = type === "mastra" ? { "agent-billing": { handoff: "billing" } } : {};
    const config = {
      ...connection,
      agent,
      start: { ...start, cwd: "." },
      gateway: true,
      real_tools: "cancel_order",
      signals,
    };
    const scenario = {
      scenario: "mocked",
      agent: "bot",
      fixtures: { tools: { find_order: { sequence: ["lost", "found", "returned"].map((returns) => ({ returns })) } } },
      script: ["Use find_order", `Use ${handoff}`, "Use find_order", "Thanks"],
      assertions: [
        { handoff_to: "billing" },
        { transcript_contains: ["lost", "found"] },
        { transcript_excludes: "shipped" },
      ],
      trials: 3,
    };
    const approval = {
      scenario: "real",
      agent: "asks",
      script: [{ caller: "Use cancel_order", expect: [{ tool_not_called: "cancel_order" }] }, "Yes"],
      assertions: [{ tool_called: { name: "cancel_order", times: 1, result: { cancelled: "A17" } } }],
    };
    const asks = { ...config, agent: type === "langgraph" ? "agent" : agent };
    writeFiles(start.cwd, {
      "tableread.yaml": JSON.stringify({ agents: { bot: config, asks } }),
      "scenarios/real.yaml": JSON.stringify(approval),
      "scenarios/mocked.yaml": JSON.stringify(scenario),
    });
    const options = { failOnAny: true, reuse: true, env: { PATH: process.env.PATH } };
    const result = await play(start.cwd, { ...options, branch: "main", topUp: false });
    const trials = result.scenarios.flatMap((each) => each.trials);
    expect(trials.map(({ status, error, checks }) => error ?? checks.find(({ message }) => message) ?? status)).toEqual(
      Array(4).fill("passed"),
    );
    const origins = trials[0].transcript.flatMap(({ role, origin }) => (role === "tool" ? origin : []));
    expect(origins).toEqual(["mocked", "proxied", "mocked", ...(type === "mastra" ? ["mocked"] : [])]);
    const remembered = model.requests
      .findLast(({ lastUser }) => lastUser === "Thanks")
      .messages.filter(({ role }) => role === "tool");
    expect(JSON.stringify(remembered)).toMatch(type === "mastra" ? /lost.*returned/ : /lost.*found/);
    expect(result.usage.agent.input_tokens).toBe(10 * model.requests.length);

    const calls = model.requests.length;
    const replayed = await play(start.cwd, { ...options, branch: "change", base: "main" });
    expect(replayed.scenarios.map(({ status, affected }) => affected ?? status)).toEqual(["unchanged", "unchanged"]);
    expect(model.requests).toHaveLength(calls);
  });
});
