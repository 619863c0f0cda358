import type { RunnerLoad } from "../scheduler/schedule.ts";
import type { Database } from "../storage/database.ts";

export const QUEUE_TABLES = [
  `CREATE TABLE queue (
     id INTEGER PRIMARY KEY AUTOINCREMENT, scenario INTEGER NOT NULL, side TEXT NOT NULL, ordinal INTEGER NOT NULL,
     urgent INTEGER NOT NULL, runner INTEGER)`,
  "CREATE INDEX queue_by_runner ON queue (runner, urgent DESC)",
  "CREATE TABLE runners (id INTEGER PRIMARY KEY, silences INTEGER NOT NULL)",
];

/** Whether a trial plays the agent under test or a live baseline. */
export type Side = "here" | "baseline";

export interface Slot {
  scenario: number;
  side: Side;
}

export interface Lease extends Slot {
  id: number;
  /** Its number among its scenario's trials, from which its seed follows. */
  ordinal: number;
}

/** The trials still to be played, each waiting (no runner) or leased. */
export class TrialQueue {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(
    { scenario, side, firstOrdinal, urgent }: Slot & { firstOrdinal: number; urgent: boolean },
    trials: number,
  ): void {
    for (let added = 0; added < trials; added++) {
      this.#db.run(
        "INSERT INTO queue VALUES (NULL, ?, ?, ?, ?, NULL)",
        scenario,
        side,
        firstOrdinal + added,
        Number(urgent),
      );
    }
  }

  get isEmpty(): boolean {
    return this.#db.first("SELECT 1 FROM queue LIMIT 1") === undefined;
  }

  holds(scenario: number): boolean {
    return this.#db.first("SELECT 1 FROM queue WHERE scenario = ? LIMIT 1", scenario) !== undefined;
  }

  waitingUpTo(most: number): number {
    return this.#db.all("SELECT 1 FROM queue WHERE runner IS NULL LIMIT ?", Math.max(0, most)).length;
  }

  loads(): RunnerLoad[] {
    return this.#db.all("SELECT runner, count(*) AS trials FROM queue WHERE runner >= 0 GROUP BY runner");
  }

  lease({ runner, trials }: RunnerLoad): void {
    this.#db.run(
      "UPDATE queue SET runner = ? WHERE id IN (SELECT id FROM queue WHERE runner IS NULL ORDER BY urgent DESC, id LIMIT ?)",
      runner,
      trials,
    );
  }

  leasesOf(runner: number): Lease[] {
    return this.#db.all("SELECT id, scenario, side, ordinal FROM queue WHERE runner = ? ORDER BY id", runner);
  }

  /** Takes a trial off the queue, unless it is off already: nothing counts twice. */
  remove(trial: number): Slot | undefined {
    return this.#db.first("DELETE FROM queue WHERE id = ? RETURNING scenario, side", trial);
  }

  /** Queues every leased trial again under a new id, so that whatever its Runner still makes of it is ignored. */
  restartLeased(): void {
    this.#db.run("INSERT INTO queue SELECT NULL, scenario, side, ordinal, 1, NULL FROM queue WHERE runner >= 0");
    this.#db.run("DELETE FROM queue WHERE runner >= 0");
  }

  dropWaiting(): void {
    this.#db.run("DELETE FROM queue WHERE runner IS NULL");
  }
}
