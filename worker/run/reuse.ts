// Reuse, as a run sees it: which scenarios are recorded or replayed, and what follows. core/reuse/record.ts lists the parts.
import type { CompiledSuite } from "../../core/config/compile.ts";
import type { GatePolicy } from "../../core/gate/extra-trials.ts";
import { judged } from "../../core/gate/statistics.ts";
import { modelNeeds, type Scenario } from "../../core/play/plan.ts";
import { canBeReplayed } from "../../core/play/reuse/trial-reuse.ts";
import { agentOf } from "../../core/play/state.ts";
import { RECORD_VERSION } from "../../core/reuse/record.ts";
import type { ScenarioInfo } from "../../core/run/verdict.ts";
import type { Affected } from "../../core/types/reuse.ts";
import { shortDigest } from "../../core/util/digest.ts";
import { LIMITS, megabytes } from "../../core/util/limits.ts";
import type { Host } from "../host.ts";
import type { RecordUpdate } from "../project/records.ts";
import type { FinishedTrial, ReuseJob } from "../runner/protocol.ts";
import type { QueuedTrial } from "../scheduler/index.ts";
import { branchRunOf } from "./baseline-writes.ts";
import type { GateState } from "./gate.ts";
import type { RunRecord, RunStore } from "./store.ts";

/** How a run takes part in reuse. A run stores it. */
export interface RunReuse {
  ignore: string[];
  /** How many scenarios it replays. */
  replays?: number;
  /** Set once a ruling of the judge has been taken from a record. */
  tookRulings?: true;
}

export interface ReusePlan {
  reuse?: RunReuse;
  /** By scenario. */
  uses: ScenarioInfo["recordUse"][];
  notes: string[];
}

const WHY_NOT_REPLAYED = {
  unseen: "whose agent is no prompt and not behind the gateway, or takes calls with audio",
  critical: "marked critical",
  edited: "new or edited",
  missing: `with no record from the last ${LIMITS.recordDays} days on the base branch`,
  settings: "recorded with another gate.reuse_ignore or by another version of Tableread",
};

const UNRECORDED_NOTES = {
  secret: "Some conversations were not recorded for reuse, because an answer of a model holds a secret.",
  size: `Some conversations were not recorded for reuse, because they are over the limit of ${megabytes(LIMITS.recordBytes)}.`,
};

const NOTHING_TO_REUSE_NOTE =
  "Nothing was reused. Only a run that has --base replays records, and only if it has no --baseline.";

/** A call to an object may carry 32 MiB. */
const BATCH_LENGTH = 4_000_000;

const recordOf = (store: RunStore, scenario: number) =>
  store.db.first<{ body: string }>("SELECT body FROM model_records WHERE scenario = ?", scenario)?.body;

/** Only the base branch's patterns apply, so that a pull request cannot ignore its own change. */
const settingsOf = ({ ignore }: RunReuse) => shortDigest(JSON.stringify([RECORD_VERSION, ignore.toSorted()]));

interface NewRun extends Pick<RunRecord, "identity" | "request"> {
  policy: GatePolicy;
  fingerprints: string[];
  /** By scenario: whether the pull request has added or edited it. Empty if the base branch's tests are not known. */
  edited(): boolean[];
}

/** Decides what each scenario of a new run does with records. */
export async function planReuse(run: NewRun, { gate, plan, scenarios }: CompiledSuite, host: Host): Promise<ReusePlan> {
  const { identity, request, policy, fingerprints } = run;
  if (!(request.reuse ?? gate.reuse) || request.regrade_of) return { uses: [], notes: [] };
  const reuse = { ignore: gate.reuse_ignore };
  const isReplayable = (scenario: Scenario) => canBeReplayed(agentOf({ plan, scenario }));
  // Of any other agent, only the judge's rulings are recorded.
  const hasRecord = (scenario: Scenario) =>
    scenario.skip === undefined && !scenario.critical && (isReplayable(scenario) || modelNeeds(scenario).judge);
  if (policy.writesBaseline)
    return { reuse, uses: scenarios.map((scenario) => (hasRecord(scenario) ? "record" : undefined)), notes: [] };
  if (identity.base === null || policy.live) return { uses: [], notes: request.reuse ? [NOTHING_TO_REUSE_NOTE] : [] };

  const [edited, settings] = [run.edited(), settingsOf(reuse)];
  const stored = await host.project(identity.project).recordSettings(identity.base, fingerprints);
  const whyNoRecord = (scenario: Scenario, id: number) => {
    if (scenario.critical) return "critical";
    if (edited[id]) return "edited";
    return stored[id] === null ? "missing" : stored[id] === settings ? undefined : "settings";
  };
  const obstacles = scenarios.flatMap((scenario, id) =>
    scenario.skip === undefined ? (isReplayable(scenario) ? (whyNoRecord(scenario, id) ?? []) : "unseen") : [],
  );
  const uses = scenarios.map((scenario, id) => {
    if (!hasRecord(scenario) || whyNoRecord(scenario, id)) return undefined;
    return isReplayable(scenario) ? "replay" : "rulings";
  });
  const counts = Object.entries(WHY_NOT_REPLAYED).flatMap(([obstacle, why]) => {
    const { length } = obstacles.filter((one) => one === obstacle);
    return length > 0 ? `${length} ${why}` : [];
  });
  // A suite that reuse can never help is not told so on every pull request.
  const isWorthSaying = request.reuse || scenarios.some((one) => hasRecord(one) && isReplayable(one));
  const notes = counts.length > 0 && isWorthSaying ? [`Scenarios that were not replayed: ${counts.join("; ")}.`] : [];
  return { reuse: { ...reuse, replays: uses.filter((use) => use === "replay").length }, uses, notes };
}

/** What a queued trial is to do with records. */
export function reuseJobOf(store: RunStore, { scenario, side }: QueuedTrial, record: RunRecord): ReuseJob | undefined {
  const { reuse, identity, policy } = record;
  if (!reuse) return undefined;
  const { recordUse, fingerprint } = store.info(scenario);
  const { ignore } = reuse;
  if (recordUse === "record")
    return policy.writesBaseline && !recordOf(store, scenario) ? { use: "record", ignore } : undefined;
  if (!recordUse || identity.base === null) return undefined;
  const address = { project: identity.project, branch: identity.base, fingerprint, settings: settingsOf(reuse) };
  return { use: side === "replay" ? "replay" : "rulings", ignore, ...address };
}

/** Keeps what a finished trial means for reuse: a record, a replay's outcome, or that it took a ruling. */
export function saveReuse(store: RunStore, { scenario, side }: QueuedTrial, trial: FinishedTrial): void {
  if (trial.record) store.db.run("REPLACE INTO model_records VALUES (?, ?)", scenario, trial.record);
  if (trial.unrecorded) store.addNoteOnce(`unrecorded_${trial.unrecorded}`, UNRECORDED_NOTES[trial.unrecorded]);
  // Only a Runner that says so has replayed a record. One that crashed, or is of an earlier release, has not.
  const failed: Affected = { kind: "error", reason: trial.error?.message ?? "It could not be replayed." };
  if (side === "replay" && trial.ended_by !== "cancelled") setReplay(store, scenario, trial.replay ?? failed);
  if (!trial.typed_notes?.some(({ kind }) => kind === "reused_ruling")) return;
  const record = store.requireRecord();
  if (record.reuse && !record.reuse.tookRulings)
    store.save({ ...record, reuse: { ...record.reuse, tookRulings: true } });
}

export function setReplay(store: RunStore, scenario: number, replay: NonNullable<ScenarioInfo["replay"]>): void {
  store.setInfo(scenario, { ...store.info(scenario), replay });
}

/** Sends the project the records of the scenarios whose baseline the run has written. Call it after `saveBaselines`. */
export async function saveRecords(store: RunStore, { rows }: GateState, host: Host): Promise<void> {
  const record = store.requireRecord();
  const { reuse, policy, identity } = record;
  if (!reuse || !policy.writesBaseline) return;
  const batch: RecordUpdate[] = [];
  let length = 0;
  const send = () =>
    host.project(identity.project).saveRecords(branchRunOf(record), batch.splice(0), settingsOf(reuse));
  for (const { id, info, candidate } of rows) {
    if (info.recordUse !== "record" || judged(candidate) === 0) continue;
    // A pass can be taken back, as when a check turns out to name no real tool.
    const body = (candidate.passed > 0 && recordOf(store, id)) || null;
    batch.push({ fingerprint: info.fingerprint, body });
    length += body?.length ?? 0;
    if (length < BATCH_LENGTH) continue;
    await send();
    length = 0;
  }
  if (batch.length > 0) await send();
}

/** Only the project keeps records once the run is over. */
export function removeRecords(store: RunStore): void {
  store.db.run("DELETE FROM model_records");
}
