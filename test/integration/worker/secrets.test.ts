// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config reads its environment this way
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { httpConfig, manyScenarios, modelConfig, play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { freePort, listen, sendJson } from "../../support/server.ts";
import { startWorkerd } from "../../support/workerd.ts";
import { echoes, leaksIn, secret } from "../../unit/worker/secret-echoes.ts";

/** Every byte under a folder, write-ahead logs included. */
function bytesUnder(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join("\n");
}

const KEY = "Zq8mVx3TnB7kLp2WdY5cHr9J";

test.each([
  ["a URL's query", { url: "${AGENT}" }, { AGENT: `URL/chat?code=${KEY}&format=streaming` }],
  ["a secret URL's path", { url: "${WEBHOOK}" }, { WEBHOOK: `URL/streaming/${KEY}?v=1` }],
  ["a URL's encoded password", { url: "${AGENT}" }, { AGENT: `http://bob:%5A${KEY.slice(1)}@HOST` }],
  ["a typed query", { url: `\${AGENT}/?format=streaming&api_key=${KEY}` }, { AGENT: "URL" }],
  ["a whole header", { headers: { Authorization: "${HEADER}" } }, { HEADER: `Bearer ${KEY}` }],
  ["a list of cookies", { headers: { Cookie: "${JAR}" } }, { JAR: `mode=streaming; sid=${KEY}` }],
  ["a default", { headers: { "x-api-key": `\${K:-${KEY}}` } }, {}],
])("a key in %s is hidden when it comes back alone, and the words beside it are not", async (_, settings, given) => {
  const agent = await serving(startHttpAgent(() => ({ reply: `ok streaming ${KEY}` })));
  const filled = (value) => value.replace("URL", agent.url).replace("HOST", new URL(agent.url).host);
  const env = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, filled(value)]));
  const folder = makeProject({
    "tableread.yaml": httpConfig(agent.url, settings),
    "scenarios/a.yaml": manyScenarios(1),
  });
  const result = await play(folder, { env });
  expect(result.scenarios[0].trials[0].transcript[1].text).toBe("ok streaming ***");
  expect(bytesUnder(join(folder, ".tableread"))).not.toContain(KEY);
});

test.each(["script", "caller", "failed", "message", "tableread"])(
  "the word %s in a variable leaves a result's own fields alone",
  async (word) => {
    const agent = await serving(startHttpAgent(() => ({ reply: `a ${word}` })));
    for (const [name, reply] of [
      ["SOURCE", `a ${word}`],
      ["PASSWORD", "a ***"],
    ]) {
      const config = httpConfig(agent.url, { headers: { "x-value": `\${${name}}` } });
      const files = { "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(1) };
      const result = await play(files, { env: { [name]: word }, failOnAny: true });
      expect(result).toMatchObject({ verdict: "failed", failed: 1, config: "tableread.yaml" });
      expect(result.scenarios[0].trials[0]).toMatchObject({
        status: "failed",
        ended_by: "script",
        transcript: [{ role: "caller" }, { role: "agent", text: reply }],
        checks: [{ assertion: "transcript_contains", status: "failed", message: expect.any(String) }],
      });
    }
  },
);

test("a mistake's line is shown without the key that is written on it", async () => {
  const config = httpConfig("http://127.0.0.1:1", { headers: { Authorization: `Bearer ${secret("own")}` }, typo: 1 });
  const error = await play({ "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(1) }).catch((it) => it);
  expect(error.diagnostics[0].source).toContain("Bearer ***");
});

describe.each(["embedded", "workerd"])("on %s", (name) => {
  test("no secret is stored or shown, whichever service repeats it", async () => {
    const env = Object.fromEntries(
      ["BOT_KEY", "MOCK_KEY", "DB_PASSWORD", "OPENAI_API_KEY"].map((key) => [key, secret(key.slice(0, 3))]),
    );
    const written = [secret("hdr"), secret("lit"), secret("env")];
    const own = {
      TABLEREAD_API_TOKEN: secret("tok"),
      TABLEREAD_SECRET_KEY: secret("sea"),
      OPENAI_API_KEY: secret("wrk"),
    };
    const all = [...Object.values(env), ...written, ...(name === "workerd" ? Object.values(own) : [])];
    const blurted = `blurted ${all.flatMap(echoes).join(" ")}`;

    const held = Promise.withResolvers();
    const agent = await serving(
      startHttpAgent(async ({ message, tools_url }) => {
        if (message === "wait") return held.promise;
        if (message === "fail") return new Response(`${"x".repeat(1600)}${blurted}`, { status: 400 });
        if (message === "tool") await fetch(`${tools_url}/lookup`, { method: "POST", body: "{}" });
        return { reply: blurted, variables: { [all[0]]: blurted } };
      }),
    );
    const service = await serving(
      listen((request, response) => {
        if (request.url === "/stream") {
          response.writeHead(200, { "content-type": "text/event-stream" });
          for (const text of blurted.match(/.{1,7}/g)) response.write(`data: ${JSON.stringify({ text })}\n\n`);
          return response.end();
        }
        sendJson(response, request.url === "/mock" ? 200 : 400, { error: { message: blurted } });
      }),
    );
    const port = await freePort();
    const start = {
      command: "node agent.js",
      ready: `http://127.0.0.1:${port}`,
      env: { DB: "${DB_PASSWORD}", APP_TOKEN: written[2] },
    };
    const agents = {
      bot: {
        type: "http",
        url: agent.url,
        start,
        headers: { "x-key": "${BOT_KEY}", Authorization: `Bearer ${written[0]}` },
      },
      stream: { type: "http", url: `${service.url}/stream`, response: { reply: "$.text" } },
      setup: { type: "http", url: agent.url, setup: { url: `${service.url}/setup` } },
      model: { type: "openai", model: "m", base_url: service.url, api_key: written[1], prompt: "Be brief." },
    };
    const mocks = { lookup: { real: { live: { url: `${service.url}/mock`, headers: { "x-key": "${MOCK_KEY}" } } } } };
    const scenarios = [
      { scenario: "echo", script: ["tool", "wait"], fixtures: { tools: { lookup: { use: "real" } } } },
      { scenario: "fail", script: ["fail"] },
      ...["stream", "setup", "model"].map((agent) => ({ scenario: agent, agent, script: ["hi"] })),
    ].map((scenario) => JSON.stringify({ ...scenario, assertions: [{ transcript_contains: "never" }] }));
    const folder = makeProject({
      "tableread.yaml": JSON.stringify({ agents, mocks }),
      "scenarios/a.yaml": scenarios.join("\n---\n"),
      "agent.js": `require("node:http").createServer((_, response) => response.end()).listen(${port}, "127.0.0.1");`,
    });
    const storage = name === "workerd" ? makeProject() : join(folder, ".tableread");
    const worker = name === "workerd" && (await serving(startWorkerd({ persist: storage, bindings: own })));
    const connection = worker && { apiUrl: worker.url, apiToken: async () => worker.token };

    const progress = [];
    const listener = { onProgress: (event) => progress.push(event) };
    const playing = play(folder, { env: { ...env, PATH: process.env.PATH }, failOnAny: true, listener, ...connection });
    const isHeld = () => {
      expect(agent.requests.map(({ message }) => message)).toContain("wait");
      expect(progress.flatMap(({ finished }) => finished)).toHaveLength(4);
    };
    await Promise.race([playing, vi.waitFor(isHeld, 20_000)]);
    const during = bytesUnder(storage);
    held.resolve({ reply: "done" });
    const result = await playing;

    for (const scenario of result.scenarios) expect(JSON.stringify(scenario), scenario.name).toContain("blurted");
    for (const text of [during, bytesUnder(storage), JSON.stringify([result, progress])]) {
      expect(text).toContain("blurted");
      expect(leaksIn(text, all)).toEqual([]);
    }
  });
});

test("the Worker's model key goes to its own base URL, and nowhere that an upload chose", async () => {
  const key = secret("wrk");
  const heard = [];
  const provider = (answer) =>
    serving(
      listen((request, response) => {
        heard.push({
          url: `http://${request.headers.host}${request.url}`,
          hasKey: request.headers.authorization === `Bearer ${key}`,
        });
        answer(response);
      }),
    );
  const other = await provider((response) => sendJson(response, 400, {}));
  const home = await provider((response) => response.writeHead(307, { location: `${other.url}/moved` }).end());
  const base = `${home.url}/v1`;
  const worker = await serving(startWorkerd({ bindings: { OPENAI_API_KEY: key, OPENAI_BASE_URL: base } }));
  async function keyedUrls(config, body = {}) {
    heard.length = 0;
    const files = { "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(1) };
    const headers = { authorization: `Bearer ${worker.token}`, prefer: "wait" };
    await (
      await fetch(`${worker.url}/v1/test-runs`, { method: "POST", headers, body: JSON.stringify({ files, ...body }) })
    ).text();
    expect(heard).not.toEqual([]);
    return [...new Set(heard.filter(({ hasKey }) => hasKey).map(({ url }) => url))];
  }

  expect(await keyedUrls(modelConfig(undefined))).toEqual([`${base}/chat/completions`]);
  expect(heard).toContainEqual({ url: `${other.url}/moved`, hasKey: false });
  for (const url of [other.url, `${base}/../files`, `${base}/files?x=`, `${base}.evil`, home.url])
    expect(await keyedUrls(modelConfig(url)), url).toEqual([]);
  expect(await keyedUrls(modelConfig(undefined), { secrets: { OPENAI_BASE_URL: other.url } })).toEqual([]);
  for (const more of [{ headers: { "x-upstream": other.url } }, { query: { upstream: other.url } }, { private: true }])
    expect(await keyedUrls(modelConfig(base, more))).toEqual([]);

  // The client would relay this loopback origin, so a Worker that may not reach it sends the request nowhere.
  const bindings = { OPENAI_API_KEY: key, OPENAI_BASE_URL: base, TABLEREAD_ALLOW_PRIVATE_NETWORK: undefined };
  const deployed = await serving(startWorkerd({ bindings }));
  heard.length = 0;
  const files = { "tableread.yaml": modelConfig(base), "scenarios/a.yaml": manyScenarios(1) };
  const result = await play(files, { apiUrl: deployed.url, apiToken: async () => deployed.token });
  expect([result.verdict, heard]).toEqual(["errored", []]);
});
