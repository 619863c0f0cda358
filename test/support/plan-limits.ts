import { afterAll, beforeAll, expect } from "vitest";
import { play } from "./hosts.ts";
import { startWorkerd } from "./workerd.ts";

const FREE_PLAN = {
  outsideRequests: 50,
  objectCalls: 1000,
  waitingConnections: 6,
  boundParameters: 100,
  rowBytes: 2_000_000,
  messageBytes: 32 * 1024 * 1024,
  callDepth: 16,
  // In place of 10 ms of CPU. Parsing and serialising a result takes about 30 ms a megabyte.
  frontBytes: 100_000,
};

/** Starts the Worker under its meter for one test file, and gives the ways to use it. */
export function meteredWorker(options = {}) {
  const worker = {};
  beforeAll(async () => {
    Object.assign(worker, await startWorkerd({ entry: "test/support/metered-worker.ts", ...options }));
  });
  afterAll(() => worker.close());

  const readMeter = async () => (await fetch(`${worker.url}/meter`)).json();
  const api = (path, init = {}) =>
    fetch(new URL(path, worker.url), {
      ...init,
      headers: { authorization: `Bearer ${worker.token}`, ...init.headers },
    });

  /** Does `work`, checks the meter against the Free plan, and returns the reading. */
  async function withinPlan(work) {
    await readMeter();
    await work();
    const reading = await readMeter();
    for (const [name, most] of Object.entries(FREE_PLAN))
      expect.soft(reading.peaks[name], name).toBeLessThanOrEqual(most);
    return reading;
  }

  return {
    worker,
    api,
    withinPlan,
    expectWithinPlan: (playing) =>
      withinPlan(async () => {
        const result = await playing();
        const errors = result.scenarios?.flatMap(({ trials }) => trials.flatMap(({ error }) => error?.message ?? []));
        expect(result, errors?.join("\n")).toMatchObject({ verdict: "passed", errored: 0 });
      }),
    /** With no client there is no relay, so the Worker makes every request itself. */
    async playDirectly(files, parallelism = 5, more = {}) {
      const body = JSON.stringify({ project: crypto.randomUUID(), files, parallelism, ...more });
      return (await api("/v1/test-runs", { method: "POST", body, headers: { prefer: "wait" } })).json();
    },
    playRelayed: (files, options) =>
      play(files, { apiUrl: worker.url, apiToken: async () => worker.token, ...options }),
  };
}
