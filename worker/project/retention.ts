import { DEFAULT_KEEP_DAYS, type GateSettings, type HistorySettings } from "../../core/config/schema/config.ts";
import type { StartRequest } from "../../core/run/request.ts";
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
const MIN_BASELINE_DAYS = 30;

/** How long a run asks to be kept. A run stores it. */
export interface Retention {
  days: number;
  /** Whether `days` holds for the config's other runs too. */
  setsRetention: boolean;
}

/** A run's retention. Only a config that has reached the default branch, or is outside git, may shorten the history. */
export function retentionOf(
  { branch, base, commit, dirty, default_branch, write_baseline, regrade_of }: Omit<StartRequest, "secrets">,
  { gate, history }: { gate: GateSettings; history: HistorySettings },
): Retention {
  const mainBranches = default_branch === undefined ? gate.base_branches : [default_branch];
  const isMain = branch === undefined ? commit === undefined : mainBranches.includes(branch);
  const representsBranch = write_baseline && base === undefined && !dirty && !regrade_of;
  return { days: history.keep_days, setsRetention: isMain && representsBranch };
}

/** Finds the runs and baselines that are older than their config's `history.keep_days`. */
export class RetentionRules {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Stores a run's retention. A run that may not set it for its config can still ask to be kept longer itself. */
  record({ run_id, config }: RunSummary, { days, setsRetention }: Retention): void {
    if (setsRetention) this.#db.run("REPLACE INTO retention VALUES (?, ?)", config, days);
    else this.#db.run("UPDATE runs SET keep_days = ? WHERE id = ?", days, run_id);
  }

  /** A few of the runs that have expired. */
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

  /** The time before which an unused baseline has expired. Configs share baselines, so the longest retention counts. */
  staleBefore({ days }: Retention): number {
    const longest = this.#db.first<{ days: number | null }>("SELECT max(days) AS days FROM retention")?.days;
    return Date.now() - DAY_MS * Math.max(MIN_BASELINE_DAYS, days, longest ?? DEFAULT_KEEP_DAYS);
  }
}
