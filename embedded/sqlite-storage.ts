import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import type { ObjectStorage, SqlValue } from "../worker/host.ts";
import {
  type Contents,
  copyInMemory,
  dropTables,
  inTransaction,
  isPacked,
  pack,
  readPacked,
  unpack,
} from "./packed-database.ts";
import { removeUnlessOpen } from "./remove-file.ts";
import { isBusy } from "./sqlite-errors.ts";

const BUSY_TIMEOUT_MS = 10_000;

/**
 * Implements a Durable Object's storage as one SQLite file. Its alarm is a timer, which ends with the process.
 * A packed file is read through a copy in memory, so call `unpack` before any write that is to last.
 */
export class SqliteStorage implements ObjectStorage {
  readonly #file: string;
  readonly #onAlarm: () => Promise<void>;
  readonly #groupCommits: { onFailure(error: unknown): void } | undefined;
  readonly #statements = new Map<string, StatementSync>();
  #connection: DatabaseSync | undefined;
  #timer: NodeJS.Timeout | undefined;
  #runningAlarm: Promise<void> = Promise.resolve();
  #closed = false;
  #isCopy = false;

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
    this.unpack();
    inTransaction(this.#database, "IMMEDIATE", () => dropTables(this.#database));
    this.#database.exec("VACUUM");
  }

  /** Whether it is reading a packed file's copy. */
  get isCopy(): boolean {
    return this.#isCopy;
  }

  /** Opens the file itself, unpacked. Nobody can pack it while it is open. Not for a storage that `isCopy`. */
  unpack(): void {
    this.#connection ??= this.#open(useWal);
    unpack(this.#connection);
  }

  /** Gives the room that deleted rows have left back to the disk, if there is much. */
  dropFreePages(): void {
    const query = "SELECT freelist_count * 10 > page_count AS isWorthIt FROM pragma_freelist_count, pragma_page_count";
    try {
      if (this.#connection?.prepare(query).get()?.isWorthIt) this.#connection.exec("VACUUM");
    } catch {
      // It needs room for a copy. Without that, the file is only larger than it has to be.
    }
  }

  /** For a storage that is not open yet, and is closed next. Throws if another connection has the file open. */
  packIf(isDone: () => boolean): boolean {
    this.#connection = this.#open((file) => file.exec("PRAGMA busy_timeout = 0; PRAGMA synchronous = NORMAL"));
    if (isPacked(this.#connection)) {
      // A kill or a full disk may have stopped its packing before the file shrank.
      this.dropFreePages();
      return false;
    }
    // This lock is kept until the file is closed.
    this.#connection.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT");
    if (!isDone()) return false;
    pack(this.#connection);
    return true;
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
    return ["", "-wal", "-shm", "-journal"].every((suffix) => removeUnlessOpen(this.#file + suffix));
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
    this.#isCopy = false;
  }

  #statement(query: string): StatementSync {
    const statement = this.#statements.get(query) ?? this.#database.prepare(query);
    this.#statements.set(query, statement);
    return statement;
  }

  get #database(): DatabaseSync {
    if (this.#connection) return this.#connection;
    let packed: Contents | undefined;
    const file = this.#open((opened) => {
      // Reading a packed file changes nothing in it.
      if (!isPacked(opened)) useWal(opened);
      packed = readPacked(opened);
    });
    if (packed) file.close();
    this.#connection = packed ? copyInMemory(packed) : file;
    this.#isCopy = packed !== undefined;
    return this.#connection;
  }

  #open(prepare: (file: DatabaseSync) => void): DatabaseSync {
    if (this.#closed) throw new Error("the embedded host is closed");
    mkdirSync(dirname(this.#file), { recursive: true });
    const file = new DatabaseSync(this.#file, { timeout: BUSY_TIMEOUT_MS });
    try {
      prepare(file);
      return file;
    } catch (error) {
      file.close();
      throw error;
    }
  }
}

/** In WAL mode a commit survives a killed process without waiting for the disk. The switch itself needs no sync. */
function useWal(file: DatabaseSync): void {
  // When two processes switch a new file to WAL at once, SQLite refuses one without waiting.
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ; ) {
    try {
      file.exec("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
      return;
    } catch (error) {
      if (!isBusy(error) || Date.now() >= deadline) throw error;
    }
  }
}
