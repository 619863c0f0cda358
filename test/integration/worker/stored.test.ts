import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { listRuns, loadRun } from "../../../client/runs/history.ts";
import { regradeRun, retryRun } from "../../../client/runs/rerun.ts";
import { verifyAgent } from "../../../client/runs/verify.ts";
import { runResult } from "../../../core/types/run.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { commit } from "../../support/git.ts";
import { play, serving } from "../../support/hosts.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../support/project.ts";
import { redirectConnections } from "../../support/redirect.ts";
import { startWorkerd } from "../../support/workerd.ts";

const STORED = join(REPOSITORY, "test/stored");

/** A copy of the project and of what one run of it left on `host`. */
async function restore(format, host) {
  const source = (path) => join(STORED, format, host, path);
  const read = (path) => JSON.parse(readFileSync(source(path), "utf8"));
  const cwd = makeProject();
  cpSync(join(STORED, format, "project"), cwd, { recursive: true });
  commit(cwd);
  const persist = host === "workerd" ? makeProject() : join(cwd, ".tableread");
  cpSync(source("storage"), persist, { recursive: true });
  const worker = host === "workerd" && (await serving(startWorkerd({ persist })));
  const connection = worker && { apiUrl: worker.url, apiToken: async () => worker.token };
  return { result: read("result.json"), options: { cwd, project: "stored", env: read("env.json"), ...connection } };
}

describe.each(readdirSync(STORED))("what was stored in %s", (format) => {
  test.each(["embedded", "workerd"])("opens whole on %s, and still gates and verifies", async (host) => {
    const { result, options } = await restore(format, host);
    expect(runResult.parse(result)).toMatchObject(result);
    expect(await listRuns(options)).toMatchObject([{ run_id: result.run_id, passed: 2 }]);
    // A run's link names the Worker that serves it.
    const { run_url: _, ...lasting } = result;
    expect(await loadRun(options, result.run_id)).toMatchObject(lasting);
    expect(await verifyAgent({ ...options, revision: "first" })).toMatchObject({ verified: true });

    const broken = await serving(startHttpAgent(() => ({ reply: "We open at nine.", tool_calls: [] })));
    const change = { env: { AGENT_URL: broken.url }, branch: "change", base: "main" };
    const { scenarios } = await play(options.cwd, { ...options, ...change });
    expect(scenarios.find(({ name }) => name === "free_day")).toMatchObject({
      blocking: true,
      rule: "baseline",
      baseline: { passed: 4, failed: 0, errored: 0 },
    });
  });

  test.each(["embedded", "workerd"])("is regraded and retried on %s", async (host) => {
    const restored = await restore(format, host);
    const [stored, options] = [restored.result, { ...restored.options, revision: "first" }];
    const counts = (run) => run.scenarios.map((one) => `${one.passed_trials} of ${one.trials.length}`);
    const transcripts = (run) => run.scenarios.map(({ trials }) => trials.slice(0, 4).map((one) => one.transcript));

    const file = "scenarios/desk.yaml";
    const original = readFileSync(join(options.cwd, file), "utf8");
    writeFiles(options.cwd, { [file]: original.replace("contains: nine", "contains: ten") });
    const regraded = await regradeRun(options, stored.run_id);
    expect([regraded.verdict, ...counts(regraded)]).toEqual(["failed", "4 of 4", "0 of 4"]);
    expect(transcripts(regraded)).toEqual(transcripts(stored));
    writeFiles(options.cwd, { [file]: original });

    // A retry refuses an agent at another address.
    const answer = { reply: "Sunday is free, from nine.", tool_calls: [{ name: "look_up", arguments: {} }] };
    const agent = await serving(startHttpAgent(() => answer));
    redirectConnections(options.env.AGENT_URL, agent.url);
    const retried = await retryRun({ ...options, all: true }, stored.run_id);
    expect([retried.run_id, retried.verdict, ...counts(retried)]).toEqual([
      stored.run_id,
      "passed",
      "8 of 8",
      "8 of 8",
    ]);
    expect(transcripts(retried)).toEqual(transcripts(stored));
    expect(await verifyAgent(options)).toMatchObject({ verified: true });
  });
});
