import { HttpError } from "../http-error.ts";
import type { Database } from "../storage/database.ts";

export const ADMISSION_TABLES = ["CREATE TABLE admitted (id TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID"];

/** As long as a GitHub job can last. A run that never reports its end gives up its place after this. */
const LONGEST_STAY_MS = 6 * 3_600_000;

/** Gives a run one of a project's `most` places. Asking again for the same run takes no other. */
export function admit(db: Database, runId: string, most: number): void {
  db.run("DELETE FROM admitted WHERE at < ?", Date.now() - LONGEST_STAY_MS);
  const others = db.first<{ runs: number }>("SELECT count(*) AS runs FROM admitted WHERE id != ?", runId)?.runs ?? 0;
  if (others >= most)
    throw new HttpError(
      429,
      `This project is at its limit of ${most} active runs. Wait for one to end, or cancel one.`,
    );
  db.run("REPLACE INTO admitted VALUES (?, ?)", runId, Date.now());
}

export function release(db: Database, runId: string): void {
  db.run("DELETE FROM admitted WHERE id = ?", runId);
}
