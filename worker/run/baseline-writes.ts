// Whether a run may write its branch's baseline, and what it writes. A baseline excuses failures, so only the branch's
// own agent may write it.
import { driftOf, fallsOf, incidentOf } from "../../core/gate/drift.ts";
import { judged } from "../../core/gate/statistics.ts";
import type { WithheldReason } from "../../core/types/run.ts";
import type { Host } from "../host.ts";
import type { BaselineUpdate } from "../project/baselines.ts";
import type { BranchRun } from "../project/commit-order.ts";
import type { ProjectHistory } from "../project/object.ts";
import type { GateState } from "./gate.ts";
import type { RunRecord, RunStore } from "./store.ts";

const WITHHELD_NOTES: Record<WithheldReason, string> = {
  older_commit: "This run wrote no baseline, because a newer commit of its branch already has.",
  shared_worker:
    "This run wrote no baseline, because it was started outside CI and the Worker's is shared. To write it, add --write-baseline.",
  contradiction:
    "This run wrote no baseline, because the same commit did better before, so this may not be the branch's own agent. If it is, add --write-baseline.",
  incident:
    "Most of the suite failed at once, which may be an incident, so this run wrote no baseline. If the branch's next run fails too, that one will.",
};
const PARTIAL_OUTAGE_NOTE =
  "The agent's service broke or hung in some scenarios, so this run left their baselines as they were.";

/** Why a new run may not write its branch's baseline, whatever its results. */
export function reasonToWithhold(
  request: RunRecord["request"],
  history: ProjectHistory,
  host: Host,
): WithheldReason | undefined {
  if (request.outside_ci && host.settings.isShared) return "shared_worker";
  return history.isOlderCommit ? "older_commit" : undefined;
}

/** The record of a run that is kept out of its branch's baseline, with a note that says why. */
export function withBaselineWithheld(record: RunRecord, withheld: WithheldReason): RunRecord {
  const policy = { ...record.policy, writesBaseline: false, topUpBudget: 0 };
  return { ...record, policy, withheld, notes: [...record.notes, WITHHELD_NOTES[withheld]] };
}

/** Keeps a run out of the baseline if its results call for that. Call it once the gate wants no more trials. */
export function reviewBaselineWrite(store: RunStore, gate: GateState): void {
  const record = store.requireRecord();
  if (!writesBaseline(record)) return;
  if (record.request.outside_ci && contradictsItsCommit(gate, record))
    store.save(withBaselineWithheld(record, "contradiction"));
  else if (unconfirmedIncidentOf(gate, record)) store.save(withBaselineWithheld(record, "incident"));
  else if (gate.scenarios.some(({ serviceDown }) => serviceDown))
    store.addNoteOnce("partial_outage", PARTIAL_OUTAGE_NOTE);
}

/** A run that was cut short before its verdict is not a fair sample. */
function writesBaseline({ policy, stopped, topUp }: RunRecord): boolean {
  return policy.writesBaseline && (stopped === null || stopped.reason === "fail_fast" || topUp !== undefined);
}

/** Doing better than before is not counted, since that can only make the gate stricter. */
function contradictsItsCommit({ rows, scenarios, assessment }: GateState, { identity, policy }: RunRecord): boolean {
  const falls = fallsOf(scenarios, assessment, policy);
  return (
    identity.commit !== null &&
    rows.some(({ id, history }) => falls[id] && history.baseline?.commit === identity.commit)
  );
}

/** The ids of the scenarios that failed in an incident, unless most of them did in the branch's previous run too. */
function unconfirmedIncidentOf(
  { rows, scenarios, assessment }: GateState,
  { stopped }: RunRecord,
): number[] | undefined {
  const failing = incidentOf(scenarios, assessment, stopped === null);
  const repeated = failing?.filter((id) => rows[id]?.history.baseline?.incident) ?? [];
  return failing && repeated.length * 2 <= failing.length ? failing : undefined;
}

export function branchRunOf({ identity, request }: Pick<RunRecord, "identity" | "request">): BranchRun {
  const { run_id: runId, branch, base, commit } = identity;
  return { runId, branch, base, commit, committedAt: request.committed_at, forcePushed: request.force_pushed };
}

/** Sends the project what the run has found so far, if it may write a baseline. It can be called again later. */
export async function saveBaselines(store: RunStore, gate: GateState, host: Host): Promise<void> {
  const record = store.requireRecord();
  const isIncident = record.withheld === "incident" && record.closedMs === undefined;
  if (!writesBaseline(record) && !isIncident) return;
  const updates = store.db.transaction(() =>
    isIncident ? incidentUpdates(gate, record) : trialUpdates(store, gate, record),
  );
  await host
    .project(record.identity.project)
    .saveBaselines(branchRunOf(record), updates, record.policy.baselineTrials, store.outline);
}

function incidentUpdates(gate: GateState, record: RunRecord): BaselineUpdate[] {
  const failing = new Set(unconfirmedIncidentOf(gate, record));
  return gate.rows
    .filter(({ id }) => failing.has(id))
    .map(({ info }) => ({ fingerprint: info.fingerprint, incident: true }));
}

function trialUpdates(
  store: RunStore,
  { rows, scenarios, assessment }: GateState,
  record: RunRecord,
): BaselineUpdate[] {
  const drift = driftOf(scenarios, assessment, record.policy);
  // An outage would make the scenario a known failure, which blocks no pull request.
  const written = rows.filter(({ id, candidate }) => judged(candidate) > 0 && !scenarios[id]?.serviceDown);
  return written.map(({ id, info: { fingerprint, minPassRate }, windows }) => {
    const passing = store.resultsOf(id).findLast(({ status }) => status === "passed");
    return {
      ...{ fingerprint, minPassRate, trials: windows.candidate },
      restarts: drift[id] === "worse",
      measures: store.measures(id, "candidate"),
      passing: passing && { runId: record.identity.run_id, trial: passing.trial },
    };
  });
}
