import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runSuite } from "../../client/runs/start.ts";
import type { RunResult } from "../../core/types/run.ts";
import { spawnCli } from "../../test/support/cli.ts";
import { makeProject } from "../../test/support/project.ts";
import { freePort } from "../../test/support/server.ts";
import { startWorkerd } from "../../test/support/workerd.ts";
import { type Count, draw, type Fixture, pick } from "./fixture.ts";

/** Fewer than any run makes, so that every planned crash happens. */
const REQUESTS = 18;
/** A process costs far more than a run, so only one seed in so many kills one. */
const CLI_KILLED_EVERY = 4;
const WORKERD_KILLED_EVERY = 20;

/** Calls `crash` a few milliseconds after a request that the seed chooses. */
function planCrash(fixture: Fixture, seed: number, name: string, crash: () => unknown): Promise<unknown> {
  const at = fixture.requests + 1 + Math.floor(draw(seed, name, "at") * REQUESTS);
  const earlier = fixture.onRequest;
  return new Promise((resolve) => {
    fixture.onRequest = (number) => {
      earlier(number);
      if (number === at) resolve(sleep(draw(seed, name, "delay") * 15).then(crash));
    };
  });
}

export async function startEmbedded(count: Count) {
  async function play(fixture: Fixture, seed?: number): Promise<RunResult> {
    const { cwd } = fixture;
    if (seed === undefined || seed % CLI_KILLED_EVERY !== 0) return runSuite({ cwd, env: {} });
    const kills = draw(seed, "blows") < 0.5 ? 1 : 2;
    for (let attempt = 0; ; attempt++) {
      const { child, finished } = spawnCli([attempt === 0 ? "run" : "resume", "--json", "result.json"], { cwd });
      if (attempt < kills) void planCrash(fixture, seed, `kill ${attempt}`, () => child.kill("SIGKILL"));
      const { signal, code, stderr } = await finished;
      if (signal) count("kill -9 of the CLI");
      else if (code === 2) throw new Error(stderr);
      else return JSON.parse(readFileSync(join(cwd, "result.json"), "utf8"));
    }
  }
  return { play, close() {} };
}

/** workerd with objects that can be crashed. `restart` kills it, and starts another on the same storage and port. */
export async function startCrashableWorker(bindings = {}) {
  const options = {
    entry: "scripts/chaos/worker.ts",
    persist: makeProject(),
    port: await freePort(),
    bindings: { TABLEREAD_WATCH_SECONDS: "1", ...bindings },
  };
  let current = startWorkerd(options);
  const { url, token } = await current;
  return {
    url,
    token,
    connection: { apiUrl: url, apiToken: async () => token },
    crash: (binding: string, name: string) =>
      fetch(`${url}/crash/${binding}/${name}`)
        .then((response) => response.json())
        .catch(() => false),
    restart() {
      // Miniflare ends workerd with SIGKILL.
      current = current.then(({ close }) => close()).then(() => startWorkerd(options));
      return current;
    },
    close: async () => (await current).close(),
  };
}

export async function startWorker(count: Count) {
  const worker = await startCrashableWorker();
  async function play(fixture: Fixture, seed?: number): Promise<RunResult> {
    const project = crypto.randomUUID();
    const started = Promise.withResolvers<string>();
    const crashes: Promise<unknown>[] = [];
    const abort = async (name: string) => {
      const id = await started.promise;
      const targets: [string, string][] = [
        ["RUNS", id],
        ["RUNS", id],
        ["RUNNERS", `${id}-0`],
        ["RUNNERS", `${id}-1`],
        ["PROJECTS", project],
      ];
      const [binding, object] = pick(targets, seed, name, "target");
      if (await worker.crash(binding, object)) count(`ctx.abort() in ${binding}`);
    };
    const kill = () => worker.restart().then(() => count("kill -9 of workerd"));
    if (seed !== undefined) {
      for (const name of ["first", "second"]) crashes.push(planCrash(fixture, seed, name, () => abort(name)));
      if (seed % WORKERD_KILLED_EVERY === 0) crashes.push(planCrash(fixture, seed, "kill", kill));
    }
    const result = await runSuite(
      { cwd: fixture.cwd, env: {}, project, ...worker.connection },
      { onProgress: ({ run_id }) => started.resolve(run_id) },
    );
    if (fixture.requests >= REQUESTS) await Promise.all(crashes);
    return result;
  }
  return { play, close: worker.close };
}
