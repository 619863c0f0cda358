import { expect, test } from "vitest";
import { startModel } from "../../../fakes/model.ts";
import { httpConfig, modelConfig, onBothHosts, play, serving } from "../../../support/hosts.ts";
import { makeProject } from "../../../support/project.ts";
import { freePort, listen, readBody, sendJson } from "../../../support/server.ts";
import { startWorkerd } from "../../../support/workerd.ts";

const SCENARIO = "scenario: a\ntags: [safe]\nscript: [one, two]\nassertions: [{ transcript_contains: heard 2 }]\n";
const project = (config, more = "") => ({ "tableread.yaml": config, "scenarios/a.yaml": SCENARIO + more });
const firstTrial = (result) => result.scenarios[0].trials[0];

/** A service whose threads need their own token and cookie. `instead` may take a request over by returning true. */
async function startThreads(instead = (..._) => undefined) {
  const threads = new Map();
  const seen = [];
  const { url } = await serving(
    listen(async (request, response) => {
      seen.push({ call: `${request.method} ${request.url}`, headers: request.headers, body: await readBody(request) });
      if (await instead(request, response)) return;
      if (request.url === "/login") {
        const cookie = `sid=crumb-${crypto.randomUUID()}; HttpOnly`;
        return response.writeHead(307, { location: "/threads", "set-cookie": [cookie, "other=1; Path=/other"] }).end();
      }
      if (request.url === "/threads") {
        const [id, token] = [`t/${crypto.randomUUID()}?`, `hush-${crypto.randomUUID()}`];
        threads.set(id, { token, cookie: request.headers.cookie, heard: 0 });
        return sendJson(response, 200, { id, token });
      }
      const id = decodeURIComponent(request.url.split("/")[2]);
      const thread = threads.get(id);
      const { authorization, cookie = "" } = request.headers;
      if (authorization !== `Bearer ${thread?.token}` || cookie !== thread.cookie) return sendJson(response, 401, {});
      if (request.method === "DELETE") threads.delete(id);
      sendJson(response, 200, { reply: `heard ${++thread.heard} from ${thread.token} ${cookie}` });
    }),
  );
  const keys = {
    headers: { Authorization: "Bearer {{session.token}}" },
    setup: { url: `${url}/login`, response: { id: "$.id", token: "$.token" } },
    teardown: { url: `${url}/threads/{{session.id}}`, method: "DELETE" },
    only_tags: "safe",
  };
  return { url, threads, seen, config: (more = {}) => httpConfig(keys.teardown.url, { ...keys, ...more }) };
}

const isTurn = (request) => request.method === "POST" && request.url.startsWith("/threads/");

onBothHosts("a session", (host) => {
  test("belongs to one of 100 trials at once, is torn down, and is never shown", async () => {
    const service = await startThreads();
    const result = await host.play(project(service.config(), "trials: 100\n"), { parallelism: 100 });
    const { trials } = result.scenarios[0];
    expect(trials.map(({ status }) => status)).toEqual(Array(100).fill("passed"));
    expect(trials[0].trace.map(({ kind }) => kind)).toEqual(["setup", "agent", "agent", "teardown"]);
    expect(trials[0].transcript.at(-1).text).toBe("heard 2 from *** sid=***");
    expect(JSON.stringify(result)).not.toMatch(/hush-|crumb-/);
    expect(service.seen.filter(({ call, headers }) => call === "POST /login" && headers.cookie)).toEqual([]);
    expect(service.threads.size).toBe(0);
  }, 60_000);

  test("keeps every digit of a 64-bit id", async () => {
    const body = '{"text":"heard 2","id":1234567890123456789,"small":7}';
    const service = await startThreads((_, response) => response.end(body));
    const keys = {
      setup: { url: service.url, response: { user: "$.id", small: "$.small" } },
      request: { user: "{{session.user}}", small: "{{session.small}}", thread: "{{session.thread}}" },
      response: { reply: "$.text", session: { thread: "$.id" } },
    };
    await host.play(project(httpConfig(service.url, keys)));
    const id = "1234567890123456789";
    expect(JSON.parse(service.seen.at(-1).body)).toEqual({ user: id, small: 7, thread: id });
  });

  test("is torn down after a cancel", async () => {
    const cancel = new AbortController();
    const service = await startThreads((request) => isTurn(request) && (cancel.abort() ?? true));
    const result = await host.play(project(service.config()), { listener: { signal: cancel.signal } });
    expect(firstTrial(result)).toMatchObject({ ended_by: "cancelled", notes: [] });
    expect([service.seen.at(-1).call.split(" ")[0], service.threads.size]).toEqual(["DELETE", 0]);
  });
});

test.each([
  [500, "failed"],
  [401, "errored"],
])("a turn that gets %i is torn down, and its URL hides the session", async (code, status) => {
  const service = await startThreads((request, response) => isTurn(request) && response.writeHead(code).end());
  const trial = firstTrial(await play(project(service.config())));
  expect([trial.status, service.threads.size]).toEqual([status, 0]);
  expect(trial.trace[1].fault).toContain(`/threads/*** answered HTTP ${code}`);
});

test.each(["is unreachable", "answers 429"])("a turn is not sent again when its redirect %s", async (what) => {
  const location = what === "answers 429" ? "/result" : `http://127.0.0.1:${await freePort()}/result`;
  const service = await startThreads(({ method }, response) =>
    response.writeHead(method === "POST" ? 303 : 429, { location }).end(),
  );
  expect(firstTrial(await play(project(httpConfig(service.url)))).status).toBe("errored");
  expect(service.seen.filter(({ call }) => call.startsWith("POST"))).toHaveLength(1);
});

test("a failed teardown is a note", async () => {
  const service = await startThreads(({ method }, response) => method === "DELETE" && response.writeHead(500).end());
  const trial = firstTrial(await play(project(service.config())));
  expect(trial).toMatchObject({ status: "passed", notes: [expect.stringMatching(/teardown failed.*HTTP 500/)] });
});

test.each([
  [500, {}, /`setup` at .*HTTP 500/],
  [200, { thread: "t" }, /`setup` at .*`response.id` \(\$.id\).*\{ thread: string \}/],
])("a setup that answers %i %j is an error, and teardown is skipped", async (code, body, message) => {
  const service = await startThreads((_, response) => sendJson(response, code, body) ?? true);
  expect(firstTrial(await play(project(service.config())))).toMatchObject({
    error: { source: "agent_connection", message: expect.stringMatching(message) },
    notes: [expect.stringContaining("{{session.id}} was never captured")],
  });
  expect(service.seen).toHaveLength(1);
});

test.each([
  [{ id: "..", token: "t" }, /\{\{session.id\}\} is only dots/],
  [{ id: "t", token: "a\r\nx-admin: 1" }, /Authorization in `headers` holds a line break/],
])("the captured values %j are never sent", async (body, message) => {
  const service = await startThreads((_, response) => sendJson(response, 200, body) ?? true);
  expect(firstTrial(await play(project(service.config()))).error.message).toMatch(message);
  expect(service.seen).toHaveLength(1);
});

test("an openai agent's hooks get the conversation's id, and none of the model's headers", async () => {
  const model = await serving(startModel(() => "heard 2"));
  const service = await startThreads((_, response) => sendJson(response, 200, { user: 7 }) ?? true);
  const hooks = { setup: { url: service.url, response: { user: "$.user" } }, teardown: { url: service.url } };
  const trial = firstTrial(await play(project(modelConfig(model.url, { ...hooks, headers: { "x-key": "k" } }))));
  const { conversation_id } = trial;
  expect(trial.status).toBe("passed");
  expect(service.seen.map(({ body }) => JSON.parse(body))).toMatchObject([
    { conversation_id },
    { conversation_id, session: { user: 7 } },
  ]);
  expect(service.seen.map(({ headers }) => headers["x-key"])).toEqual([undefined, undefined]);
});

test("a conversation that a restart interrupts is torn down before the trial starts again", async () => {
  const midTurn = Promise.withResolvers();
  let turns = 0;
  const service = await startThreads((request) => isTurn(request) && ++turns === 2 && (midTurn.resolve(0) ?? true));
  const persist = makeProject();
  const first = await startWorkerd({ persist });
  const headers = { authorization: `Bearer ${first.token}`, "content-type": "application/json" };
  const body = JSON.stringify({ files: project(service.config()) });
  const { run_id } = await (await fetch(`${first.url}/v1/test-runs`, { method: "POST", headers, body })).json();
  await midTurn.promise;
  await first.close();

  const { url } = await serving(startWorkerd({ persist }));
  const verdict = async () => (await (await fetch(`${url}/v1/test-runs/${run_id}`, { headers })).json()).verdict;
  await expect.poll(verdict, { timeout: 45_000 }).toBe("passed");
  const calls = service.seen.map(({ call }) => call.match(/DELETE|login/)?.[0]).filter(Boolean);
  expect([calls, service.threads.size]).toEqual([["login", "DELETE", "login", "DELETE"], 0]);
}, 60_000);

test("a session value that equals a capability's name leaves the result readable", async () => {
  const answer = { reply: "heard 2", tool_calls: [], session: { finish: "tool_calls" } };
  const { url } = await serving(listen((_, response) => sendJson(response, 200, answer)));
  const config = httpConfig(url, { response: { session: { finish: "$.session.finish" } } });
  expect(firstTrial(await play(project(config)))).toMatchObject({ status: "passed", shows: ["tool_calls"] });
});
