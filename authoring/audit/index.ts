import { dirname } from "node:path";
import { UserCode } from "../../client/code/index.ts";
import { withLocalIo } from "../../client/local-io.ts";
import { type PreparedSuite, prepareSuite } from "../../client/project/prepare.ts";
import { ClientServices } from "../../client/services.ts";
import type { RunListener, RunOptions } from "../../client/types.ts";
import { withClientOrigin } from "../../core/net/client-origin.ts";
import type { Io } from "../../core/net/io.ts";
import { RESULT_FORMAT } from "../../core/types/run.ts";
import { ProjectConfig } from "../shared/project-config.ts";
import { type AuditedScenario, auditScenarios } from "./idle-agent.ts";
import { latestRun, type MockLocation, unassertedTools, uncalledMocks, unreferencedMocks } from "./unused.ts";

/** The output of `audit --json`. */
export interface Audit {
  format: typeof RESULT_FORMAT;
  suite: string;
  scenarios: AuditedScenario[];
  unasserted_tools: { agent: string; tool: string }[];
  unreferenced_mocks: MockLocation[];
  /** Null if the suite has no completed run to read. */
  uncalled_mocks: { run_id: string; mocks: MockLocation[] } | null;
}

/** Finds scenarios that check nothing, and unused tools and mocks. It calls no agent or live mock, and stores nothing. */
export async function auditSuite(options: RunOptions, { signal }: RunListener = {}): Promise<Audit> {
  const prepared = prepareSuite(options, true);
  const { compilation } = new ProjectConfig(options);
  const run = await latestRun(prepared, options);
  return {
    format: RESULT_FORMAT,
    suite: prepared.compiled.suite,
    scenarios: await withLocalIo(
      (io) => withCheckFunctions(prepared, io, (withCode) => auditScenarios(prepared, options, withCode)),
      signal,
    ),
    unasserted_tools: unassertedTools(prepared, compilation),
    unreferenced_mocks: unreferencedMocks(prepared, compilation),
    uncalled_mocks: run ? { run_id: run.run_id, mocks: uncalledMocks(prepared, compilation, run) } : null,
  };
}

/** Runs `work` with an `Io` through which trials can run the suite's check functions. No agent is started. */
async function withCheckFunctions<T>(prepared: PreparedSuite, io: Io, work: (io: Io) => Promise<T>): Promise<T> {
  const { project, compiled, environment: env } = prepared;
  const { functions } = compiled.plan;
  if (!functions) return work(io);
  const services = new ClientServices();
  const place = { root: project.root, cwd: dirname(project.configFile) };
  const code = new UserCode({ ...place, env, secrets: compiled.secrets, functions }, services);
  try {
    return await work({ ...io, transport: withClientOrigin(io.transport, services) });
  } finally {
    await code.stop();
  }
}
