import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { removeUnlessOpen } from "./remove-file.ts";
import { isBusy } from "./sqlite-errors.ts";

/** Long enough to outlast another process's `isHeld`. */
const CLAIM_TIMEOUT_MS = 100;

/**
 * Tracks which process plays which run. Each lock is an SQLite lock on an empty file, so the operating system frees it
 * however its owner ends.
 */
export class RunLocks {
  readonly #directory: string;
  readonly #held = new Map<string, DatabaseSync>();

  constructor(directory: string) {
    this.#directory = directory;
  }

  get owned(): string[] {
    return [...this.#held.keys()];
  }

  /** Tries to take the lock, and returns whether this process holds it. */
  claim(runId: string): boolean {
    if (this.#held.has(runId)) return true;
    mkdirSync(this.#directory, { recursive: true });
    const lock = new DatabaseSync(this.#lockFile(runId), { timeout: CLAIM_TIMEOUT_MS });
    try {
      lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    } catch (error) {
      lock.close();
      if (isBusy(error)) return false;
      throw error;
    }
    this.#held.set(runId, lock);
    // A request to cancel that is still there was meant for the previous owner.
    this.takeCancellation(runId);
    return true;
  }

  isHeld(runId: string): boolean {
    if (!existsSync(this.#lockFile(runId))) return false;
    const lock = new DatabaseSync(this.#lockFile(runId), { readOnly: true });
    try {
      lock.exec("SELECT 1 FROM sqlite_master");
      return false;
    } catch (error) {
      if (isBusy(error)) return true;
      throw error;
    } finally {
      lock.close();
    }
  }

  askToCancel(runId: string): void {
    writeFileSync(this.#cancelFile(runId), "");
  }

  takeCancellation(runId: string): boolean {
    const asked = existsSync(this.#cancelFile(runId));
    if (asked) removeUnlessOpen(this.#cancelFile(runId));
    return asked;
  }

  /** Frees a lock. Its file stays as long as the run does: otherwise two processes could lock two files of one name. */
  release(runId: string, runIsGone: boolean): void {
    this.#held.get(runId)?.close();
    this.#held.delete(runId);
    if (runIsGone) removeUnlessOpen(this.#lockFile(runId));
  }

  #lockFile(runId: string): string {
    return join(this.#directory, `${runId}.lock`);
  }

  #cancelFile(runId: string): string {
    return join(this.#directory, `${runId}.cancel`);
  }
}
