import type { SuiteOutline } from "../../core/run/test-changes.ts";
import type { Database } from "../storage/database.ts";
import { PRUNED_AT_ONCE } from "./baselines.ts";
import { type BranchRun, newerCommitTest, stampOf, supersedes, type WriteStamp } from "./commit-order.ts";

export const OUTLINE_TABLES = [
  "CREATE TABLE outlines (key TEXT PRIMARY KEY, updated_at INTEGER NOT NULL, stamp TEXT NOT NULL) WITHOUT ROWID",
];

const documentOf = (key: string) => `outline:${key}`;

/** Stores what each branch's tests look like, for pull requests to be compared with. A key names a branch and a selection. */
export class Outlines {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** An outline that is read does not expire. */
  read(key: string): SuiteOutline | undefined {
    this.#db.run("UPDATE outlines SET updated_at = ? WHERE key = ?", Date.now(), key);
    return this.#db.get(documentOf(key));
  }

  save(key: string, outline: SuiteOutline, run: BranchRun): void {
    const stored = this.#stamp(key);
    if (newerCommitTest(this.#db, run)(stored)) return;
    this.#write(key, Date.now(), stampOf(run, stored), outline);
  }

  /** Takes from another copy of the project the outlines that it has from a later commit. */
  merge(other: Database): void {
    for (const row of other.all<{ key: string; updated_at: number; stamp: string }>("SELECT * FROM outlines")) {
      const [ours, theirs] = [this.#stamp(row.key), JSON.parse(row.stamp)];
      if (!ours || supersedes(this.#db, null, theirs, ours))
        this.#write(row.key, row.updated_at, theirs, other.get(documentOf(row.key)));
    }
  }

  /** Removes some of what was last used before this time. */
  prune(before: number): void {
    const stale = `SELECT key FROM outlines WHERE updated_at < ? LIMIT ${PRUNED_AT_ONCE}`;
    const removed = this.#db.all<{ key: string }>(`DELETE FROM outlines WHERE key IN (${stale}) RETURNING key`, before);
    for (const { key } of removed) this.#db.remove(documentOf(key));
  }

  #stamp(key: string): WriteStamp | undefined {
    const row = this.#db.first<{ stamp: string }>("SELECT stamp FROM outlines WHERE key = ?", key);
    return row && JSON.parse(row.stamp);
  }

  #write(key: string, updatedAt: number, stamp: WriteStamp, outline: unknown): void {
    this.#db.run("REPLACE INTO outlines VALUES (?, ?, ?)", key, updatedAt, JSON.stringify(stamp));
    this.#db.putCompressed(documentOf(key), outline);
  }
}
