import type { Tally } from "../../core/gate/evidence.ts";
import type { GatePolicy } from "../../core/gate/extra-trials.ts";
import type { FailedTrial, Window } from "../../core/gate/window.ts";
import type { Scenario } from "../../core/play/plan.ts";
import { answerDigests, type Measures, measuresOf } from "../../core/run/measures.ts";
import type { StartRequest } from "../../core/run/request.ts";
import type { ScenarioInfo } from "../../core/run/verdict.ts";
import type { Progress, RunSummary, ScenarioResult, Stop, WithheldReason } from "../../core/types/run.ts";
import { entriesOf } from "../../core/types/transcript.ts";
import { isServiceFault, partId, type TrialResult } from "../../core/types/trial.ts";
import type { ObjectStorage } from "../host.ts";
import { HttpError } from "../http-error.ts";
import type { ScenarioHistory } from "../project/baselines.ts";
import type { Retention } from "../project/retention.ts";
import { MAX_SEEN_TOOLS } from "../project/seen-tools.ts";
import { QUEUE_TABLES, type QueuedTrial, TrialQueue } from "../scheduler/index.ts";
import { Database } from "../storage/database.ts";
import type { Sealed } from "../storage/sealing.ts";
import {
  DOCUMENT_KEYS,
  fromStored,
  type Side,
  STORED_SIDES,
  sideFromStored,
  toStored,
} from "../storage/stored-names.ts";
import { RunDocuments } from "./documents.ts";
import { RECORDING_TABLES, RecordingStore } from "./recording-store.ts";
import { SpendingMeter } from "./spending.ts";

const MIGRATIONS = [
  [
    "CREATE TABLE scenarios (id INTEGER PRIMARY KEY, name TEXT NOT NULL, head TEXT NOT NULL, memory TEXT NOT NULL)",
    `CREATE TABLE results (
       position INTEGER PRIMARY KEY, trial INTEGER NOT NULL, scenario INTEGER NOT NULL, side TEXT NOT NULL,
       status TEXT NOT NULL, seconds REAL NOT NULL, size INTEGER NOT NULL, usage TEXT NOT NULL,
       tokens INTEGER, cost_usd REAL, latency_ms REAL, answers TEXT NOT NULL, service_fault INTEGER NOT NULL)`,
    "CREATE UNIQUE INDEX results_by_scenario ON results (scenario, trial)",
    ...QUEUE_TABLES,
    ...RECORDING_TABLES,
  ],
  ["ALTER TABLE results ADD COLUMN failure TEXT", "ALTER TABLE results ADD COLUMN tools TEXT"],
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
  /** With a phone agent, the most trials in play at once. */
  maxCalls?: number;
  retention: Retention;
  notes: string[];
  /** Which of the notes that are added only once the run already has. */
  noteKinds?: NoteKind[];
  stopped: Stop | null;
  /** Set once the run is over and its Project knows. */
  summary?: RunSummary;
}

type NoteKind = "mass_failure" | "baseline_error" | "partial_outage" | "unseen_spending";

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

/** Which checks kept a failed trial from passing, as it is stored. Null for any other trial. */
export function failureOf({ status, checks }: TrialResult): string | null {
  if (status !== "failed") return null;
  const failure: FailedTrial = { failed: [], ungraded: [] };
  for (const { id = "", status, failed_parts: parts = [] } of checks) {
    if (status === "failed")
      failure.failed.push(...(parts.length > 0 ? parts.map(({ part }) => partId(id, part)) : [id]));
    else if (status !== "passed") failure.ungraded.push(id);
  }
  return JSON.stringify(failure);
}

/** The conversations that a report compares a scenario's with. */
type References = Pick<ScenarioResult, "baseline_transcript" | "previous_transcript">;

const SCENARIOS_AT_ONCE = 200;
const MAX_TOOL_NAME_LENGTH = 200;
const JUDGED = "scenario = ? AND side = ? AND status != 'errored'";

/** Reads and writes a run's stored data. Every total is derived from the rows, so a restart cannot make it wrong. */
export class RunStore {
  readonly db: Database;
  readonly queue: TrialQueue;
  readonly audio: RecordingStore;
  readonly spending: SpendingMeter;
  readonly documents: RunDocuments;

  constructor(storage: ObjectStorage) {
    this.db = new Database(storage, MIGRATIONS);
    this.spending = new SpendingMeter(this.db);
    this.documents = new RunDocuments(this.db);
    this.queue = new TrialQueue(this.db);
    this.audio = new RecordingStore(this.db);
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
  }

  /** Stores a scenario, and queues its trials. */
  addScenario(id: number, scenario: Scenario, info: ScenarioInfo, history: ScenarioHistory): void {
    const storedInfo = JSON.stringify(toStored("ScenarioInfo", info));
    this.db.run("INSERT INTO scenarios VALUES (?, ?, ?, ?)", id, info.name, storedInfo, JSON.stringify(history));
    this.saveScenario(id, scenario);
    if (info.skip === undefined) this.queue.add({ scenario: id, side: "candidate", trials: info.trials });
  }

  setInfo(id: number, info: ScenarioInfo): void {
    this.db.run("UPDATE scenarios SET head = ? WHERE id = ?", JSON.stringify(toStored("ScenarioInfo", info)), id);
  }

  saveScenario(id: number, scenario: Scenario): void {
    this.db.put(`scenario:${id}`, scenario);
  }

  /** A scenario with its script and checks. Its secrets are concealed. */
  scenario(id: number): Scenario {
    return this.db.get(`scenario:${id}`) as Scenario;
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

  /** Stores a trial's result. Without `keepsTranscript`, it stores only what the counts and totals need. */
  addResult({ id, scenario, side }: QueuedTrial, result: TrialResult, keepsTranscript = true): void {
    const size = keepsTranscript ? this.db.put(`result:${id}`, this.audio.finish(id, result)) : 0;
    const { tokens, cost_usd, latency_ms } = measuresOf(result);
    const tools = new Set(entriesOf(result.transcript, "tool").map(({ name }) => name.slice(0, MAX_TOOL_NAME_LENGTH)));
    this.db.run(
      "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...[id, scenario, STORED_SIDES[side], result.status, result.duration_seconds, size, JSON.stringify(result.usage)],
      ...[tokens, cost_usd, latency_ms, JSON.stringify(answerDigests(result)), Number(isServiceFault(result.ended_by))],
      ...[failureOf(result), JSON.stringify([...tools].slice(0, MAX_SEEN_TOOLS))],
    );
  }

  /** Replaces a result with one that was graded differently. */
  replaceResult(trial: number, result: TrialResult): void {
    const size = this.db.put(`result:${trial}`, result);
    const query = "UPDATE results SET status = ?, failure = ?, size = ? WHERE trial = ?";
    this.db.run(query, result.status, failureOf(result), size, trial);
  }

  /** Whether a scenario has a trial with this status and `failureOf`. */
  hasOutcome(scenario: number, status: TrialResult["status"], failure: string | null): boolean {
    const query = "SELECT 1 FROM results WHERE scenario = ? AND status = ? AND failure IS ?";
    return this.db.first(query, scenario, status, failure) !== undefined;
  }

  result(trial: number): TrialResult {
    return this.db.get(`result:${trial}`) as TrialResult;
  }

  /** The candidate's trials of a scenario that have a transcript, with the length of each one's result. */
  resultsOf(scenario: number, afterTrial = 0): { trial: number; size: number; status: TrialResult["status"] }[] {
    return this.db.all(
      "SELECT trial, size, status FROM results WHERE scenario = ? AND trial > ? AND side = ? AND size > 0 ORDER BY trial",
      ...[scenario, afterTrial, STORED_SIDES.candidate],
    );
  }

  /** A scenario's trials without its top-ups, of which too few have a transcript to be a fair sample. */
  trialIds(scenario: number, side: Side, topUp: RunRecord["topUp"]): number[] {
    const { trialsBefore = 0, trialsAfter = 0 } = topUp ?? {};
    const query =
      "SELECT trial FROM results WHERE scenario = ? AND side = ? AND position NOT BETWEEN ? AND ? ORDER BY trial";
    const rows = this.db.all<{ trial: number }>(query, scenario, STORED_SIDES[side], trialsBefore + 1, trialsAfter);
    return rows.map(({ trial }) => trial);
  }

  judgedTrials(scenario: number, side: Side): { trial: number; status: TrialResult["status"] }[] {
    return this.db.all(
      `SELECT trial, status FROM results WHERE ${JUDGED} ORDER BY trial`,
      scenario,
      STORED_SIDES[side],
    );
  }

  /** The `answerDigests` of a scenario's first judged trial. */
  firstAnswers(scenario: number): { trial: number; digests: Record<number, string> } | undefined {
    const query = `SELECT trial, answers FROM results WHERE ${JUDGED} ORDER BY trial LIMIT 1`;
    const row = this.db.first<{ trial: number; answers: string }>(query, scenario, STORED_SIDES.candidate);
    return row && { trial: row.trial, digests: JSON.parse(row.answers) };
  }

  /** The means over a scenario's judged trials. */
  measures(scenario: number, side: Side): Measures {
    const query = `SELECT avg(tokens) AS tokens, avg(cost_usd) AS cost_usd, avg(latency_ms) AS latency_ms FROM results WHERE ${JUDGED}`;
    return this.db.first<Measures>(query, scenario, STORED_SIDES[side]) as Measures;
  }

  /** The candidate's mean latency over all of its judged trials. */
  get meanLatencyMs(): number | null {
    const query = "SELECT avg(latency_ms) AS mean FROM results WHERE side = ? AND status != 'errored'";
    return this.db.first<{ mean: number | null }>(query, STORED_SIDES.candidate)?.mean ?? null;
  }

  /** The scenarios in which most judged trials ended because the agent's service broke or hung. */
  get scenariosDown(): Set<number> {
    const rows = this.db.all<{ scenario: number }>(
      "SELECT scenario FROM results WHERE status != 'errored' GROUP BY scenario HAVING avg(service_fault) > 0.5",
    );
    return new Set(rows.map(({ scenario }) => scenario));
  }

  /** The names of the tools that the run's trials called. */
  get toolsCalled(): string[] {
    const query = `SELECT DISTINCT value AS name FROM results, json_each(tools) LIMIT ${MAX_SEEN_TOOLS}`;
    return this.db.all<{ name: string }>(query).map(({ name }) => name);
  }

  /** How many judged trials have no figure for the agent's own tokens or cost. */
  trialsWithout(measure: "tokens" | "cost_usd"): number {
    const query = `SELECT count(*) AS trials FROM results WHERE ${measure} IS NULL AND status != 'errored'`;
    return this.db.first<{ trials: number }>(query)?.trials ?? 0;
  }

  references(scenario: number): References | undefined {
    return this.db.get(`references:${scenario}`);
  }

  addReferences(scenario: number, more: References): void {
    this.db.put(`references:${scenario}`, { ...this.references(scenario), ...more });
  }

  /** Up to `limit` trials that finished after the first `position`, as progress events list them. */
  finishedAfter(position: number, limit: number): Progress["finished"] {
    return this.db.all(
      `SELECT name AS scenario, side, status, seconds AS duration_seconds FROM results JOIN scenarios ON id = scenario
       WHERE position > ? ORDER BY position LIMIT ?`,
      ...[position, limit],
    );
  }

  /** The finished trials and the queued ones. */
  get totalTrials(): number {
    return this.spending.trials + this.queue.size;
  }
}
