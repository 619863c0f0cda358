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

/** One scenario's recent results on one branch. */
export interface Baseline {
  window: Window;
  commit: string | null;
  measures: Measures;
  passing?: TrialAddress;
}

/** A scripted scenario's answers in one trial, as digests by turn. */
export type Answers = TrialAddress & { digests: Record<number, string> };

/** What a project knows of one scenario from earlier runs. */
export interface ScenarioHistory {
  baseline?: Baseline;
  previous?: Answers;
}

export interface RunBranches {
  branch: string | null;
  base: string | null;
}

/** What one run adds to a scenario's history. */
export interface BaselineUpdate {
  fingerprint: string;
  baseline?: Baseline & { resetsWindow: boolean };
  answers?: Answers;
}

/**
 * The key of a run's answers. A pull request's are kept apart from any branch's, even one of the same name in a fork.
 */
const historyKeyOf = ({ branch, base }: RunBranches) => JSON.stringify([branch, base]);

/**
 * Stores each scenario's baseline for each branch, and its latest answers. Scenarios are known by their fingerprints.
 */
export class Baselines {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** The scenarios' histories for a run. A pull request gets its base branch's baselines, and any other run its own. */
  histories(run: RunBranches, fingerprints: string[]): ScenarioHistory[] {
    const branch = run.base ?? run.branch;
    const keys = [...new Set([historyKeyOf(run), historyKeyOf({ branch, base: null })])];
    return fingerprints.map((fingerprint) => ({
      baseline: branch === null ? undefined : this.#baseline(branch, fingerprint),
      previous: keys
        .map((key) =>
          this.#read<Answers>("SELECT body FROM answers WHERE line = ? AND fingerprint = ?", key, fingerprint),
        )
        .find(Boolean),
    }));
  }

  update(run: RunBranches, updates: BaselineUpdate[], windowSize: number): void {
    for (const { fingerprint, baseline, answers } of updates) {
      if (answers)
        this.#db.run(
          "REPLACE INTO answers VALUES (?, ?, ?, ?)",
          historyKeyOf(run),
          fingerprint,
          Date.now(),
          JSON.stringify(answers),
        );
      // A quiet branch's baseline must not expire while pull requests are compared with it.
      if (run.base !== null)
        this.#db.run(
          "UPDATE baselines SET updated_at = ? WHERE branch = ? AND fingerprint = ?",
          Date.now(),
          run.base,
          fingerprint,
        );
      if (!baseline || run.branch === null) continue;
      // Read now, not as the run began: another run of the branch may have ended in between.
      const before = this.#baseline(run.branch, fingerprint);
      const { resetsWindow, window, passing = before?.passing, ...rest } = baseline;
      const after: Baseline = {
        ...rest,
        passing,
        window: nextWindow(before?.window ?? "", window, resetsWindow, windowSize),
      };
      this.#db.run(
        "REPLACE INTO baselines VALUES (?, ?, ?, ?)",
        run.branch,
        fingerprint,
        Date.now(),
        JSON.stringify(after),
      );
    }
  }

  /** Removes some of what was last used before this time. */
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
