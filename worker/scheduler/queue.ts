import type { Database } from "../storage/database.ts";
import { type Side, STORED_SIDES, sideFromStored } from "../storage/stored-names.ts";

export const QUEUE_TABLES = [
  `CREATE TABLE queue (
     id INTEGER PRIMARY KEY AUTOINCREMENT, scenario INTEGER NOT NULL, side TEXT NOT NULL, ordinal INTEGER NOT NULL,
     urgent INTEGER NOT NULL, runner INTEGER)`,
  "CREATE INDEX queue_by_runner ON queue (runner, urgent DESC)",
  "CREATE TABLE runners (id INTEGER PRIMARY KEY, silences INTEGER NOT NULL)",
];

export interface QueuedTrial {
  id: number;
  scenario: number;
  side: Side;
  /** Its number among the trials of its scenario and side. Its seed is derived from it. */
  ordinal: number;
}

/** Trials of one scenario and side, to be added to the queue. */
interface Batch extends Pick<QueuedTrial, "scenario" | "side"> {
  trials: number;
  firstOrdinal?: number;
  /** Puts them ahead of the other waiting trials. */
  urgent?: boolean;
}

/** How many trials a Runner holds, or is to get. */
export interface RunnerLoad {
  runner: number;
  trials: number;
}

const COLUMNS = "id, scenario, side, ordinal";
const NEXT_WAITING = "WHERE runner IS NULL ORDER BY urgent DESC, id";

/** Stores the trials that have no result yet. Each is either waiting, or leased to a Runner. */
export class TrialQueue {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add({ scenario, side, trials, firstOrdinal = 0, urgent = false }: Batch): void {
    const insert = "INSERT INTO queue VALUES (NULL, ?, ?, ?, ?, NULL)";
    for (let added = 0; added < trials; added++)
      this.#db.run(insert, scenario, STORED_SIDES[side], firstOrdinal + added, Number(urgent));
  }

  get size(): number {
    return this.#db.first<{ trials: number }>("SELECT count(*) AS trials FROM queue")?.trials ?? 0;
  }

  get isEmpty(): boolean {
    return this.#db.first("SELECT 1 FROM queue LIMIT 1") === undefined;
  }

  hasTrialsOf(scenario: number): boolean {
    return this.#db.first("SELECT 1 FROM queue WHERE scenario = ? LIMIT 1", scenario) !== undefined;
  }

  /** Counts the waiting trials, but no more than `max`, so that a long queue is not read whole. */
  countWaiting(max: number): number {
    return this.#db.all("SELECT 1 FROM queue WHERE runner IS NULL LIMIT ?", Math.max(0, max)).length;
  }

  /** The scenario of each of the first `max` trials: the leased ones, and then those that will be leased next. */
  scenariosInLine(max: number): number[] {
    const first = (query: string, count: number) =>
      this.#db
        .all<{ scenario: number }>(`SELECT scenario FROM queue ${query} LIMIT ?`, count)
        .map((row) => row.scenario);
    const leased = first("WHERE runner >= 0", max);
    return [...leased, ...first(NEXT_WAITING, max - leased.length)];
  }

  /** The Runners that hold leases, in order. */
  loads(): RunnerLoad[] {
    return this.#db.all("SELECT runner, count(*) AS trials FROM queue WHERE runner >= 0 GROUP BY runner");
  }

  /** Leases the next waiting trials to a Runner. */
  lease({ runner, trials }: RunnerLoad): void {
    const next = `SELECT id FROM queue ${NEXT_WAITING} LIMIT ?`;
    this.#db.run(`UPDATE queue SET runner = ? WHERE id IN (${next})`, runner, trials);
  }

  leasedTo(runner: number): QueuedTrial[] {
    return this.#trials(`SELECT ${COLUMNS} FROM queue WHERE runner = ? ORDER BY id`, runner);
  }

  /** Puts a Runner's trials back among the waiting ones. */
  release(runner: number): void {
    this.#db.run("UPDATE queue SET runner = NULL WHERE runner = ?", runner);
  }

  /** Takes a trial off the queue. Returns nothing if it is already off, so that no result counts twice. */
  remove(id: number): QueuedTrial | undefined {
    return this.#trials(`DELETE FROM queue WHERE id = ? RETURNING ${COLUMNS}`, id)[0];
  }

  /** Queues every leased trial again under a new id, so that a late result from its Runner is ignored. */
  restartLeased(): void {
    this.#db.run("INSERT INTO queue SELECT NULL, scenario, side, ordinal, 1, NULL FROM queue WHERE runner >= 0");
    this.#db.run("DELETE FROM queue WHERE runner >= 0");
  }

  dropWaiting(): void {
    this.#db.run("DELETE FROM queue WHERE runner IS NULL");
  }

  #trials(query: string, binding: number): QueuedTrial[] {
    const rows = this.#db.all<Omit<QueuedTrial, "side"> & { side: string }>(query, binding);
    return rows.map((row) => ({ ...row, side: sideFromStored(row.side) }));
  }
}
