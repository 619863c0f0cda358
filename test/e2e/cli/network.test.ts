import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { behindProxy, listenBehindProxy, startHttpProxy } from "../../fakes/http-proxy.ts";
import { echo, relayConfig, startRelayAgent } from "../../fakes/relay-agent.ts";
import { runCli, spawnCli } from "../../support/cli.ts";
import { httpConfig, manyScenarios, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { sendJson } from "../../support/server.ts";
import { startWorkerd } from "../../support/workerd.ts";

const project = (config, more = {}) =>
  makeProject({ "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(1), ...more });

test("an HTTPS agent and its `ready` URL are reached through HTTPS_PROXY", async () => {
  const proxy = await serving(startHttpProxy({ credentials: "me:hunter2" }));
  const methods = [];
  const agent = await serving(
    listenBehindProxy((request, response) => methods.push(request.method) && sendJson(response, 200, { reply: "ok" })),
  );
  const cwd = project(httpConfig(agent.url, { start: { ready: agent.url } }), { "ca.pem": agent.cert });
  const env = { HTTPS_PROXY: proxy.url.replace("//", "//me:hunter2@"), NODE_EXTRA_CA_CERTS: join(cwd, "ca.pem") };
  expect(await runCli(["run"], { cwd, env })).toMatchObject({ code: 0 });
  expect(methods).toEqual(["GET", "POST"]);
});

test("a proxy that refuses is named, without its password, and the agent does not fail", async () => {
  const proxy = await serving(startHttpProxy({ credentials: "me:other" }));
  const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
  const env = { HTTP_PROXY: proxy.url.replace("//", "//me:hunter2@") };
  const { code, stdout, stderr } = await runCli(["run"], { cwd: project(httpConfig(behindProxy(agent.url))), env });
  expect([code, agent.requests]).toEqual([2, []]);
  expect((stdout + stderr).replace(/\s+/g, " ")).toContain(
    `the proxy at ${proxy.url} (HTTP_PROXY) refused the request with HTTP 407`,
  );
  expect(stdout + stderr).not.toContain("hunter2");
});

test("a call's WebSocket goes through the proxy", async () => {
  const proxy = await serving(startHttpProxy());
  const url = behindProxy((await serving(startRelayAgent(echo))).url);
  const { code } = await runCli(["run"], { cwd: project(relayConfig(url)), env: { http_proxy: proxy.url } });
  expect([code, proxy.seen]).toEqual([0, [`CONNECT ${new URL(url).host}`]]);
});

test("a Worker and its relay are reached through the proxy, and a local agent directly", async () => {
  const [proxy, worker] = [await serving(startHttpProxy()), await serving(startWorkerd())];
  const agent = await serving(startHttpAgent(() => ({ reply: "ok" })));
  const apiUrl = behindProxy(worker.url);
  const env = { HTTP_PROXY: proxy.url, TABLEREAD_API_URL: apiUrl, TABLEREAD_API_TOKEN: worker.token };
  expect(await runCli(["run"], { cwd: project(httpConfig(agent.url)), env })).toMatchObject({ code: 0 });
  expect(proxy.seen).toEqual(
    expect.arrayContaining([`POST ${apiUrl}/v1/test-runs`, `CONNECT ${new URL(apiUrl).host}`]),
  );
  expect(proxy.seen.filter((line) => line.includes("127.0.0.1"))).toEqual([]);
});

test("a run that is frozen for longer than the agent's keep-alive passes, and sends each turn once", async () => {
  const [trials, atOnce] = [60, 20];
  const frozen = Promise.withResolvers();
  const agent = await serving(
    startHttpAgent(async ({ turn }) => {
      // The first conversations all wait in their second turn, and are answered once the CLI is frozen.
      if (agent.requests.length === 2 * atOnce) frozen.resolve(cli.child.kill("SIGSTOP"));
      if (turn === 2) await frozen.promise;
      return { reply: "ok" };
    }),
  );
  agent.server.keepAliveTimeout = 5000;
  const scenario = `scenario: a\ntrials: ${trials}\nscript: [one, two, three]\nassertions: [{ transcript_contains: ok }]`;
  const cwd = project(httpConfig(agent.url), { "scenarios/a.yaml": scenario });
  const cli = spawnCli(["run", "--parallelism", String(atOnce)], { cwd });
  onTestFinished(() => void cli.child.kill("SIGKILL"));
  await Promise.race([frozen.promise, cli.finished]);
  // The agent closes a socket that has been idle for 5 s, within a second more.
  await sleep(7500);
  cli.child.kill("SIGCONT");
  expect(await cli.finished).toMatchObject({ code: 0 });
  const turns = agent.requests.map((request) => `${request.conversation_id} ${request.turn}`);
  expect([turns.length, new Set(turns).size]).toEqual([3 * trials, 3 * trials]);
});
