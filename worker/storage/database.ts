import { concatBytes } from "@noble/hashes/utils.js";
import { compress, decompress } from "../../core/util/compress.ts";
import type { ObjectStorage, SqlValue } from "../host.ts";
import { HttpError } from "../http-error.ts";

/** A UTF-16 unit takes at most three bytes, so that a part stays under Cloudflare's 2 MB a row. */
const PART_LENGTH = 600_000;
/** The lengths of the texts that `putCompressed` compresses. A longer one would take too much of an object's memory. */
const COMPRESSED = { from: 32_000, until: 4_000_000 };

const BASE_TABLES = [
  "CREATE TABLE IF NOT EXISTS schema_version (version INTEGER NOT NULL)",
  "CREATE TABLE IF NOT EXISTS documents (key TEXT NOT NULL, part INTEGER NOT NULL, text TEXT NOT NULL, PRIMARY KEY (key, part))",
];

/** The statements that take the schema from one version to the next. A released one is never edited. */
export type Migration = string[];

/**
 * Gives access to one object's SQLite database: its own tables, and JSON documents of any size. It migrates on first
 * use.
 */
export class Database {
  readonly #storage: ObjectStorage;
  readonly #migrations: Migration[];
  #ready = false;
  #inTransaction = false;

  constructor(storage: ObjectStorage, migrations: Migration[]) {
    this.#storage = storage;
    this.#migrations = migrations;
  }

  /** Whether anything is stored. Asking stores nothing, so that a request for an unknown id leaves no object behind. */
  get exists(): boolean {
    return this.#ready || this.#exec("SELECT 1 FROM sqlite_master WHERE name = 'schema_version'").length > 0;
  }

  all<Row>(query: string, ...bindings: SqlValue[]): Row[] {
    this.#migrate();
    return this.#exec<Row>(query, ...bindings);
  }

  first<Row>(query: string, ...bindings: SqlValue[]): Row | undefined {
    return this.all<Row>(query, ...bindings)[0];
  }

  run(query: string, ...bindings: SqlValue[]): void {
    this.all(query, ...bindings);
  }

  /** Inside another transaction, `work` is simply part of that one. */
  transaction<T>(work: () => T): T {
    this.#migrate();
    if (this.#inTransaction) return work();
    this.#inTransaction = true;
    try {
      return this.#storage.transactionSync(work);
    } finally {
      this.#inTransaction = false;
    }
  }

  /** Stores a JSON document, in several rows if it is long. Returns the length of its text. */
  put(key: string, value: unknown): number {
    const text = JSON.stringify(value);
    this.putText(key, text);
    return text.length;
  }

  get<T>(key: string): T | undefined {
    const text = this.getText(key);
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** As `put`, for a long document that is seldom written or read, such as one with an item for each scenario. */
  putCompressed(key: string, value: unknown): void {
    const text = JSON.stringify(value);
    const isWorthIt = text.length >= COMPRESSED.from && text.length <= COMPRESSED.until;
    this.#putParts(key, isWorthIt ? compress(text) : text);
  }

  putText(key: string, text: string): void {
    this.#putParts(key, text);
  }

  getText(key: string): string | undefined {
    const query = "SELECT text FROM documents WHERE key = ? ORDER BY part";
    const parts = this.all<{ text: string | ArrayBuffer }>(query, key).map(({ text }) =>
      typeof text === "string" ? text : new Uint8Array(text),
    );
    const last = parts.findIndex((part) => part.length < PART_LENGTH);
    if (last < 0) return undefined;
    const whole = parts.slice(0, last + 1);
    if (typeof whole[0] === "string") return whole.join("");
    return decompress(concatBytes(...(whole as Uint8Array[])));
  }

  has(key: string): boolean {
    return this.first("SELECT 1 FROM documents WHERE key = ? AND part = 0", key) !== undefined;
  }

  remove(key: string): void {
    this.run("DELETE FROM documents WHERE key = ?", key);
  }

  removeStartingWith(prefix: string): void {
    // A range uses the index, so no other document is read.
    this.run("DELETE FROM documents WHERE key >= ? AND key < ?", prefix, `${prefix}\uffff`);
  }

  /** Deletes everything that the object has stored, and its alarm. */
  async destroy(): Promise<void> {
    this.#ready = false;
    await Promise.all([this.#storage.deleteAlarm(), this.#storage.deleteAll()]);
  }

  #putParts(key: string, content: string | Uint8Array): void {
    this.transaction(() => {
      // A short part ends a document, so that nearly every write is one statement. Parts after it are leftovers.
      for (let start = 0, part = 0; start <= content.length; part++) {
        // A cut between the halves of a surrogate pair would not survive as UTF-8.
        const splitsPair = typeof content === "string" && (content.codePointAt(start + PART_LENGTH - 1) ?? 0) > 0xffff;
        const end = start + PART_LENGTH + Number(splitsPair);
        this.run(
          "INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET text = excluded.text",
          key,
          part,
          content.slice(start, end),
        );
        start = end;
      }
    });
  }

  #exec<Row>(query: string, ...bindings: SqlValue[]): Row[] {
    return this.#storage.sql.exec(query, ...bindings).toArray() as Row[];
  }

  #version(): number {
    return this.exists ? (this.#exec<{ version: number }>("SELECT version FROM schema_version")[0]?.version ?? 0) : 0;
  }

  #migrate(): void {
    if (this.#ready) return;
    const latest = this.#migrations.length;
    if (this.#version() !== latest) {
      this.#storage.transactionSync(() => {
        // Read again under the lock: another process may have been first.
        const version = this.#version();
        if (version > latest) {
          throw new HttpError(
            409,
            `This data was stored by a newer Tableread (schema ${version}; this one reads up to ${latest}) and was left untouched. Upgrade Tableread.`,
          );
        }
        for (const statement of [
          ...BASE_TABLES,
          ...this.#migrations.slice(version).flat(),
          "DELETE FROM schema_version",
        ])
          this.#exec(statement);
        this.#exec("INSERT INTO schema_version VALUES (?)", latest);
      });
    }
    this.#ready = true;
  }
}
