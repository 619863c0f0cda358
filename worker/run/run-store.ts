import type { Progress, RunSummary, Stop } from "../../core/result/run.ts";
import type { TrialResult } from "../../core/result/trial.ts";
import { addUsage, type Usage } from "../../core/result/usage.ts";
import type { StartRequest } from "../../core/run/request.ts";
import type { RunnerLoad } from "../../core/run/schedule.ts";
import { headOf, type ScenarioHead, type Tally } from "../../core/run/verdict.ts";
import type { Scenario } from "../../core/suite/plan.ts";
import type { ObjectStorage } from "../host.ts";
import { Database } from "../storage/database.ts";

const MIGRATIONS = [
  [
    "CREATE TABLE scenarios (id INTEGER PRIMARY KEY, name TEXT NOT NULL, head TEXT NOT NULL)",
    // The trials still to be played, each queued (no runner) or leased.
    "CREATE TABLE queue (id INTEGER PRIMARY KEY AUTOINCREMENT, scenario INTEGER NOT NULL, ordinal INTEGER NOT NULL, runner INTEGER)",
    "CREATE INDEX queue_by_runner ON queue (runner)",
    `CREATE TABLE results (
       position INTEGER PRIMARY KEY, trial INTEGER NOT NULL, scenario INTEGER NOT NULL, status TEXT NOT NULL,
       seconds REAL NOT NULL, size INTEGER NOT NULL, usage TEXT NOT NULL)`,
    "CREATE UNIQUE INDEX results_by_scenario ON results (scenario, trial)",
    "CREATE TABLE runners (id INTEGER PRIMARY KEY, silences INTEGER NOT NULL)",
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
  | "seed"
  | "rerun_flags"
>;

export interface RunRecord {
  identity: Identity;
  request: Omit<StartRequest, "files" | "secrets" | "relay_client">;
  /** Of the request, to tell a start that is sent again from another under the same key. */
  digest: string;
  mark: string;
  createdAt: number;
  stopped: Stop | null;
  /** Set once the run is over and its Project knows. */
  summary?: RunSummary;
}

export interface ScenarioRow {
  id: number;
  head: ScenarioHead;
  tally: Tally;
}

const TALLY = `count(CASE status WHEN 'passed' THEN 1 END) AS passed, count(CASE status WHEN 'failed' THEN 1 END) AS failed,
               count(CASE status WHEN 'errored' THEN 1 END) AS errored`;
const SCENARIOS_AT_ONCE = 200;

/** A run's rows. Every total is derived from them, never counted on the side. */
export class RunStore {
  readonly db: Database;

  constructor(storage: ObjectStorage) {
    this.db = new Database(storage, MIGRATIONS);
  }

  get record(): RunRecord | undefined {
    return this.db.exists ? this.db.get<RunRecord>("record") : undefined;
  }

  save(record: RunRecord): void {
    this.db.put("record", record);
  }

  addScenario(id: number, scenario: Scenario): void {
    this.db.run("INSERT INTO scenarios VALUES (?, ?, ?)", id, scenario.name, JSON.stringify(headOf(scenario)));
    this.db.put(`scenario:${id}`, scenario);
    if (scenario.skip === undefined) this.enqueue(id, scenario.trials);
  }

  scenario(id: number): Scenario {
    return this.db.get(`scenario:${id}`) as Scenario;
  }

  *scenarios(from = 0): Generator<ScenarioRow> {
    for (let next = from; ; next += SCENARIOS_AT_ONCE) {
      const rows = this.db.all<Tally & { id: number; head: string }>(
        `SELECT id, head, ${TALLY} FROM scenarios LEFT JOIN results ON scenario = id WHERE id >= ? AND id < ? GROUP BY id ORDER BY id`,
        ...[next, next + SCENARIOS_AT_ONCE],
      );
      for (const { id, head, ...tally } of rows) yield { id, head: JSON.parse(head), tally };
      if (rows.length < SCENARIOS_AT_ONCE) return;
    }
  }

  tally(scenario: number): Tally {
    return this.db.first<Tally>(`SELECT ${TALLY} FROM results WHERE scenario = ?`, scenario) as Tally;
  }

  enqueue(scenario: number, trials: number, firstOrdinal = 0): void {
    for (let added = 0; added < trials; added++)
      this.db.run("INSERT INTO queue (scenario, ordinal) VALUES (?, ?)", scenario, firstOrdinal + added);
  }

  get hasWork(): boolean {
    return this.db.first("SELECT 1 FROM queue LIMIT 1") !== undefined;
  }

  queuedUpTo(most: number): number {
    return this.db.all("SELECT 1 FROM queue WHERE runner IS NULL LIMIT ?", Math.max(0, most)).length;
  }

  loads(): RunnerLoad[] {
    return this.db.all("SELECT runner, count(*) AS trials FROM queue WHERE runner >= 0 GROUP BY runner");
  }

  lease({ runner, trials }: RunnerLoad): void {
    this.db.run(
      "UPDATE queue SET runner = ? WHERE id IN (SELECT id FROM queue WHERE runner IS NULL ORDER BY id LIMIT ?)",
      runner,
      trials,
    );
  }

  leasesOf(runner: number): { id: number; scenario: number; ordinal: number }[] {
    return this.db.all("SELECT id, scenario, ordinal FROM queue WHERE runner = ? ORDER BY id", runner);
  }

  /** Takes a trial off the queue and returns its scenario, unless it is off already: nothing counts twice. */
  dequeue(trial: number): number | undefined {
    return this.db.first<{ scenario: number }>("DELETE FROM queue WHERE id = ? RETURNING scenario", trial)?.scenario;
  }

  /** Queues every leased trial again under a new id, so that whatever its Runner still makes of it is ignored. */
  restartLeased(): void {
    this.db.run("INSERT INTO queue (scenario, ordinal) SELECT scenario, ordinal FROM queue WHERE runner >= 0");
    this.db.run("DELETE FROM queue WHERE runner >= 0");
  }

  dropQueued(): void {
    this.db.run("DELETE FROM queue WHERE runner IS NULL");
  }

  addResult(trial: number, scenario: number, result: TrialResult): void {
    const size = this.db.put(`result:${trial}`, result);
    this.db.run(
      "INSERT INTO results (trial, scenario, status, seconds, size, usage) VALUES (?, ?, ?, ?, ?, ?)",
      ...[trial, scenario, result.status, result.duration_seconds, size, JSON.stringify(result.usage)],
    );
  }

  resultsOf(scenario: number, afterTrial = 0): { trial: number; size: number }[] {
    return this.db.all(
      "SELECT trial, size FROM results WHERE scenario = ? AND trial > ? ORDER BY trial",
      scenario,
      afterTrial,
    );
  }

  result(trial: number): TrialResult {
    return this.db.get(`result:${trial}`) as TrialResult;
  }

  finishedAfter(position: number, most: number): Progress["finished"] {
    return this.db.all(
      `SELECT name AS scenario, status, seconds AS duration_seconds FROM results JOIN scenarios ON id = scenario
       WHERE position > ? ORDER BY position LIMIT ?`,
      ...[position, most],
    );
  }

  get totalTrials(): number {
    const query = "SELECT (SELECT count(*) FROM queue) + (SELECT coalesce(max(position), 0) FROM results) AS total";
    return this.db.first<{ total: number }>(query)?.total ?? 0;
  }

  usage(): Usage {
    const rows = this.db.all<{ usage: string }>("SELECT usage FROM results WHERE usage != '{}'");
    return rows.reduce((total, row) => addUsage(total, JSON.parse(row.usage)), {});
  }
}
