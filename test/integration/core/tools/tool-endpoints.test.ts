import { execFile } from "node:child_process";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, test } from "vitest";
import { createApp } from "../../../../worker/api/app.ts";
import { newToken } from "../../../../worker/runner/tools/address.ts";
import { startHttpAgent } from "../../../fakes/http-agent.ts";
import { startModel } from "../../../fakes/model.ts";
import { httpConfig, onBothHosts, play, serving } from "../../../support/hosts.ts";
import { makeProject, REPOSITORY } from "../../../support/project.ts";
import { freePort, listen } from "../../../support/server.ts";
import { startWorkerd } from "../../../support/workerd.ts";

const STOCK = { "stock.find": { returns: { left: 3 } }, pay: { error: "card declined" } };
const INFO = { name: "test", version: "1" };

const project = (url, scenario, agent = {}) => ({
  "tableread.yaml": httpConfig(url, agent),
  "scenarios/a.yaml": JSON.stringify({
    scenario: "a",
    script: ["hello"],
    fixtures: { tools: STOCK },
    assertions: [{ tool_called: "*" }],
    ...scenario,
  }),
});

async function post(base, tool, args = {}) {
  const body = typeof args === "string" ? args : JSON.stringify(args);
  const response = await fetch(`${base}/${tool}`, { method: "POST", body });
  return [response.status, await response.text()];
}

const callsOf = (trial) => trial.transcript.filter(({ role }) => role === "tool");

async function connected(client, transport) {
  await client.connect(transport);
  return client;
}

const CLIENTS = {
  "version 1": (url) => connected(new OldClient(INFO), new OldTransport(new URL(url))),
  "version 2, shaking hands": (url) =>
    connected(
      new Client(INFO, { versionNegotiation: { mode: "legacy" } }),
      new StreamableHTTPClientTransport(new URL(url)),
    ),
  "version 2, stateless": (url) =>
    connected(
      new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
      new StreamableHTTPClientTransport(new URL(url)),
    ),
};

onBothHosts("tool endpoints", (host) => {
  async function trialOf(answer, scenario = {}, config = {}) {
    const agent = await serving(startHttpAgent(answer));
    const result = await host.play(project(agent.url, scenario, config));
    return { agent, result, trial: result.scenarios[0].trials[0] };
  }

  test("tools_url answers from the mocks, and a call that is also reported counts once", async () => {
    const seen = [];
    const { trial, agent } = await trialOf(async ({ tools_url }) => {
      seen.push(await post(tools_url, "stock_find", { a: 1, b: 2 }), await post(tools_url, "pay"));
      seen.push(await post(tools_url, "constructor"), await post(tools_url, "pay", "{oops"));
      const reported = [{ name: "stock_find", arguments: { b: 2, a: 1 } }, { name: "pay" }, { name: "think" }];
      return { reply: "ok", tool_calls: reported };
    });
    expect(seen).toEqual([
      [200, '{"left":3}'],
      [422, '{"error":"card declined"}'],
      [424, '{"error":"no mock answers constructor"}'],
      [400, '{"error":"the arguments are not valid JSON"}'],
    ]);
    expect(callsOf(trial).map(({ name, origin }) => `${name} ${origin}`)).toEqual([
      "stock.find mocked",
      "pay mocked",
      "constructor blocked",
      "pay invalid",
      "think reported",
    ]);
    const [{ tools_url, mcp_url }] = agent.requests;
    expect(agent.headers[0]).toMatchObject({ "tableread-tools-url": tools_url, "tableread-mcp-url": mcp_url });
  });

  test("calls are in the order of their arrival, with the agent's own where it reports them", async () => {
    const [arrived, overtaken] = [Promise.withResolvers(), Promise.withResolvers()];
    const live = await serving(
      listen(async (_, response) => {
        arrived.resolve(0);
        await overtaken.promise;
        response.end("charged");
      }),
    );
    const answer = async ({ tools_url }) => {
      const charging = post(tools_url, "charge");
      await arrived.promise;
      overtaken.resolve(await post(tools_url, "verify"));
      await charging;
      return { reply: "ok", tool_calls: ["think", "charge", "log", "verify", "mail"].map((name) => ({ name })) };
    };
    const { trial } = await trialOf(answer, {
      fixtures: { tools: { charge: { live: { url: live.url } }, verify: { returns: 1 } } },
    });
    expect(callsOf(trial).map(({ name }) => name)).toEqual(["think", "charge", "log", "verify", "mail"]);
  });

  test.each(Object.keys(CLIENTS))("mcp_url serves the official client, %s", async (kind) => {
    const seen = [];
    const { trial } = await trialOf(async ({ mcp_url }) => {
      const client = await CLIENTS[kind](mcp_url);
      seen.push((await client.listTools()).tools.map(({ name }) => name));
      seen.push(await client.callTool({ name: "stock.find", arguments: { item: "oar" } }));
      seen.push(await client.callTool({ name: "pay" }));
      await client.close();
      return { reply: "ok" };
    });
    expect(trial).toMatchObject({ status: "passed" });
    expect(seen).toMatchObject([
      ["stock.find", "pay"],
      { content: [{ text: '{"left":3}' }], structuredContent: { left: 3 } },
      { isError: true, content: [{ text: "card declined" }] },
    ]);
    expect(callsOf(trial)).toMatchObject([{ arguments: { item: "oar" } }, { error: "card declined" }]);
  });

  test.each([
    ["ignores the URLs", "pay", "errored"],
    ["only connects", "pay", "errored"],
    ["lists the tools", "pay", "passed"],
    ["lists the tools", "never_offered", "errored"],
  ])("an agent that %s, under tool_not_called: %s, is %s", async (conduct, tool, status) => {
    const answer = async ({ mcp_url }) => {
      const client = conduct === "ignores the URLs" ? undefined : await CLIENTS["version 1"](mcp_url);
      if (conduct === "lists the tools") await client.listTools();
      await client?.close();
      return { reply: "ok" };
    };
    const { trial } = await trialOf(answer, { assertions: [{ tool_not_called: tool }] });
    expect(trial.status).toBe(status);
  });

  test("a URL is for its own conversation, takes no huge body, and stays out of the result", async () => {
    const urls = [];
    const statuses = [];
    const agent = await serving(
      startHttpAgent(async ({ tools_url }) => {
        const altered = tools_url.replace(/.(?=\/tools$)/, (last) => (last === "0" ? "1" : "0"));
        const others = [...urls, altered, tools_url.replace("/0/", "/1/")];
        for (const url of [tools_url, ...others]) statuses.push((await post(url, "stock.find"))[0]);
        if (urls.push(tools_url) === 2) statuses.push((await post(tools_url, "pay", { x: "x".repeat(1_100_000) }))[0]);
        return { reply: `I used ${tools_url}` };
      }),
    );
    const result = await host.play(project(agent.url, { trials: 2 }), { parallelism: 1 });
    expect(statuses).toEqual([200, 404, 404, 200, 404, 404, 404, 413]);
    expect(result.scenarios[0].trials.map((trial) => callsOf(trial).length)).toEqual([1, 1]);
    for (const url of urls) expect(JSON.stringify(result)).not.toContain(url.split("/").at(-2));
  });

  test("signals apply, and an end is the last turn", async () => {
    const { trial, agent } = await trialOf(
      async ({ tools_url }) => post(tools_url, "hang_up", { why: "done" }).then(() => ({ reply: "Bye" })),
      { script: ["one", "two"], assertions: [{ outcome_is: "done" }, { ended_by: "agent" }] },
      { signals: { hang_up: { end: true, outcome: "$.why" } } },
    );
    expect(trial.status).toBe("passed");
    expect(agent.requests).toHaveLength(1);
  });

  test("an agent that never stops calling is stopped and graded", async () => {
    const answer = async ({ tools_url }) => {
      while ((await post(tools_url, "stock.find").catch(() => []))[0] === 200);
      return new Promise(() => {});
    };
    const { trial } = await trialOf(answer, { max_tool_steps: 3 });
    expect(trial).toMatchObject({ status: "passed", ended_by: "max_tool_steps" });
    expect(callsOf(trial).map(({ origin }) => origin)).toEqual(["mocked", "mocked", "mocked", "invalid"]);
  });

  test("a live mock that breaks errors the trial, whatever the agent makes of it", async () => {
    const broken = await serving(listen((_, response) => response.writeHead(500).end("boom")));
    const { trial } = await trialOf(
      ({ tools_url }) => post(tools_url, "pay").then(() => new Response("no", { status: 500 })),
      { fixtures: { tools: { pay: { live: { url: broken.url } } } } },
    );
    expect(trial).toMatchObject({ status: "errored", ended_by: "error", error: { source: "mock", turn: 1 } });
    expect(trial.error.message).toContain("HTTP 500");
  });

  test("100 trials at once against one stateful agent share no session and no mock state", async () => {
    const sessions = new Map();
    const allHere = Promise.withResolvers();
    const agent = await serving(
      startHttpAgent(async ({ conversation_id, message, tools_url }) => {
        const heard = sessions.get(conversation_id) ?? [];
        sessions.set(conversation_id, heard);
        if (sessions.size === 100) allHere.resolve();
        await allHere.promise;
        const answers = await Promise.all([1, 2].map(() => post(tools_url, "next", { from: message })));
        heard.push(...answers.map(([, text]) => text).sort());
        return { reply: heard.join(" ") };
      }),
    );
    const scenario = (_, n) => {
      const answers = ["a", "b", "c", "d"].map((letter) => `${n}${letter}`);
      return JSON.stringify({
        scenario: `s${n}`,
        fixtures: { tools: { next: { sequence: answers.map((returns) => ({ returns, delay_ms: 5 })) } } },
        script: [`s${n}`, `s${n}`],
        assertions: [
          { reply: answers.join(" ") },
          { tool_called: { name: "next", times: 4 } },
          { tool_called: { name: "next", with: { from: `s${n}` }, times: 4 } },
        ],
      });
    };
    const scenarios = Array.from({ length: 100 }, scenario).join("\n---\n");
    const files = { "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": scenarios };
    expect(await host.play(files, { parallelism: 100 })).toMatchObject({ passed: 100, failures: [] });
    expect(sessions.size).toBe(100);
  }, 90_000);

  test("the example on the Vercel AI SDK takes its tools from mcp_url", async () => {
    const model = await serving(
      startModel(({ toolResults: [last] }) => {
        if (!last) return { toolCalls: [{ name: "find_loan", arguments: { title: "Middlemarch" } }] };
        const [loan, due] = [/L-\d+/, /\d{4}-\d\d-\d\d/].map((pattern) => last.content.match(pattern)?.[0]);
        if (last.name === "renew_loan" || /reserved\W+true/.test(last.content)) return `It is due on ${due}.`;
        return { toolCalls: [{ name: "renew_loan", arguments: { loan } }] };
      }),
    );
    const cwd = makeProject();
    const filter = (path) => ![".tableread", ".env"].includes(basename(path));
    cpSync(join(REPOSITORY, "examples/library-desk"), cwd, { recursive: true, filter });
    symlinkSync(join(REPOSITORY, "node_modules"), join(cwd, "node_modules"));
    const port = String(await freePort());
    const env = { PATH: process.env.PATH, LIBRARY_PORT: port, OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "unused" };
    expect(await host.play(cwd, { env })).toMatchObject({ passed: 2, failures: [] });
    expect(model.requests[0]).toMatchObject({ api: "responses", tools: ["find_loan", "renew_loan"] });
  }, 60_000);
});

test("a guessed URL is rejected before it reaches a Durable Object", async () => {
  const asked = [];
  const runner = (...name) => ({ serveTools: async () => void asked.push(name) });
  const app = createApp({ settings: { secretKey: "key" }, runner });
  const token = newToken("key", "run", 3);
  for (const path of [`run/3/${"0".repeat(64)}`, `run/4/${token}`, `other/3/${token}`, `run/3/${token}`])
    expect((await app.request(`/v1/trials/${path}/mcp`, { method: "POST" })).status).toBe(404);
  expect(asked).toEqual([["run", 3]]);
});

test("a trial that starts again after a crash has new URLs and fresh mocks, and the old URLs are gone", async () => {
  const options = { persist: makeProject(), port: await freePort() };
  const called = Promise.withResolvers();
  const agent = await serving(
    startHttpAgent(async ({ tools_url }) => {
      const [, reply] = await post(tools_url, "next");
      if (agent.requests.length === 1) return new Promise(() => called.resolve());
      return { reply: `${reply} ${(await post(agent.requests[0].tools_url, "next"))[0]}` };
    }),
  );
  const files = project(agent.url, {
    fixtures: { tools: { next: { sequence: [{ returns: "first" }, { returns: "second" }] } } },
    assertions: [{ reply: "first 404" }, { tool_called: { name: "next", times: 1 } }],
  });
  const crashing = await startWorkerd(options);
  const headers = { authorization: `Bearer ${crashing.token}`, "idempotency-key": "once" };
  const start = (prefer) =>
    fetch(`${crashing.url}/v1/test-runs`, {
      method: "POST",
      headers: { ...headers, prefer },
      body: JSON.stringify({ files }),
    });
  await start("respond-async");
  await called.promise;
  await crashing.close();
  await serving(startWorkerd(options));
  expect(await (await start("wait")).json()).toMatchObject({ passed: 1, failures: [] });
}, 60_000);

test("the embedded listener serves only the mocks, and no token reaches the disk", async () => {
  let status: number;
  let stored: string;
  const agent = await serving(
    startHttpAgent(async ({ tools_url, turn }) => {
      status = (await fetch(new URL("/health", tools_url))).status;
      const files = readdirSync(join(cwd, ".tableread"), { recursive: true, withFileTypes: true });
      const read = (file) => (file.isFile() ? readFileSync(join(file.parentPath, file.name), "latin1") : "");
      if (turn === 2) stored = files.map(read).join("");
      // With this usage, the trial is saved after its first turn.
      return { reply: `I got ${tools_url}`, usage: { input_tokens: 5000, output_tokens: 5 } };
    }),
  );
  const cwd = makeProject(project(agent.url, { script: ["one", "two"], assertions: "none" }));
  await play(cwd);
  expect(status).toBe(404);
  expect(stored).toContain("/***/tools");
  expect(stored).not.toContain(agent.requests[0].tools_url.split("/").at(-2));
});

test("the embedded host refuses mocks for an agent elsewhere, and a port that is taken", async () => {
  const elsewhere = await play(project("https://agent.invalid/chat")).catch((error) => error);
  expect(elsewhere.diagnostics).toMatchObject([
    { file: "tableread.yaml", hint: expect.stringContaining("tools_base_url") },
  ]);
  const { url } = await serving(listen(() => {}));
  const taken = await play(project(url, {}, { tools_port: Number(new URL(url).port) })).catch((error) => error);
  expect(taken.diagnostics[0].message).toContain("EADDRINUSE");
});

test("tools_base_url is what the agent gets, and tools_port is where it must lead", async () => {
  const [base, port] = ["https://tunnel.invalid/ci", await freePort()];
  const agent = await serving(
    startHttpAgent(async ({ tools_url }) => {
      if (!tools_url.startsWith(`${base}/v1/`)) return {};
      return { reply: (await post(tools_url.replace(base, `http://127.0.0.1:${port}`), "stock.find"))[1] };
    }),
  );
  expect((await play(project(agent.url, {}, { tools_base_url: `${base}/`, tools_port: port }))).passed).toBe(1);
});

const snippet = (language) =>
  readFileSync(join(REPOSITORY, "docs/reference/mocks.md"), "utf8").split(`\`\`\`${language}\n`)[1].split("```")[0];

const PROGRAMS = {
  TypeScript(url, tool) {
    const file = pathToFileURL(join(makeProject({ "call.mts": snippet("ts") }), "call.mts"));
    const main = `import { callTool } from "${file}"; console.log(await callTool(...process.argv.slice(1), {}))`;
    return [process.execPath, ["--input-type=module", "-e", main, url, tool]];
  },
  Python: (url, tool) => [
    "python3",
    ["-c", `${snippet("python")}\nimport sys\nprint(call_tool(*sys.argv[1:], {}))`, url, tool],
  ],
};

test.each(Object.keys(PROGRAMS))("the manual's %s works", async (language) => {
  const run = (url, tool) => promisify(execFile)(...PROGRAMS[language](url, tool)).catch((error) => error);
  const agent = await serving(
    startHttpAgent(async ({ tools_url }) => ({
      reply: [(await run(tools_url, "stock.find")).stdout, (await run(tools_url, "pay")).stderr],
    })),
  );
  const assertions = [{ transcript_contains: ['{"left":3}', "Error: card declined"] }];
  expect(await play(project(agent.url, { assertions }))).toMatchObject({ passed: 1, failures: [] });
});
