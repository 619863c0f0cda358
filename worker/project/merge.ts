// Merges two copies of a project's history, as CI jobs that ran side by side leave them. Merging again changes nothing.
import type { ObjectStorage, SqlValue } from "../host.ts";
import { Database } from "../storage/database.ts";
import { Baselines } from "./baselines.ts";
import { MIGRATIONS } from "./object.ts";
import { Outlines } from "./outlines.ts";

type Row = Record<string, SqlValue>;

/** Tables whose rows stand alone, with what becomes of a row that both copies have. */
const SIMPLE_TABLES = {
  verified: "NOTHING",
  answers: "UPDATE SET updated_at = excluded.updated_at, body = excluded.body WHERE excluded.updated_at > updated_at",
  records: `UPDATE SET recorded_at = excluded.recorded_at, settings = excluded.settings, body = excluded.body,
            texts = excluded.texts WHERE excluded.recorded_at > recorded_at`,
  record_texts: "NOTHING",
  seen_tools: "UPDATE SET updated_at = max(updated_at, excluded.updated_at)",
  retention: "UPDATE SET days = max(days, excluded.days)",
};

/** Adds what `source` knows to `target`. */
export function mergeProject(target: ObjectStorage, source: ObjectStorage): void {
  const [ours, theirs] = [new Database(target, MIGRATIONS), new Database(source, MIGRATIONS)];
  ours.transaction(() => {
    // The runs go first, since the order of commits may depend on them.
    mergeRuns(ours, theirs);
    for (const [table, onConflict] of Object.entries(SIMPLE_TABLES))
      for (const row of theirs.all<Row>(`SELECT * FROM ${table}`)) insert(ours, table, row, onConflict);
    new Baselines(ours).merge(theirs);
    new Outlines(ours).merge(theirs);
  });
}

/** The latest run of a suite decides `verify`, so the runs of both copies are put in the order in which they began. */
function mergeRuns(ours: Database, theirs: Database): void {
  const runsOf = (db: Database) => db.all<Row>("SELECT * FROM runs ORDER BY position");
  const own = runsOf(ours);
  const known = new Set(own.map(({ id }) => id));
  const added = runsOf(theirs).filter(({ id }) => !known.has(id));
  if (added.length === 0) return;
  const all = [...own, ...added].sort((a, b) => Number(a.created_at) - Number(b.created_at));
  ours.run("DELETE FROM runs");
  for (const [index, run] of all.entries()) insert(ours, "runs", { ...run, position: index + 1 }, "NOTHING");
}

function insert(db: Database, table: string, row: Row, onConflict: string): void {
  const columns = Object.keys(row);
  const values = columns.map(() => "?");
  db.run(`INSERT INTO ${table} (${columns}) VALUES (${values}) ON CONFLICT DO ${onConflict}`, ...Object.values(row));
}
