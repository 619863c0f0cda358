import type { Database } from "../storage/database.ts";
import { type QueuedSide, STORED_SIDES, sideFromStored } from "../storage/stored-names.ts";

export const QUEUE_TABLES = [
  `CREATE TABLE queue (
     id INTEGER PRIMARY KEY AUTOINCREMENT, scenario INTEGER NOT NULL, side TEXT NOT NULL, ordinal INTEGER NOT NULL,
     urgent INTEGER NOT NULL, runner INTEGER)`,
  "CREATE INDEX queue_by_runner ON queue (runner, urgent DESC)",
  "CREATE TABLE runners (id INTEGER PRIMARY KEY, silences INTEGER NOT NULL)",
];

/** Lets the next trials of each agent be read without passing over those of an agent that is at its limit. */
export const LIMITED_AGENT_COLUMN = [
  "ALTER TABLE queue ADD COLUMN limited_agent INTEGER",
  "DROP INDEX queue_by_runner",
  "CREATE INDEX queue_by_runner ON queue (runner, limited_agent, urgent DESC)",
];

export interface QueuedTrial {
  id: number;
  scenario: number;
  side: QueuedSide;
  /** Its number among the trials of its scenario and side. Its seed is derived from it. */
  ordinal: number;
}

/** Trials of one scenario and side, to be added to the queue. */
interface Batch extends Pick<QueuedTrial, "scenario" | "side"> {
  trials: number;
  firstOrdinal?: number;
  /** Puts them ahead of the other waiting trials. */
  urgent?: boolean;
  /** If their agent has a limit, its position in the run's `agentLimits`. */
  limitedAgent?: number;
}

interface WaitingTrial extends Pick<QueuedTrial, "id" | "scenario"> {
  urgent: number;
}

/** How many trials a Runner holds, or is to get. */
export interface RunnerLoad {
  runner: number;
  trials: number;
}

const COLUMNS = "id, scenario, side, ordinal";

/** Stores the trials that have no result yet. Each is either waiting, or leased to a Runner. */
export class TrialQueue {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add({ scenario, side, trials, firstOrdinal = 0, urgent = false, limitedAgent }: Batch): void {
    const insert = "INSERT INTO queue VALUES (NULL, ?, ?, ?, ?, NULL, ?)";
    for (let added = 0; added < trials; added++)
      this.#db.run(insert, scenario, STORED_SIDES[side], firstOrdinal + added, Number(urgent), limitedAgent ?? null);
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

  get hasWaiting(): boolean {
    return this.#db.first("SELECT 1 FROM queue WHERE runner IS NULL LIMIT 1") !== undefined;
  }

  /**
   * The first `max` waiting trials that can be leased without taking an agent over its limit. It reads only the front
   * of each agent's trials, so its cost does not grow with the queue.
   */
  next(max: number, agentLimits: number[]): WaitingTrial[] {
    if (max <= 0) return [];
    const leased = agentLimits.length > 0 ? this.#leasedByAgent() : undefined;
    const limited = agentLimits.flatMap((limit, agent) =>
      this.#firstWaiting(agent, Math.min(max, limit - (leased?.get(agent) ?? 0))),
    );
    return [...this.#firstWaiting(null, max), ...limited]
      .sort((a, b) => b.urgent - a.urgent || a.id - b.id)
      .slice(0, max);
  }

  /** The scenario of each of the first `max` trials: the leased ones, and then those that will be leased next. */
  scenariosInLine(max: number, agentLimits: number[]): number[] {
    const leased = this.#db.all<{ scenario: number }>("SELECT scenario FROM queue WHERE runner >= 0 LIMIT ?", max);
    return [...leased, ...this.next(max - leased.length, agentLimits)].map(({ scenario }) => scenario);
  }

  /** The Runners that hold leases, in order. */
  loads(): RunnerLoad[] {
    return this.#db.all("SELECT runner, count(*) AS trials FROM queue WHERE runner >= 0 GROUP BY runner");
  }

  lease(runner: number, trials: Pick<QueuedTrial, "id">[]): void {
    for (const { id } of trials) this.#db.run("UPDATE queue SET runner = ? WHERE id = ?", runner, id);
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
    const copies = "SELECT NULL, scenario, side, ordinal, 1, NULL, limited_agent FROM queue WHERE runner >= 0";
    this.#db.run(`INSERT INTO queue ${copies}`);
    this.#db.run("DELETE FROM queue WHERE runner >= 0");
  }

  dropWaiting(): void {
    this.#db.run("DELETE FROM queue WHERE runner IS NULL");
  }

  #firstWaiting(agent: number | null, count: number): WaitingTrial[] {
    const waiting = "SELECT id, scenario, urgent FROM queue WHERE runner IS NULL AND limited_agent IS ?";
    return count > 0 ? this.#db.all(`${waiting} ORDER BY urgent DESC, id LIMIT ?`, agent, count) : [];
  }

  #leasedByAgent(): Map<number | null, number> {
    const rows = this.#db.all<{ agent: number | null; trials: number }>(
      "SELECT limited_agent AS agent, count(*) AS trials FROM queue WHERE runner >= 0 GROUP BY limited_agent",
    );
    return new Map(rows.map(({ agent, trials }) => [agent, trials]));
  }

  #trials(query: string, binding: number): QueuedTrial[] {
    const rows = this.#db.all<Omit<QueuedTrial, "side"> & { side: string }>(query, binding);
    return rows.map((row) => ({ ...row, side: sideFromStored(row.side) }));
  }
}
