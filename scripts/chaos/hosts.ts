import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runSuite } from "../../client/runs/start.ts";
import { spawnCli } from "../../test/support/cli.ts";
import { makeProject } from "../../test/support/project.ts";
import { freePort } from "../../test/support/server.ts";
import { startWorkerd } from "../../test/support/workerd.ts";
import { draw } from "./world.ts";

/** Fewer than any run makes, so that every planned blow falls. */
const REQUESTS = 18;
/** A process costs far more than a run, so only one seed in so many kills one. */
const CLI_KILLED_EVERY = 4;
const WORKERD_KILLED_EVERY = 20;

/** Calls `strike` a few milliseconds after a request that the seed chooses. */
function plan(world, seed: number, name: string, strike: () => unknown): Promise<unknown> {
  const at = world.requests + 1 + Math.floor(draw(seed, name, "at") * REQUESTS);
  const earlier = world.onRequest;
  return new Promise((resolve) => {
    world.onRequest = (number) => {
      earlier(number);
      if (number === at) resolve(sleep(draw(seed, name, "delay") * 15).then(strike));
    };
  });
}

export async function startEmbedded(count) {
  async function play(world, seed?: number) {
    const { cwd } = world;
    if (seed === undefined || seed % CLI_KILLED_EVERY !== 0) return runSuite({ cwd, env: {} });
    const blows = draw(seed, "blows") < 0.5 ? 1 : 2;
    for (let life = 0; ; life++) {
      const { child, finished } = spawnCli([life === 0 ? "run" : "resume", "--json", "result.json"], { cwd });
      if (life < blows) void plan(world, seed, `kill ${life}`, () => child.kill("SIGKILL"));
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

export async function startWorker(count) {
  const worker = await startCrashableWorker();
  async function play(world, seed?: number) {
    const project = crypto.randomUUID();
    const started = Promise.withResolvers<string>();
    const blows: Promise<unknown>[] = [];
    const abort = async (name: string) => {
      const id = await started.promise;
      const targets = [
        ["RUNS", id],
        ["RUNS", id],
        ["RUNNERS", `${id}-0`],
        ["RUNNERS", `${id}-1`],
        ["PROJECTS", project],
      ];
      const [binding, object] = targets[Math.floor(draw(seed, name, "target") * targets.length)];
      if (await worker.crash(binding, object)) count(`ctx.abort() in ${binding}`);
    };
    const kill = () => worker.restart().then(() => count("kill -9 of workerd"));
    if (seed !== undefined) {
      for (const name of ["first", "second"]) blows.push(plan(world, seed, name, () => abort(name)));
      if (seed % WORKERD_KILLED_EVERY === 0) blows.push(plan(world, seed, "kill", kill));
    }
    const result = await runSuite(
      { cwd: world.cwd, env: {}, project, ...worker.connection },
      { onProgress: ({ run_id }) => started.resolve(run_id) },
    );
    if (world.requests >= REQUESTS) await Promise.all(blows);
    return result;
  }
  return { play, close: worker.close };
}
