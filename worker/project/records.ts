// The recorded conversations that pull requests replay: the latest one of each scenario, for each branch.
import { PIECE_SEPARATOR } from "../../core/reuse/record.ts";
import { fromBase64, toBase64 } from "../../core/util/base64.ts";
import { shortDigest } from "../../core/util/digest.ts";
import { LIMITS } from "../../core/util/limits.ts";
import type { Database } from "../storage/database.ts";

/**
 * A row without a `body` says that the scenario has stopped passing, so that a merge cannot bring its record back.
 * Its `texts` lists the digests of its long values, each of which `record_texts` holds once.
 */
export const RECORD_TABLES = [
  `CREATE TABLE records (branch TEXT NOT NULL, fingerprint TEXT NOT NULL, recorded_at INTEGER NOT NULL,
                         settings TEXT NOT NULL, body BLOB, texts TEXT, PRIMARY KEY (branch, fingerprint))`,
  "CREATE TABLE record_texts (digest TEXT PRIMARY KEY, text BLOB NOT NULL)",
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
    type Row = { settings: string; body: ArrayBuffer; texts: string | null };
    const row = this.#usable<Row>("settings, body, texts", branch, fingerprint);
    if (row?.settings !== settings) return undefined;
    const query = "SELECT text FROM json_each(?) JOIN record_texts ON digest = value ORDER BY key";
    const texts = row.texts ? this.#db.all<{ text: ArrayBuffer }>(query, row.texts).map(({ text }) => text) : [];
    return [row.body, ...texts].map((bytes) => toBase64(new Uint8Array(bytes))).join(PIECE_SEPARATOR);
  }

  /** A record is sent as base64, and stored as bytes, which take a quarter less. */
  save(branch: string, { fingerprint, body }: RecordUpdate, settings: RecordSettings): void {
    const [rest = null, ...long] = body?.split(PIECE_SEPARATOR) ?? [];
    const digests = long.map((text) => {
      const digest = shortDigest(text);
      this.#db.run("INSERT OR IGNORE INTO record_texts VALUES (?, ?)", digest, fromBase64(text));
      return digest;
    });
    const row = [
      branch,
      fingerprint,
      Date.now(),
      settings,
      rest === null ? null : fromBase64(rest),
      long.length > 0 ? JSON.stringify(digests) : null,
    ];
    this.#db.run("REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?)", ...row);
  }

  prune(): void {
    this.#db.run("DELETE FROM records WHERE recorded_at < ?", oldestUsable());
    this.#db.run("DELETE FROM record_texts WHERE digest NOT IN (SELECT value FROM records, json_each(texts))");
  }

  #usable<Row>(columns: string, branch: string, fingerprint: string): Row | undefined {
    return this.#db.first(
      `SELECT ${columns} FROM records WHERE branch = ? AND fingerprint = ? AND recorded_at >= ? AND body IS NOT NULL`,
      ...[branch, fingerprint, oldestUsable()],
    );
  }
}
