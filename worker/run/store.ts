import type { Tally } from "../../core/gate/evidence.ts";
import type { GatePolicy } from "../../core/gate/extra-trials.ts";
import type { Window } from "../../core/gate/window.ts";
import type { Scenario } from "../../core/play/plan.ts";
import type { StartRequest } from "../../core/run/request.ts";
import type { ScenarioInfo } from "../../core/run/verdict.ts";
import type { RunSummary, ScenarioResult, Stop, WithheldReason } from "../../core/types/run.ts";
import type { ObjectStorage } from "../host.ts";
import { HttpError } from "../http-error.ts";
import type { ScenarioHistory } from "../project/baselines.ts";
import type { Retention } from "../project/retention.ts";
import { LIMITED_AGENT_COLUMN, QUEUE_TABLES, TrialQueue } from "../scheduler/index.ts";
import { Database } from "../storage/database.ts";
import type { Sealed } from "../storage/sealing.ts";
import { SharedValues } from "../storage/shared-values.ts";
import { DOCUMENT_KEYS, fromStored, type Side, sideFromStored, toStored } from "../storage/stored-names.ts";
import { RunDocuments } from "./documents.ts";
import { PartStore } from "./part-store.ts";
import { RECORDING_TABLES, RecordingStore } from "./recording-store.ts";
import { FAILURE_AND_TOOL_COLUMNS, RESULT_TABLES, ResultStore } from "./result-store.ts";
import type { RunReuse } from "./reuse.ts";
import { SpendingMeter } from "./spending.ts";

const MIGRATIONS = [
  [
    "CREATE TABLE scenarios (id INTEGER PRIMARY KEY, name TEXT NOT NULL, head TEXT NOT NULL, memory TEXT NOT NULL)",
    ...RESULT_TABLES,
    ...QUEUE_TABLES,
    ...RECORDING_TABLES,
  ],
  FAILURE_AND_TOOL_COLUMNS,
  LIMITED_AGENT_COLUMN,
  // From this step on, documents may be compressed or share values, which an earlier release cannot read.
  // The table holds the records for reuse until the run is over. As documents, they would leave pages half empty.
  ["CREATE TABLE model_records (scenario INTEGER PRIMARY KEY, body TEXT NOT NULL)"],
];

type Identity = Pick<
  RunSummary,
  | "run_id"
  | "project"
  | "config"
  | "suite"
  | "agent"
  | "version"
  | "branch"
  | "base"
  | "commit"
  | "agent_digest"
  | "suite_digest"
  | "seed"
  | "rerun_flags"
>;

/** What a run stores about itself. See `stored-names.ts` before you rename a property. */
export interface RunRecord {
  identity: Identity;
  request: Omit<StartRequest, "files" | "baseline_files" | "secrets" | "relay_client" | "warnings">;
  /** The request's digest, to tell a start that is sent again from a different one with the same key. */
  digest: string;
  /** The scope of the workflow that started the run. */
  scope?: string;
  /** The id of the current `RunContext`. */
  contextId: string;
  createdAt: number;
  /** Set once the run has been retried: how long it was over before that, which its duration leaves out. */
  closedMs?: number;
  policy: GatePolicy;
  /** Why the run writes no baseline, although it is of a kind that does. */
  withheld?: WithheldReason;
  topUpSeconds?: number;
  /** Set once the run has its verdict and has begun to fill the baselines. */
  topUp?: { trialsBefore: number; planned: number; deadline: number; trialsAfter?: number; collapsed?: true };
  /** For each agent that has a limit, the most of its trials in play at once. See `ScenarioInfo.limitedAgent`. */
  agentLimits?: number[];
  /** A run from an earlier release has this in place of `agentLimits`: the most trials in play of all its agents. */
  maxCalls?: number;
  /** Set if the run records conversations, or may replay them. */
  reuse?: RunReuse;
  retention: Retention;
  notes: string[];
  /** Which of the notes that are added only once the run already has. */
  noteKinds?: NoteKind[];
  stopped: Stop | null;
  /** Set once the run is over and its Project knows. */
  summary?: RunSummary;
}

type NoteKind =
  | "mass_failure"
  | "baseline_error"
  | "partial_outage"
  | "unseen_spending"
  | "held_back"
  | "unrecorded_secret"
  | "unrecorded_size";

/** A scenario of a run, with the counts of its trials so far. */
export interface ScenarioRow {
  id: number;
  info: ScenarioInfo;
  /** What the project knew of the scenario when the run began. */
  history: ScenarioHistory;
  candidate: Tally;
  liveBaseline: Tally;
  /** The judged trials of each side that this run played. */
  windows: Record<Side, Required<Window>>;
}

/** The conversations that a report compares a scenario's with. */
export type References = Pick<
  ScenarioResult,
  "baseline_transcript" | "previous_transcript" | "last_passing" | "no_last_passing"
>;

const SCENARIOS_AT_ONCE = 200;

/** Stores a run's record and scenarios, and holds its other stores. Every total is derived from the rows, so a restart cannot make it wrong. */
export class RunStore {
  readonly db: Database;
  readonly queue: TrialQueue;
  readonly audio: RecordingStore;
  readonly results: ResultStore;
  readonly spending: SpendingMeter;
  readonly documents: RunDocuments;
  readonly parts: PartStore;
  readonly #shared: SharedValues;

  constructor(storage: ObjectStorage) {
    this.db = new Database(storage, MIGRATIONS);
    this.#shared = new SharedValues(this.db);
    this.spending = new SpendingMeter(this.db);
    this.documents = new RunDocuments(this.db);
    this.parts = new PartStore(this.db);
    this.queue = new TrialQueue(this.db);
    this.audio = new RecordingStore(this.db);
    this.results = new ResultStore(this.db, this.audio, this.#shared);
  }

  /** Undefined if there is no such run. Asking creates no tables, as any other read would. */
  get record(): RunRecord | undefined {
    const stored = this.db.exists ? this.db.get<object>("record") : undefined;
    return stored && fromStored("RunRecord", stored);
  }

  requireRecord(): RunRecord {
    const record = this.record;
    if (!record) throw new HttpError(404, "There is no such run.");
    return record;
  }

  save(record: RunRecord): void {
    this.db.put("record", toStored("RunRecord", record));
  }

  /** Adds a note, unless the run has one of this kind. */
  addNoteOnce(kind: NoteKind, note: string): void {
    const { notes, noteKinds = [], ...record } = this.requireRecord();
    if (!noteKinds.includes(kind)) this.save({ ...record, notes: [...notes, note], noteKinds: [...noteKinds, kind] });
  }

  get sealedContext(): Sealed | undefined {
    return this.record && this.db.get(DOCUMENT_KEYS.runContext);
  }

  saveSealedContext(sealed: Sealed): void {
    this.db.put(DOCUMENT_KEYS.runContext, sealed);
  }

  removeSealedContext(): void {
    this.db.remove(DOCUMENT_KEYS.runContext);
    this.parts.remove();
  }

  /** Stores a scenario, and queues its trials or its replay. */
  addScenario(id: number, scenario: Scenario, info: ScenarioInfo, history: ScenarioHistory): void {
    this.addInfo(id, info, history);
    this.saveScenario(id, scenario);
    const { skip, trials, limitedAgent, recordUse } = info;
    if (recordUse === "replay") this.queue.add({ scenario: id, side: "replay", trials: 1, limitedAgent });
    else if (skip === undefined) this.queue.add({ scenario: id, side: "candidate", trials, limitedAgent });
  }

  addInfo(id: number, info: ScenarioInfo, history: ScenarioHistory): void {
    const storedInfo = JSON.stringify(toStored("ScenarioInfo", info));
    this.db.run("INSERT INTO scenarios VALUES (?, ?, ?, ?)", id, info.name, storedInfo, JSON.stringify(history));
  }

  info(id: number): ScenarioInfo {
    const { info } = this.db.first("SELECT head AS info FROM scenarios WHERE id = ?", id) as { info: string };
    return fromStored("ScenarioInfo", JSON.parse(info));
  }

  setInfo(id: number, info: ScenarioInfo): void {
    this.db.run("UPDATE scenarios SET head = ? WHERE id = ?", JSON.stringify(toStored("ScenarioInfo", info)), id);
  }

  saveScenario(id: number, scenario: Scenario): void {
    this.#shared.put(`scenario:${id}`, scenario);
  }

  /** A scenario with its script and checks. Its secrets are concealed. */
  scenario(id: number): Scenario {
    return this.#shared.get(`scenario:${id}`) as Scenario;
  }

  /** The rows of the scenarios, read a few at a time. */
  *scenarios(from = 0): Generator<ScenarioRow> {
    for (let next = from; ; next += SCENARIOS_AT_ONCE) {
      const rows = this.#rows(next, next + SCENARIOS_AT_ONCE);
      yield* rows;
      if (rows.length < SCENARIOS_AT_ONCE) return;
    }
  }

  row(id: number): ScenarioRow {
    return this.#rows(id, id + 1)[0] as ScenarioRow;
  }

  #rows(from: number, until: number): ScenarioRow[] {
    const stored = this.db.all<{ id: number; info: string; history: string }>(
      "SELECT id, head AS info, memory AS history FROM scenarios WHERE id >= ? AND id < ? ORDER BY id",
      ...[from, until],
    );
    const rows = stored.map(({ id, info, history }) => ({
      id,
      info: fromStored<ScenarioInfo>("ScenarioInfo", JSON.parse(info)),
      history: JSON.parse(history),
      candidate: { passed: 0, failed: 0, errored: 0 },
      liveBaseline: { passed: 0, failed: 0, errored: 0 },
      windows: { candidate: { window: "", failures: [] }, baseline: { window: "", failures: [] } },
    }));
    const results = this.db.all<{ scenario: number; side: string; status: keyof Tally; failure: string | null }>(
      "SELECT scenario, side, status, failure FROM results WHERE scenario >= ? AND scenario < ? ORDER BY scenario, trial",
      ...[from, until],
    );
    for (const { scenario, status, failure, ...result } of results) {
      const { candidate, liveBaseline, windows } = rows[scenario - from] as ScenarioRow;
      const side = sideFromStored(result.side);
      if (side === "replay") continue;
      (side === "candidate" ? candidate : liveBaseline)[status]++;
      if (status !== "errored") windows[side].window += status === "passed" ? "P" : "F";
      if (failure) windows[side].failures.push(JSON.parse(failure));
    }
    return rows;
  }

  /** Whether a scenario's stored baseline has a failed trial. */
  hasFailedBefore(scenario: number): boolean {
    const query = "SELECT 1 FROM scenarios WHERE id = ? AND instr(memory ->> '$.baseline.window', 'F')";
    return this.db.first(query, scenario) !== undefined;
  }

  /** A trial that passed in this run needs no copy, and is there as soon as it has been played. */
  references(scenario: number): References | undefined {
    const copied = this.#copiedReferences(scenario);
    if (copied?.baseline_transcript) return copied;
    const hasFailed = this.results.withTranscripts(scenario).some(({ status }) => status === "failed");
    const passed = hasFailed ? this.results.lastPassed(scenario) : undefined;
    if (passed === undefined) return copied;
    const { run_id, branch, commit } = this.requireRecord().identity;
    const { transcript } = this.results.get(passed);
    const last_passing = { source: "this_run", run_id, branch, commit, transcript } as const;
    return { previous_transcript: copied?.previous_transcript, last_passing };
  }

  #copiedReferences(scenario: number): References | undefined {
    return this.#shared.get(`references:${scenario}`);
  }

  addReferences(scenario: number, more: References): void {
    this.#shared.put(`references:${scenario}`, { ...this.#copiedReferences(scenario), ...more });
  }

  /** The finished trials and the queued ones. */
  get totalTrials(): number {
    return this.spending.trials + this.queue.size;
  }
}
