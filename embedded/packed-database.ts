// A packed database holds all its tables and rows as one compressed value, which takes about a tenth of the room.
// It is still an SQLite file and keeps its `schema_version`, so SQLite's locks and transactions protect it, and an
// earlier release copies it like any other and refuses it as newer data.
import { DatabaseSync } from "node:sqlite";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import * as z from "zod";
import { damagedDatabase } from "./sqlite-errors.ts";

/** The smallest that SQLite allows, since every table takes at least one page. */
const PAGE_BYTES = 512;
/** Higher levels take several times as long, and save a few percent. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } };

const cell = z.union([z.string(), z.number(), z.null(), z.object({ base64: z.string() })]);
const contents = z.object({
  /** The statements that create the tables and indexes. */
  schema: z.array(z.string()),
  rows: z.record(z.string(), z.array(z.array(cell))),
});
export type Contents = z.infer<typeof contents>;

export function isPacked(database: DatabaseSync): boolean {
  return database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'packed'").get() !== undefined;
}

/** Packs a database in place. No other connection may have it open. */
export function pack(database: DatabaseSync): void {
  const content = brotliCompressSync(JSON.stringify(contentsOf(database)), BROTLI);
  // The page size cannot change in WAL mode.
  database.exec("PRAGMA journal_mode = DELETE");
  inTransaction(database, "IMMEDIATE", () => {
    dropTables(database, ["schema_version"]);
    database.exec("CREATE TABLE packed (content BLOB NOT NULL)");
    database.prepare("INSERT INTO packed VALUES (?)").run(content);
  });
  database.exec(`PRAGMA page_size = ${PAGE_BYTES}; VACUUM`);
}

/** Gives a packed database its tables again. Any other is left as it is. */
export function unpack(database: DatabaseSync): void {
  if (!isPacked(database)) return;
  inTransaction(database, "IMMEDIATE", () => {
    const packed = packedContents(database);
    if (!packed) return;
    dropTables(database);
    restore(database, packed);
  });
}

/** What a packed database holds. Undefined for any other. */
export function readPacked(database: DatabaseSync): Contents | undefined {
  return inTransaction(database, "DEFERRED", () => packedContents(database));
}

export function copyInMemory(packed: Contents): DatabaseSync {
  const copy = new DatabaseSync(":memory:");
  inTransaction(copy, "IMMEDIATE", () => restore(copy, packed));
  return copy;
}

/** Fills an empty database. */
function restore(database: DatabaseSync, { schema, rows }: Contents): void {
  for (const statement of schema) database.prepare(statement).run();
  for (const [table, all] of Object.entries(rows)) {
    // SQLite fills `sqlite_sequence` by itself, but knows nothing of the ids of rows that were deleted.
    database.prepare(`DELETE FROM ${quoted(table)}`).run();
    if (!all[0]) continue;
    const insert = database.prepare(`INSERT INTO ${quoted(table)} VALUES (${all[0].map(() => "?")})`);
    for (const row of all)
      insert.run(...row.map((one) => (one && typeof one === "object" ? Buffer.from(one.base64, "base64") : one)));
  }
}

export function dropTables(database: DatabaseSync, kept: string[] = []): void {
  for (const table of tablesOf(database))
    if (!table.startsWith("sqlite_") && !kept.includes(table)) database.exec(`DROP TABLE ${quoted(table)}`);
}

function contentsOf(database: DatabaseSync): Contents {
  const schema = database.prepare("SELECT sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'").all();
  const rowsOf = (table: string) =>
    database
      .prepare(`SELECT * FROM ${quoted(table)}`)
      .all()
      .map((row) =>
        Object.values(row).map((one) =>
          one instanceof Uint8Array ? { base64: Buffer.from(one).toString("base64") } : one,
        ),
      );
  return {
    schema: schema.map(({ sql }) => String(sql)),
    rows: Object.fromEntries(tablesOf(database).map((table) => [table, rowsOf(table)])) as Contents["rows"],
  };
}

function packedContents(database: DatabaseSync): Contents | undefined {
  if (!isPacked(database)) return undefined;
  const content = database.prepare("SELECT content FROM packed").get()?.content as Uint8Array;
  try {
    return contents.parse(JSON.parse(brotliDecompressSync(content).toString()));
  } catch {
    throw damagedDatabase("a packed database cannot be read");
  }
}

/** SQLite's own tables come last. */
function tablesOf(database: DatabaseSync): string[] {
  const query = "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name GLOB 'sqlite_*'";
  return database
    .prepare(query)
    .all()
    .map(({ name }) => String(name));
}

const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;

export function inTransaction<T>(database: DatabaseSync, kind: "DEFERRED" | "IMMEDIATE", work: () => T): T {
  database.exec(`BEGIN ${kind}`);
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } finally {
    if (database.isTransaction) database.exec("ROLLBACK");
  }
}
