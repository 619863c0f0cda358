import type { GatePolicy } from "../../core/gate/extra-trials.ts";
import type { Tally } from "../../core/gate/gate.ts";
import type { Scenario } from "../../core/play/plan.ts";
import { answerDigests, type Measures, measuresOf } from "../../core/run/measures.ts";
import type { StartRequest } from "../../core/run/request.ts";
import type { Retention } from "../../core/run/retention.ts";
import type { ScenarioHead } from "../../core/run/verdict.ts";
import type { Progress, RunSummary, Stop } from "../../core/types/run.ts";
import { isServiceFault, type TrialResult } from "../../core/types/trial.ts";
import type { ObjectStorage } from "../host.ts";
import type { Memory } from "../project/baselines.ts";
import { Database } from "../storage/database.ts";
import type { References } from "./conclusion.ts";
import { RECORDING_TABLES, RecordingStore } from "./recording-store.ts";
import { SpendingMeter } from "./spending.ts";
import { QUEUE_TABLES, type Side, type Slot, TrialQueue } from "./trial-queue.ts";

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

export interface RunRecord {
  identity: Identity;
  request: Omit<StartRequest, "files" | "baseline_files" | "secrets" | "relay_client">;
  /** Of the request, to tell a start that is sent again from another under the same key. */
  digest: string;
  /** Of the workflow that started it. */
  scope?: string;
  mark: string;
  createdAt: number;
  /** How long it lay finished before it was retried. */
  closedMs?: number;
  market: GatePolicy;
  /** With a phone agent, the most trials in play at once. */
  mostCalls?: number;
  retention: Retention;
  notes: string[];
  stopped: Stop | null;
  /** Set once the run is over and its Project knows. */
  summary?: RunSummary;
}

export interface ScenarioRow {
  id: number;
  head: ScenarioHead;
  /** What the project knew of it as the run began. */
  memory: Memory;
  here: Tally;
  /** The trials of a live baseline. */
  live: Tally;
}

const SCENARIOS_AT_ONCE = 200;
const JUDGED = "scenario = ? AND side = ? AND status != 'errored'";

/** A run's rows. Every total is derived from them, never counted on the side. */
export class RunStore {
  readonly db: Database;
  readonly queue: TrialQueue;
  readonly audio: RecordingStore;
  readonly spending: SpendingMeter;

  constructor(storage: ObjectStorage) {
    this.db = new Database(storage, MIGRATIONS);
    this.spending = new SpendingMeter(this.db);
    this.queue = new TrialQueue(this.db);
    this.audio = new RecordingStore(this.db);
  }

  get record(): RunRecord | undefined {
    return this.db.exists ? this.db.get<RunRecord>("record") : undefined;
  }

  save(record: RunRecord): void {
    this.db.put("record", record);
  }

  /** Each is told once. */
  addNote(note: string): void {
    const record = this.record as RunRecord;
    if (!record.notes.includes(note)) this.save({ ...record, notes: [...record.notes, note] });
  }

  addScenario(id: number, scenario: Scenario, head: ScenarioHead, memory: Memory): void {
    this.db.run(
      "INSERT INTO scenarios VALUES (?, ?, ?, ?)",
      id,
      head.name,
      JSON.stringify(head),
      JSON.stringify(memory),
    );
    this.db.put(`scenario:${id}`, scenario);
    if (head.skip === undefined)
      this.queue.add({ scenario: id, side: "here", firstOrdinal: 0, urgent: false }, head.trials);
  }

  setHead(id: number, head: ScenarioHead): void {
    this.db.run("UPDATE scenarios SET head = ? WHERE id = ?", JSON.stringify(head), id);
  }

  scenario(id: number): Scenario {
    return this.db.get(`scenario:${id}`) as Scenario;
  }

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
    const none = () => ({ passed: 0, failed: 0, errored: 0 });
    const rows = this.db
      .all<{ id: number; head: string; memory: string }>(
        "SELECT id, head, memory FROM scenarios WHERE id >= ? AND id < ? ORDER BY id",
        from,
        until,
      )
      .map(({ id, head, memory }) => ({
        id,
        head: JSON.parse(head),
        memory: JSON.parse(memory),
        here: none(),
        live: none(),
      }));
    const counts = this.db.all<{ scenario: number; side: Side; status: keyof Tally; trials: number }>(
      "SELECT scenario, side, status, count(*) AS trials FROM results WHERE scenario >= ? AND scenario < ? GROUP BY 1, 2, 3",
      ...[from, until],
    );
    for (const { scenario, side, status, trials } of counts)
      (rows[scenario - from] as ScenarioRow)[side === "here" ? "here" : "live"][status] = trials;
    return rows;
  }

  addResult(trial: number, { scenario, side }: Slot, result: TrialResult): void {
    const size = this.db.put(`result:${trial}`, this.audio.finish(trial, result));
    const { tokens, cost_usd, latency_ms } = measuresOf(result);
    this.db.run(
      "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...[trial, scenario, side, result.status, result.duration_seconds, size, JSON.stringify(result.usage)],
      ...[tokens, cost_usd, latency_ms, JSON.stringify(answerDigests(result)), Number(isServiceFault(result.ended_by))],
    );
  }

  resultsOf(scenario: number, afterTrial = 0): { trial: number; size: number; status: TrialResult["status"] }[] {
    return this.db.all(
      "SELECT trial, size, status FROM results WHERE scenario = ? AND trial > ? AND side = 'here' ORDER BY trial",
      scenario,
      afterTrial,
    );
  }

  result(trial: number): TrialResult {
    return this.db.get(`result:${trial}`) as TrialResult;
  }

  judgedTrials(scenario: number, side: Side): { trial: number; status: TrialResult["status"] }[] {
    return this.db.all(`SELECT trial, status FROM results WHERE ${JUDGED} ORDER BY trial`, scenario, side);
  }

  firstAnswers(scenario: number): { trial: number; digests: Record<number, string> } | undefined {
    const row = this.db.first<{ trial: number; answers: string }>(
      `SELECT trial, answers FROM results WHERE ${JUDGED} ORDER BY trial LIMIT 1`,
      scenario,
      "here",
    );
    return row && { trial: row.trial, digests: JSON.parse(row.answers) };
  }

  measures(scenario: number, side: Side): Measures {
    const query = `SELECT avg(tokens) AS tokens, avg(cost_usd) AS cost_usd, avg(latency_ms) AS latency_ms FROM results WHERE ${JUDGED}`;
    return this.db.first<Measures>(query, scenario, side) as Measures;
  }

  /** Whether most scenarios mostly met a service that broke or hung. */
  get wasServiceDown(): boolean {
    const down = "SELECT avg(service_fault) > 0.5 AS down FROM results WHERE status != 'errored' GROUP BY scenario";
    return this.db.first<{ most: number | null }>(`SELECT avg(down) > 0.5 AS most FROM (${down})`)?.most === 1;
  }

  references(scenario: number): References | undefined {
    return this.db.get(`references:${scenario}`);
  }

  finishedAfter(position: number, most: number): Progress["finished"] {
    return this.db.all(
      `SELECT name AS scenario, side, status, seconds AS duration_seconds FROM results JOIN scenarios ON id = scenario
       WHERE position > ? ORDER BY position LIMIT ?`,
      ...[position, most],
    );
  }

  get totalTrials(): number {
    const query = "SELECT (SELECT count(*) FROM queue) + (SELECT coalesce(max(position), 0) FROM results) AS total";
    return this.db.first<{ total: number }>(query)?.total ?? 0;
  }
}
