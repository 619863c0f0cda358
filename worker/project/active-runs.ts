import { HttpError } from "../http-error.ts";
import type { Database } from "../storage/database.ts";

export const ACTIVE_RUN_TABLES = ["CREATE TABLE admitted (id TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID"];

/** As long as a GitHub job can last. A run that never reports its end stops counting as active after this. */
const MAX_ACTIVE_MS = 6 * 3_600_000;

/** Counts a run as active, or throws a 429 if the project has `limit` others. Adding a run twice counts it once. */
export function addActiveRun(db: Database, runId: string, limit: number): void {
  db.run("DELETE FROM admitted WHERE at < ?", Date.now() - MAX_ACTIVE_MS);
  const others = db.first<{ runs: number }>("SELECT count(*) AS runs FROM admitted WHERE id != ?", runId)?.runs ?? 0;
  if (others >= limit)
    throw new HttpError(
      429,
      `This project is at its limit of ${limit} active runs. Wait for one to end, or cancel one.`,
    );
  db.run("REPLACE INTO admitted VALUES (?, ?)", runId, Date.now());
}

export function removeActiveRun(db: Database, runId: string): void {
  db.run("DELETE FROM admitted WHERE id = ?", runId);
}
