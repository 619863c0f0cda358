import { nextWindow, type Window } from "../../core/gate/window.ts";
import type { Measures } from "../../core/run/measures.ts";
import type { Database } from "../storage/database.ts";

export const BASELINE_TABLES = [
  `CREATE TABLE baselines (branch TEXT NOT NULL, fingerprint TEXT NOT NULL, updated_at INTEGER NOT NULL, body TEXT NOT NULL,
                           PRIMARY KEY (branch, fingerprint)) WITHOUT ROWID`,
  `CREATE TABLE answers (line TEXT NOT NULL, fingerprint TEXT NOT NULL, updated_at INTEGER NOT NULL, body TEXT NOT NULL,
                         PRIMARY KEY (line, fingerprint)) WITHOUT ROWID`,
  "CREATE INDEX baselines_by_age ON baselines (updated_at)",
  "CREATE INDEX answers_by_age ON answers (updated_at)",
];

const PRUNED_AT_ONCE = 1000;

/** Where a transcript is. Its run may have been deleted since. */
export interface TrialAddress {
  runId: string;
  trial: number;
}

export interface Baseline {
  window: Window;
  commit: string | null;
  measures: Measures;
  passing?: TrialAddress;
}

export type Answers = TrialAddress & { digests: Record<number, string> };

/** What a project remembers of one scenario. */
export interface Memory {
  baseline?: Baseline;
  previous?: Answers;
}

export interface Place {
  branch: string | null;
  base: string | null;
}

/** What one run learned of one scenario. */
export interface Lesson {
  fingerprint: string;
  baseline?: Baseline & { startsAgain: boolean };
  answers?: Answers;
}

/** A pull request's runs follow one another apart from any branch, even one of the same name in a fork. */
const lineOf = ({ branch, base }: Place) => JSON.stringify([branch, base]);

export class Baselines {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** A pull request is held to its base's windows, and any other run to its own branch's. */
  recall(place: Place, fingerprints: string[]): Memory[] {
    const branch = place.base ?? place.branch;
    const lines = [...new Set([lineOf(place), lineOf({ branch, base: null })])];
    return fingerprints.map((fingerprint) => ({
      baseline: branch === null ? undefined : this.#baseline(branch, fingerprint),
      previous: lines
        .map((line) =>
          this.#read<Answers>("SELECT body FROM answers WHERE line = ? AND fingerprint = ?", line, fingerprint),
        )
        .find(Boolean),
    }));
  }

  learn(place: Place, lessons: Lesson[], windowSize: number): void {
    for (const { fingerprint, baseline, answers } of lessons) {
      if (answers)
        this.#db.run(
          "REPLACE INTO answers VALUES (?, ?, ?, ?)",
          lineOf(place),
          fingerprint,
          Date.now(),
          JSON.stringify(answers),
        );
      // A quiet branch's baseline is not stale while pull requests are held to it.
      if (place.base !== null)
        this.#db.run(
          "UPDATE baselines SET updated_at = ? WHERE branch = ? AND fingerprint = ?",
          Date.now(),
          place.base,
          fingerprint,
        );
      if (!baseline || place.branch === null) continue;
      // Read now, not as the run began: another run of the branch may have ended in between.
      const before = this.#baseline(place.branch, fingerprint);
      const { startsAgain, window, passing = before?.passing, ...rest } = baseline;
      const after: Baseline = {
        ...rest,
        passing,
        window: nextWindow(before?.window ?? "", window, startsAgain, windowSize),
      };
      this.#db.run(
        "REPLACE INTO baselines VALUES (?, ?, ?, ?)",
        place.branch,
        fingerprint,
        Date.now(),
        JSON.stringify(after),
      );
    }
  }

  prune(before: number): void {
    for (const [table, key] of [
      ["baselines", "branch, fingerprint"],
      ["answers", "line, fingerprint"],
    ]) {
      const stale = `SELECT ${key} FROM ${table} WHERE updated_at < ? LIMIT ${PRUNED_AT_ONCE}`;
      this.#db.run(`DELETE FROM ${table} WHERE (${key}) IN (${stale})`, before);
    }
  }

  #baseline(branch: string, fingerprint: string): Baseline | undefined {
    return this.#read("SELECT body FROM baselines WHERE branch = ? AND fingerprint = ?", branch, fingerprint);
  }

  #read<T>(query: string, ...bindings: string[]): T | undefined {
    const row = this.#db.first<{ body: string }>(query, ...bindings);
    return row && JSON.parse(row.body);
  }
}
