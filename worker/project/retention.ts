import { DEFAULT_KEEP_DAYS } from "../../core/config/schema/config.ts";
import type { Retention } from "../../core/run/retention.ts";
import type { RunSummary } from "../../core/types/run.ts";
import type { Database } from "../storage/database.ts";

export const RETENTION_TABLES = ["CREATE TABLE retention (config TEXT PRIMARY KEY, days INTEGER NOT NULL)"];

const DAY_MS = 86_400_000;
const ALWAYS_KEPT_RUNS = 10;
/** Each is a call to another object, and a run's end must not wait for many. */
const PRUNED_AT_ONCE = 10;
/** However short the retention, a run that may still be playing is left alone for this long. */
const ABANDONED_AFTER_DAYS = 1;
/** Baselines are small, and cost many trials to build again. */
const LEAST_BASELINE_DAYS = 30;

/** What has outlived its config's `history.keep_days`. */
export class Expiry {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** A run that may not set the retention can still ask to be kept for longer itself. */
  note({ run_id, config }: RunSummary, { days, setsRetention }: Retention): void {
    if (setsRetention) this.#db.run("REPLACE INTO retention VALUES (?, ?)", config, days);
    else this.#db.run("UPDATE runs SET keep_days = ? WHERE id = ?", days, run_id);
  }

  runsDue(): string[] {
    const rows = this.#db.all<{ id: string }>(
      `SELECT id FROM runs AS old LEFT JOIN retention USING (config)
       WHERE created_at < ? - ${DAY_MS} * max(keep_days, coalesce(days, ${DEFAULT_KEEP_DAYS}), iif(over, 0, ${ABANDONED_AFTER_DAYS}))
         AND position < (SELECT position FROM runs WHERE config = old.config AND suite = old.suite AND over
                         ORDER BY position DESC LIMIT 1 OFFSET ${ALWAYS_KEPT_RUNS - 1})
       ORDER BY position LIMIT ${PRUNED_AT_ONCE}`,
      Date.now(),
    );
    return rows.map(({ id }) => id);
  }

  /** Baselines are shared by a project's configs, so they follow the longest retention of any. */
  staleBefore({ days }: Retention): number {
    const longest = this.#db.first<{ days: number | null }>("SELECT max(days) AS days FROM retention")?.days;
    return Date.now() - DAY_MS * Math.max(LEAST_BASELINE_DAYS, days, longest ?? DEFAULT_KEEP_DAYS);
  }
}
