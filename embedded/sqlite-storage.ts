import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import type { ObjectStorage, SqlValue } from "../worker/host.ts";
import { removeUnlessOpen } from "./remove-file.ts";
import { isBusy } from "./sqlite-errors.ts";

const BUSY_TIMEOUT_MS = 10_000;

/** Implements a Durable Object's storage as one SQLite file. Its alarm is a timer, which ends with the process. */
export class SqliteStorage implements ObjectStorage {
  readonly #file: string;
  readonly #onAlarm: () => Promise<void>;
  readonly #groupCommits: { onFailure(error: unknown): void } | undefined;
  readonly #statements = new Map<string, StatementSync>();
  #connection: DatabaseSync | undefined;
  #timer: NodeJS.Timeout | undefined;
  #runningAlarm: Promise<void> = Promise.resolve();
  #closed = false;

  /** With `groupCommits`, all that is written in one turn of the event loop is committed together at its end. */
  constructor(file: string, onAlarm: () => Promise<void>, groupCommits?: { onFailure(error: unknown): void }) {
    this.#groupCommits = groupCommits;
    this.#file = file;
    this.#onAlarm = onAlarm;
  }

  readonly sql = {
    exec: (query: string, ...bindings: SqlValue[]) => {
      const rows = this.#statement(query).all(...(bindings as SQLInputValue[]));
      return { toArray: () => rows };
    },
  };

  transactionSync<T>(work: () => T): T {
    if (this.#database.isTransaction) return work();
    // IMMEDIATE takes the write lock first, so that two processes queue and never deadlock.
    this.#statement("BEGIN IMMEDIATE").run();
    try {
      const result = work();
      if (this.#groupCommits) setImmediate(() => this.#commitGroup());
      else this.#statement("COMMIT").run();
      return result;
    } catch (error) {
      if (this.#database.isTransaction) this.#statement("ROLLBACK").run();
      throw error;
    }
  }

  async setAlarm(time: number): Promise<void> {
    clearTimeout(this.#timer);
    if (this.#closed) return;
    // As on Cloudflare, an alarm never starts while the last one runs.
    this.#timer = setTimeout(
      () => {
        this.#runningAlarm = this.#runningAlarm.then(this.#onAlarm);
      },
      Math.max(0, time - Date.now()),
    );
  }

  async deleteAlarm(): Promise<void> {
    clearTimeout(this.#timer);
  }

  async deleteAll(): Promise<void> {
    if (this.#removeFile()) return;
    // An empty database reads as one that does not exist, and the last process to close it removes the file.
    const tables = this.sql.exec("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'");
    const drops = tables.toArray().map(({ name }) => `DROP TABLE "${name}";`);
    this.#database.exec(`BEGIN IMMEDIATE; ${drops.join("")} COMMIT; VACUUM`);
  }

  close(): void {
    clearTimeout(this.#timer);
    // Asking for an unknown run must not leave a file behind.
    if (this.#isEmpty) this.#removeFile();
    this.#disconnect();
    this.#closed = true;
  }

  /** Returns false if another process, such as `view`, keeps the file from being removed. */
  #removeFile(): boolean {
    this.#disconnect();
    return ["", "-wal", "-shm"].every((suffix) => removeUnlessOpen(this.#file + suffix));
  }

  #commitGroup(): void {
    try {
      if (this.#connection?.isTransaction) this.#statement("COMMIT").run();
    } catch (error) {
      this.#groupCommits?.onFailure(error);
    }
  }

  get #isEmpty(): boolean {
    try {
      return !!this.#connection && this.sql.exec("SELECT 1 FROM sqlite_master LIMIT 1").toArray().length === 0;
    } catch {
      // A damaged file is kept. The read that failed on it has already reported the error.
      return false;
    }
  }

  #disconnect(): void {
    this.#commitGroup();
    this.#statements.clear();
    this.#connection?.close();
    this.#connection = undefined;
  }

  #statement(query: string): StatementSync {
    const statement = this.#statements.get(query) ?? this.#database.prepare(query);
    this.#statements.set(query, statement);
    return statement;
  }

  get #database(): DatabaseSync {
    if (this.#connection) return this.#connection;
    if (this.#closed) throw new Error("the embedded host is closed");
    mkdirSync(dirname(this.#file), { recursive: true });
    const connection = new DatabaseSync(this.#file, { timeout: BUSY_TIMEOUT_MS });
    // In WAL mode a commit survives a killed process without waiting for the disk. The switch itself needs no sync.
    execWhenFree(connection, "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    this.#connection = connection;
    return connection;
  }
}

/** When two processes switch a new file to WAL at once, SQLite refuses one without waiting. */
function execWhenFree(connection: DatabaseSync, statements: string): void {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ; ) {
    try {
      connection.exec(statements);
      return;
    } catch (error) {
      if (isBusy(error) && Date.now() < deadline) continue;
      connection.close();
      throw error;
    }
  }
}
