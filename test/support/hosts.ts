import { afterAll, beforeAll, describe, onTestFinished } from "vitest";
import { runSuite } from "../../client/runs/start.ts";
import { EmbeddedEngine } from "../../embedded/engine.ts";
import { makeProject } from "./project.ts";
import { startWorkerd } from "./workerd.ts";

/** Closes a server when the test ends. */
export async function serving(starting) {
  const server = await starting;
  onTestFinished(() => server.close());
  return server;
}

/** Plays a project on the embedded host, through the real client and as in CI. `files` may also be a folder. */
export function play(files, { listener, env, ...options } = {}) {
  const cwd = typeof files === "string" ? files : makeProject(files);
  return runSuite({ cwd, env: { CI: "true", ...env }, ...options }, listener);
}

function caller(send, url, token) {
  return (path, { body, headers, ...init } = {}) =>
    send(
      new Request(url + path, {
        method: body ? "POST" : "GET",
        body: typeof body === "object" ? JSON.stringify(body) : body,
        headers: { authorization: `Bearer ${token}`, ...headers },
        ...init,
      }),
    );
}

/** Starting workerd is slow, so the test files of one process share it. Each play has a project of its own. */
let sharedWorkerd: ReturnType<typeof startWorkerd> | undefined;

const HOSTS = {
  async embedded() {
    const engine = new EmbeddedEngine(makeProject());
    const api = caller((request) => engine.fetch(request), "http://embedded", engine.token);
    return { play, api, connection: () => ({}), close: () => engine.close() };
  },
  async workerd({ ownWorker }) {
    if (!ownWorker) sharedWorkerd ??= startWorkerd();
    const { url, token, close } = await (ownWorker ? startWorkerd() : sharedWorkerd);
    const connection = () => ({ apiUrl: url, apiToken: async () => token, project: crypto.randomUUID() });
    return {
      play: (files, options) => play(files, { ...connection(), ...options }),
      api: caller(fetch, url, token),
      url,
      token,
      connection,
      close: ownWorker ? close : undefined,
    };
  },
};

/**
 * Defines the same tests for each host. They get `host.play(files, options)` and `host.api(path, init)`.
 * Tests that use the default project need `ownWorker`, so that they see no other file's runs.
 */
export function onBothHosts(title, define, { ownWorker = false } = {}) {
  describe.each(Object.keys(HOSTS))(`${title} on %s`, (name) => {
    const host = { name };
    beforeAll(async () => void Object.assign(host, await HOSTS[name]({ ownWorker })));
    afterAll(() => host.close?.());
    define(host);
  });
}

/** A config with one agent on the default HTTP contract. `more` is further keys of that agent. */
export function httpConfig(url, more = {}, rest = {}) {
  return JSON.stringify({ agents: { bot: { type: "http", url, ...more } }, ...rest });
}

/** A config whose agent, simulator and judge all use one model server. */
export function modelConfig(url, more = {}, rest = {}) {
  const model = { model: "m", base_url: url };
  const agents = { bot: { type: "openai", ...model, prompt: "Be brief.", ...more } };
  return JSON.stringify({ agents, models: { simulator: model, judge: model }, ...rest });
}

/** `count` scenarios that each say their own name and expect "ok". */
export function manyScenarios(count, extra = "") {
  const one = (_, n) => `scenario: s${n}\nscript: [s${n}]\nassertions: [{ transcript_contains: ok }]\n${extra}`;
  return Array.from({ length: count }, one).join("---\n");
}
