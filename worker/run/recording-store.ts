import type { TrialResult } from "../../core/types/trial.ts";
import { LIMITS } from "../../core/util/limits.ts";
import { type AudioChunk, STORED_BYTES_PER_SECOND } from "../runner/recorder.ts";
import type { Database } from "../storage/database.ts";
import { STORED_SIDES } from "../storage/stored-names.ts";

export const RECORDING_TABLES = [
  `CREATE TABLE recordings (
     trial INTEGER PRIMARY KEY, conversation TEXT NOT NULL, size INTEGER NOT NULL, truncated INTEGER NOT NULL,
     finished INTEGER NOT NULL)`,
  "CREATE TABLE audio (trial INTEGER NOT NULL, start INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (trial, start))",
];

const TRIAL_BYTES = LIMITS.recordedSecondsPerTrial * STORED_BYTES_PER_SECOND;
const RUN_BYTES = LIMITS.recordedSecondsPerRun * STORED_BYTES_PER_SECOND;

export interface StoredRecording {
  trial: number;
  /** In bytes of μ-law, so one for each sample of either channel. */
  size: number;
}

/** Stores the audio of a run's calls. A recording is always the start of one conversation, without gaps. */
export class RecordingStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Stores a chunk, and returns whether more of this conversation is wanted. A chunk that comes twice is kept once. */
  add({ trial, runner, conversation, start, bytes }: AudioChunk): boolean {
    return this.#db.transaction(() => {
      // Only the Runner with the lease may add audio. No report shows the trials of a live baseline.
      const lease = "SELECT 1 FROM queue WHERE id = ? AND runner = ? AND side = ?";
      if (!this.#db.first(lease, trial, runner, STORED_SIDES.candidate)) return false;
      if (start === 0 && !this.#recordingOf(trial, conversation)) this.#begin(trial, conversation);
      const recording = this.#recordingOf(trial, conversation);
      if (!recording || recording.truncated) return false;
      if (start < recording.size) return true;
      const room = start === recording.size ? Math.min(TRIAL_BYTES - start, RUN_BYTES - this.#totalSize) : 0;
      const kept = bytes.subarray(0, Math.max(0, room));
      const truncated = kept.length < bytes.length;
      if (kept.length > 0) this.#db.run("INSERT INTO audio VALUES (?, ?, ?)", trial, start, kept);
      this.#db.run(
        "UPDATE recordings SET size = size + ?, truncated = ? WHERE trial = ?",
        ...[kept.length, Number(truncated), trial],
      );
      return !truncated;
    });
  }

  /** Closes a trial's recording, and returns its result with the length that was really stored. */
  finish(trial: number, result: TrialResult): TrialResult {
    if (result.medium !== "audio") return result;
    const stored = this.#recordingOf(trial, result.conversation_id);
    if (!stored) return result;
    this.#db.run("UPDATE recordings SET finished = 1 WHERE trial = ?", trial);
    const truncated = Boolean(stored.truncated || result.recording?.truncated);
    return { ...result, recording: { seconds: stored.size / STORED_BYTES_PER_SECOND, truncated } };
  }

  /** Removes the audio of trials that left the queue without a result to go with it. */
  sweep(): void {
    const orphans = "SELECT trial FROM recordings WHERE NOT finished AND trial NOT IN (SELECT id FROM queue)";
    for (const { trial } of this.#db.all<{ trial: number }>(orphans)) this.#remove(trial);
  }

  find(conversation: string): StoredRecording | undefined {
    return this.#db.first(
      "SELECT trial, size FROM recordings WHERE conversation = ? AND finished AND size > 0",
      conversation,
    );
  }

  /** The bytes from `start` to the end of the chunk that holds it. */
  read(trial: number, start: number): Uint8Array {
    const chunk = this.#db.first<{ start: number; bytes: ArrayBuffer }>(
      "SELECT start, bytes FROM audio WHERE trial = ? AND start <= ? ORDER BY start DESC LIMIT 1",
      ...[trial, start],
    );
    return chunk ? new Uint8Array(chunk.bytes).subarray(start - chunk.start) : new Uint8Array();
  }

  #recordingOf(trial: number, conversation: string) {
    return this.#db.first<{ size: number; truncated: number }>(
      "SELECT size, truncated FROM recordings WHERE trial = ? AND conversation = ?",
      ...[trial, conversation],
    );
  }

  get #totalSize(): number {
    return this.#db.first<{ total: number }>("SELECT total(size) AS total FROM recordings")?.total ?? 0;
  }

  #begin(trial: number, conversation: string): void {
    this.sweep();
    this.#remove(trial);
    this.#db.run("INSERT INTO recordings VALUES (?, ?, 0, 0, 0)", trial, conversation);
  }

  #remove(trial: number): void {
    this.#db.run("DELETE FROM audio WHERE trial = ?", trial);
    this.#db.run("DELETE FROM recordings WHERE trial = ?", trial);
  }
}
