import { existsSync } from "node:fs";
import { join } from "node:path";
import { unsetDigestVariables } from "../../core/config/digests.ts";
import { DEFAULT_PROJECT } from "../../core/run/request.ts";
import type { Verification } from "../../core/types/verification.ts";
import { prepareSuite } from "../project/prepare.ts";
import { currentDigests } from "../project/revision.ts";
import type { RunOptions } from "../types.ts";
import { ClientError } from "../types.ts";
import { type HistoryOptions, withApi } from "./history.ts";

export type VerifyOptions = HistoryOptions & Pick<RunOptions, "suite" | "agent" | "version" | "revision">;

export interface VerifyResult extends Verification {
  suite: string;
  /** Set if the suite has a dataset that passes as a whole, so that some of its rows may have failed. */
  has_dataset_rate?: true;
  /** Null outside a git repository, where the digest covers only the config and the files that it names. */
  revision: string | null;
}

/** Checks whether exactly the agent in this checkout has passed the suite. It needs none of the agent's secrets. */
export async function verifyAgent(options: VerifyOptions): Promise<VerifyResult> {
  const prepared = prepareSuite(options, true);
  const { project, compiled } = prepared;
  const { revision, ...digests } = await currentDigests(prepared, options);
  if (revision === undefined && existsSync(join(project.root, ".git"))) {
    throw new ClientError("Git cannot read this checkout's tree. Name the agent's code with --revision instead.");
  }
  const trials = Object.fromEntries(compiled.scenarios.map((scenario) => [scenario.name, scenario.trials]));
  const request = { project: options.project, config: project.configPath, suite: compiled.suite, ...digests, trials };
  const answer = await withApi(options, async (api) => {
    const own = await api.verify(request);
    if (own.run_id !== null || !options.projectIsImplied) return own;
    // The agent may have been cleared before each repository had a project, and a rollback to it must still work.
    const earlier = await api.verify({ ...request, project: DEFAULT_PROJECT });
    return earlier.verified ? earlier : own;
  });
  const unset = answer.verified ? [] : unsetDigestVariables(compiled, prepared.environment);
  return {
    ...answer,
    reasons: [...answer.reasons, ...unset.map((name) => `The agent reads ${name}, which is not set here.`)],
    suite: compiled.suite,
    ...(compiled.scenarios.some(({ row }) => row?.minPassRate !== undefined) && { has_dataset_rate: true }),
    revision: revision ?? null,
  };
}
