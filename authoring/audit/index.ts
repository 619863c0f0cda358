import { withLocalIo } from "../../client/local-io.ts";
import type { RunListener, RunOptions } from "../../client/options.ts";
import { prepareSuite } from "../../client/prepare.ts";
import { RESULT_FORMAT } from "../../core/types/run.ts";
import { ProjectConfig } from "../project-config.ts";
import { type AuditedScenario, playIdle } from "./trials.ts";
import { latestRun, type MockPlace, unassertedTools, uncalledMocks, unreferencedMocks } from "./unused.ts";

export interface Audit {
  format: typeof RESULT_FORMAT;
  suite: string;
  scenarios: AuditedScenario[];
  unasserted_tools: { agent: string; tool: string }[];
  unreferenced_mocks: MockPlace[];
  /** Null where the suite has no completed run to read. */
  uncalled_mocks: { run_id: string; mocks: MockPlace[] } | null;
}

/** Tests the tests. It reaches neither the agent nor a live mock, and stores nothing. */
export async function auditSuite(options: RunOptions, { signal }: RunListener = {}): Promise<Audit> {
  const prepared = prepareSuite(options, true);
  const { compilation } = new ProjectConfig(options);
  const run = await latestRun(prepared, options);
  return {
    format: RESULT_FORMAT,
    suite: prepared.compiled.suite,
    scenarios: await withLocalIo((io) => playIdle(prepared, options, io), signal),
    unasserted_tools: unassertedTools(prepared, compilation),
    unreferenced_mocks: unreferencedMocks(prepared, compilation),
    uncalled_mocks: run ? { run_id: run.run_id, mocks: uncalledMocks(prepared, compilation, run) } : null,
  };
}
