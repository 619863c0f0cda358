import type { TrialResult } from "../../core/types/trial.ts";
import type { Database } from "../storage/database.ts";
import type { Lease } from "./trial-queue.ts";

const PLAYED_ALONE_AFTER = 3;
const GIVEN_UP_AFTER = 7;

export const GIVEN_UP: TrialResult = {
  status: "errored",
  ended_by: "error",
  error: {
    source: "engine",
    message: `The Runner that played this trial was lost ${GIVEN_UP_AFTER} times, so the trial was given up. The Worker's log has the cause.`,
  },
  conversation_id: "",
  score: 0,
  transcript: [],
  checks: [],
  usage: {},
  turns: [],
  shows: [],
  trace: [],
  notes: [],
  duration_seconds: 0,
};

/** How often each trial has lost its Runner, so that one that kills Runners ends, and takes no other with it. */
export class Losses {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  get #counts(): Record<number, number> {
    return this.#db.get("losses") ?? {};
  }

  /** Counts a loss against each trial, and returns those that are to be given up. */
  blame(trials: Pick<Lease, "id">[]): number[] {
    if (trials.length === 0) return [];
    const counts = this.#counts;
    for (const { id } of trials) counts[id] = (counts[id] ?? 0) + 1;
    this.#db.put("losses", counts);
    return trials.map(({ id }) => id).filter((id) => (counts[id] ?? 0) >= GIVEN_UP_AFTER);
  }

  /** Which of a Runner's waiting trials it may begin. While it holds a suspect, it plays one trial at a time. */
  playable(waiting: Lease[], playing: number[]): Lease[] {
    const counts = this.#counts;
    const isSuspect = (id: number) => (counts[id] ?? 0) >= PLAYED_ALONE_AFTER;
    if (playing.some(isSuspect)) return [];
    const suspect = waiting.find(({ id }) => isSuspect(id));
    if (!suspect) return waiting;
    return playing.length === 0 ? [suspect] : [];
  }
}
