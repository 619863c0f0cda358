// The tools that a config's agents have been seen to call, by which a misspelt name in a check is found.

import type { RunSummary } from "../../core/types/run.ts";
import type { Database } from "../storage/database.ts";
import { historyKeyOf, historyKeysOf } from "./baselines.ts";

export const SEEN_TOOL_TABLES = [
  `CREATE TABLE seen_tools (line TEXT NOT NULL, config TEXT NOT NULL, name TEXT NOT NULL, updated_at INTEGER NOT NULL,
                            PRIMARY KEY (line, config, name)) WITHOUT ROWID`,
];

/** An agent chooses the names, so their number needs a limit. */
export const MAX_SEEN_TOOLS = 1000;

type RunPlace = Pick<RunSummary, "config" | "branch" | "base">;

export function seenTools(db: Database, run: RunPlace): string[] {
  const query = `SELECT name FROM seen_tools WHERE line = ? AND config = ? ORDER BY updated_at DESC LIMIT ${MAX_SEEN_TOOLS}`;
  return historyKeysOf(run).flatMap((key) => db.all<{ name: string }>(query, key, run.config).map(({ name }) => name));
}

export function saveSeenTools(db: Database, run: RunPlace, names: string[]): void {
  for (const name of names)
    db.run("REPLACE INTO seen_tools VALUES (?, ?, ?, ?)", historyKeyOf(run), run.config, name, Date.now());
}

export function pruneSeenTools(db: Database, before: number): void {
  db.run("DELETE FROM seen_tools WHERE updated_at < ?", before);
}
