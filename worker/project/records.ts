// The recorded conversations that pull requests replay: the latest one of each scenario, for each branch.
import { LIMITS } from "../../core/util/limits.ts";
import type { Database } from "../storage/database.ts";

/** A row without a `body` says that the scenario has stopped passing, so that a merge cannot bring its record back. */
export const RECORD_TABLES = [
  `CREATE TABLE records (branch TEXT NOT NULL, fingerprint TEXT NOT NULL, recorded_at INTEGER NOT NULL,
                         settings TEXT NOT NULL, body TEXT, PRIMARY KEY (branch, fingerprint))`,
  "CREATE INDEX records_by_age ON records (recorded_at)",
];

/** A provider may change a model without notice, so an old answer says too little about it. */
const oldestUsable = () => Date.now() - LIMITS.recordDays * 86_400_000;

export interface RecordUpdate {
  fingerprint: string;
  /** From `packRecord`, or null to remove the record. */
  body: string | null;
}

/** What a record was made with. It can be replayed only with the same. */
export type RecordSettings = string;

export class Records {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** For each scenario: the settings of its record, or null if it has none that is recent enough. */
  settingsOf(branch: string, fingerprints: string[]): (RecordSettings | null)[] {
    return fingerprints.map(
      (fingerprint) => this.#usable<{ settings: string }>("settings", branch, fingerprint)?.settings ?? null,
    );
  }

  read(branch: string, fingerprint: string, settings: RecordSettings): string | undefined {
    const row = this.#usable<{ settings: string; body: string }>("settings, body", branch, fingerprint);
    return row?.settings === settings ? row.body : undefined;
  }

  save(branch: string, { fingerprint, body }: RecordUpdate, settings: RecordSettings): void {
    this.#db.run("REPLACE INTO records VALUES (?, ?, ?, ?, ?)", branch, fingerprint, Date.now(), settings, body);
  }

  prune(): void {
    this.#db.run("DELETE FROM records WHERE recorded_at < ?", oldestUsable());
  }

  #usable<Row>(columns: string, branch: string, fingerprint: string): Row | undefined {
    return this.#db.first(
      `SELECT ${columns} FROM records WHERE branch = ? AND fingerprint = ? AND recorded_at >= ? AND body IS NOT NULL`,
      ...[branch, fingerprint, oldestUsable()],
    );
  }
}
