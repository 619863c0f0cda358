// What a new run reads from its project before it starts: the baselines, and the tests that its base branch has.
import type { CompiledSuite } from "../../core/config/compile.ts";
import { isFiltered } from "../../core/run/gate-policy.ts";
import { DEFAULT_PROJECT } from "../../core/run/request.ts";
import { outlineOf, type SuiteOutline } from "../../core/run/test-changes.ts";
import { digest } from "../../core/util/digest.ts";
import type { Host } from "../host.ts";
import type { ProjectHistory } from "../project/object.ts";
import { branchRunOf } from "./baseline-writes.ts";
import type { RunRecord, RunStore } from "./store.ts";

type NewRecord = Pick<RunRecord, "identity" | "request">;

/** With `mayAdopt`, a baseline that the run's project lacks is looked for where an earlier release would have put it. */
export async function readHistory(
  record: NewRecord,
  fingerprints: string[],
  mayAdopt: boolean,
  host: Host,
): Promise<ProjectHistory> {
  const { project, config, base, branch } = record.identity;
  const read = () => host.project(project).historyFor(branchRunOf(record), config, fingerprints);
  const history = await read();
  const compared = base ?? branch;
  const missing = fingerprints.filter((_, index) => !history.scenarios[index]?.baseline);
  if (!mayAdopt || project === DEFAULT_PROJECT || compared === null || missing.length === 0) return history;
  const found = await host.project(DEFAULT_PROJECT).handOverBaselines(project, compared, missing);
  if (found.length === 0) return history;
  await host.project(project).adoptBaselines(compared, found);
  return read();
}

/** The key of a branch's outline. Jobs that each play a part of a suite have one each, unless `whole` is asked for. */
export function outlineKeyOf({ identity, request }: NewRecord, branch: string, whole = false): string {
  const { agent_id, version, path_patterns, paths, tags, names } = request;
  const selection = !whole && isFiltered(request) ? [path_patterns ?? paths, tags, names] : [];
  return digest(JSON.stringify([branch, identity.config, identity.suite, agent_id, version?.toString(), selection]));
}

export function outlineOfSuite(compiled: CompiledSuite, fingerprints: string[], { request }: NewRecord): SuiteOutline {
  const context = { startedAt: compiled.startedAt, hasOwnTrials: request.trials === undefined };
  return {
    scenarios: compiled.scenarios.map((one, index) =>
      outlineOf(one, { ...context, fingerprint: fingerprints[index] as string }),
    ),
    gate: compiled.gate,
  };
}

/** The outline of a stored run's tests, for a branch whose last run is from before outlines were stored. */
export function outlineOfRun(store: RunStore, { createdAt, request, policy }: RunRecord): SuiteOutline {
  const context = { startedAt: new Date(createdAt).toISOString(), hasOwnTrials: request.trials === undefined };
  return {
    scenarios: Array.from(store.scenarios(), ({ id, info }) =>
      outlineOf(store.scenario(id), { ...context, fingerprint: info.fingerprint }),
    ),
    gate: { max_trials: policy.maxTrials, baseline_trials: policy.baselineTrials },
  };
}

/** The tests of a pull request's base branch. Undefined if the project does not know them. */
export async function outlineOfBase(record: NewRecord, host: Host): Promise<SuiteOutline | undefined> {
  const { project: name, config, suite, agent, version, base } = record.identity;
  if (base === null) return undefined;
  const project = host.project(name);
  let outline = await project.outline(outlineKeyOf(record, base));
  if (isFiltered(record.request)) outline ??= await project.outline(outlineKeyOf(record, base, true));
  if (!outline) {
    const last = await project.latestUpload({ config, suite, branch: base });
    const isAlike = last?.agent === agent && last.version === version && last.baseline_withheld === undefined;
    outline = isAlike ? await host.run(last.run_id).outline() : undefined;
  }
  return outline;
}
