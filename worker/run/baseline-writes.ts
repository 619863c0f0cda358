// Whether a run may write its branch's baseline, and what it writes. A baseline excuses failures, so only the branch's
// own agent may write it.
import { driftOf, fallsOf, incidentOf } from "../../core/gate/drift.ts";
import { judged } from "../../core/gate/statistics.ts";
import { withTopUps } from "../../core/run/measures.ts";
import type { WithheldReason } from "../../core/types/run.ts";
import type { Host } from "../host.ts";
import type { BaselineUpdate } from "../project/baselines.ts";
import type { BranchRun } from "../project/commit-order.ts";
import type { ProjectHistory } from "../project/object.ts";
import type { GateState } from "./gate.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./store.ts";

const WITHHELD_NOTES: Record<WithheldReason, string> = {
  older_commit: "This run wrote no baseline, because a newer commit of its branch already has.",
  shared_worker:
    "This run wrote no baseline, because it was started outside CI and the Worker's is shared. To write it, add --write-baseline.",
  contradiction:
    "This run wrote no baseline, because the same commit did better before, so this may not be the branch's own agent. If it is, add --write-baseline.",
  incident:
    "This run wrote no baseline, because its failures may be an incident that passes. If the branch's next run fails in the same way, that one will.",
};
const OUTAGE_NOTE = "The agent's service broke or hung in most scenarios, so this run wrote no baseline.";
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
export function withBaselineWithheld(
  record: RunRecord,
  withheld: WithheldReason,
  note = WITHHELD_NOTES[withheld],
): RunRecord {
  const policy = { ...record.policy, writesBaseline: false, topUpBudget: 0 };
  return { ...record, policy, withheld, notes: [...record.notes, note] };
}

/**
 * Decides what the run writes to its branch's baseline, if anything. Call it once the gate wants no more trials. It
 * decides only once, so top-ups can add trials to a baseline but never restart it.
 */
export function planBaselineUpdates(store: RunStore, gate: GateState): void {
  const record = store.requireRecord();
  const { policy, stopped, request } = record;
  // A run that was cut short before its verdict is not a fair sample.
  if (!policy.writesBaseline || store.documents.get("baseline_updates") || (stopped && stopped.reason !== "fail_fast"))
    return;
  if (request.outside_ci && contradictsItsCommit(gate, record)) {
    store.save(withBaselineWithheld(record, "contradiction"));
    return;
  }

  const affected = incidentOf(gate.scenarios, gate.assessment, policy, stopped === null).map(
    (id) => gate.rows[id] as ScenarioRow,
  );
  const isMostly = (test: (row: ScenarioRow) => unknown) => affected.filter(test).length * 2 > affected.length;
  if (isMostly(({ id }) => gate.scenarios[id]?.serviceDown)) {
    store.save(withBaselineWithheld(record, "incident", OUTAGE_NOTE));
  } else if (affected.length > 0 && !isMostly(({ history }) => history.baseline?.incident)) {
    store.save(withBaselineWithheld(record, "incident"));
    store.documents.put(
      "baseline_updates",
      affected.map(({ id, info }) => [id, { fingerprint: info.fingerprint, incident: true }]),
    );
  } else {
    if (gate.scenarios.some(({ serviceDown }) => serviceDown)) store.addNoteOnce("partial_outage", PARTIAL_OUTAGE_NOTE);
    store.documents.put("baseline_updates", trialUpdates(store, gate, record));
  }
}

/** Doing better than before is not counted, since that can only make the gate stricter. */
function contradictsItsCommit({ rows, scenarios, assessment }: GateState, { identity, policy }: RunRecord): boolean {
  const falls = fallsOf(scenarios, assessment, policy);
  return (
    identity.commit !== null &&
    rows.some(({ id, history }) => falls[id] && history.baseline?.commit === identity.commit)
  );
}

function trialUpdates(store: RunStore, gate: GateState, record: RunRecord): [number, BaselineUpdate][] {
  const drift = driftOf(gate.scenarios, gate.assessment, record.policy);
  // An outage would make the scenario a known failure, which blocks no pull request.
  const written = gate.rows.filter(({ id, candidate }) => judged(candidate) > 0 && !gate.scenarios[id]?.serviceDown);
  return written.map(({ id, info: { fingerprint, minPassRate }, windows }) => {
    const passing = store.results.lastPassed(id);
    const update = {
      ...{ fingerprint, minPassRate, trials: windows.candidate },
      restarts: drift[id] === "worse",
      ...store.results.measured(id, "candidate"),
      passing: passing === undefined ? undefined : { runId: record.identity.run_id, trial: passing },
    };
    return [id, update];
  });
}

export function branchRunOf({ identity, request }: Pick<RunRecord, "identity" | "request">): BranchRun {
  const { run_id: runId, branch, base, commit } = identity;
  const { committed_at: committedAt, commit_parents: parents, force_pushed: forcePushed } = request;
  return { runId, branch, base, commit, committedAt, parents, forcePushed };
}

/** Sends the project the planned updates, with the top-ups so far. Sending them again replaces what was sent before. */
export async function saveBaselines(store: RunStore, { rows, scenarios }: GateState, host: Host): Promise<void> {
  const record = store.requireRecord();
  const planned = store.documents.get("baseline_updates");
  const wasRetried = record.closedMs !== undefined;
  if (!planned || wasRetried) return;
  const toppedUp = planned.flatMap(([id, update]) =>
    record.topUp && !record.topUp.collapsed && !scenarios[id]?.serviceDown && !("incident" in update)
      ? { id, update }
      : [],
  );
  const measured = store.db.transaction(() =>
    withTopUps(toppedUp.map(({ id, update }) => ({ own: update, all: store.results.measured(id, "candidate") }))),
  );
  const updates = new Map(planned);
  for (const [index, { id, update }] of toppedUp.entries())
    updates.set(id, { ...update, ...measured[index], trials: (rows[id] as ScenarioRow).windows.candidate });
  await host
    .project(record.identity.project)
    .saveBaselines(
      branchRunOf(record),
      [...updates.values()],
      record.policy.baselineTrials,
      store.documents.get("outline"),
    );
}
