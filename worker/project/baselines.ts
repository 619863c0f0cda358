import { passRate } from "../../core/gate/statistics.ts";
import { EMPTY_WINDOW, tallyOf, type Window } from "../../core/gate/window.ts";
import { joinSamples, latestSamples, type Measured } from "../../core/run/measures.ts";
import type { Database } from "../storage/database.ts";
import { type BranchRun, newerCommitTest, stampOf, supersedes, type WriteStamp } from "./commit-order.ts";
import { mergedWindow, type TracedWindow, withRun } from "./contributions.ts";
import type { LastPass } from "./last-passes.ts";

export const BASELINE_TABLES = [
  `CREATE TABLE baselines (branch TEXT NOT NULL, fingerprint TEXT NOT NULL, updated_at INTEGER NOT NULL, body TEXT NOT NULL,
                           PRIMARY KEY (branch, fingerprint)) WITHOUT ROWID`,
  `CREATE TABLE answers (line TEXT NOT NULL, fingerprint TEXT NOT NULL, updated_at INTEGER NOT NULL, body TEXT NOT NULL,
                         PRIMARY KEY (line, fingerprint)) WITHOUT ROWID`,
  "CREATE INDEX baselines_by_age ON baselines (updated_at)",
  "CREATE INDEX answers_by_age ON answers (updated_at)",
];

export const PRUNED_AT_ONCE = 1000;
/** A run gets all of its baselines in one call. A large suite needs few samples of each scenario to measure the noise. */
const SAMPLES_PER_RUN = 6000;
const MIN_SAMPLES = 3;

/** Where a transcript is. Its run may have been deleted since. */
export interface TrialAddress {
  runId: string;
  trial: number;
}

/** One scenario's recent results on one branch. */
export interface Baseline extends TracedWindow, WriteStamp, Measured {
  /** The most trials that its window may hold. Absent in older data. */
  size?: number;
  passing?: TrialAddress;
  /** The run that wrote it last, and how many of that run's trials it has taken. Absent in older data. */
  writer?: { runId: string; trials: number };
  /** While it is under `min_pass_rate`: the commit at which it went under, and when. */
  failingSince?: { commit: string | null; at: number };
  /** Set if the scenario failed in an incident, which the branch's next run has yet to confirm. */
  incident?: true;
  /** In the default project: the repository's own project that has taken a copy. */
  adoptedBy?: string;
}

/** A scripted scenario's answers in one trial, as digests by turn. */
export type Answers = TrialAddress & { digests: Record<number, string> };

/** What a project knows of one scenario from earlier runs. */
export interface ScenarioHistory {
  baseline?: Baseline;
  previous?: Answers;
  lastPass?: LastPass;
}

/** What one run has found of a scenario so far: either all of its judged trials, or that it failed in an incident. */
export type BaselineUpdate = { fingerprint: string } & (RunTrials | { incident: true });

interface RunTrials extends Pick<Baseline, "measures" | "samples" | "passing"> {
  trials: Window;
  /** The agent has changed so much that the earlier trials no longer describe it. */
  restarts: boolean;
  minPassRate: number;
}

export type RunBranches = Pick<BranchRun, "branch" | "base">;

/**
 * The key of what a run saw. A pull request's is kept apart from any branch's, even one of the same name in a fork.
 */
export const historyKeyOf = ({ branch, base }: RunBranches) => JSON.stringify([branch, base]);

/** The keys that a run reads: its own, and then that of the branch which it is compared with. */
export function historyKeysOf(run: RunBranches): string[] {
  return [...new Set([historyKeyOf(run), historyKeyOf({ branch: run.base ?? run.branch, base: null })])];
}

/** The commit since which a baseline has been failing. Older data knows only the last commit that wrote it. */
export function failingSince({ failingSince, commit }: Baseline): NonNullable<Baseline["failingSince"]> {
  return failingSince ?? { commit, at: 0 };
}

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
    const keys = historyKeysOf(run);
    const samples = Math.max(MIN_SAMPLES, Math.floor(SAMPLES_PER_RUN / fingerprints.length));
    return fingerprints.map((fingerprint) => ({
      baseline: branch === null ? undefined : forRun(this.#baseline(branch, fingerprint), samples),
      previous: keys
        .map((key) =>
          this.#read<Answers>("SELECT body FROM answers WHERE line = ? AND fingerprint = ?", key, fingerprint),
        )
        .find(Boolean),
    }));
  }

  saveAnswers(run: RunBranches, answers: [fingerprint: string, Answers][]): void {
    for (const [fingerprint, body] of answers) {
      const row = [historyKeyOf(run), fingerprint, Date.now(), JSON.stringify(body)];
      this.#db.run("REPLACE INTO answers VALUES (?, ?, ?, ?)", ...row);
    }
  }

  /** The id of the run that wrote a baseline last. */
  writerOf(branch: string, fingerprint: string): string | undefined {
    return this.#baseline(branch, fingerprint)?.writer?.runId;
  }

  /** Keeps a quiet branch's baselines from expiring while pull requests are compared with them. */
  markUsed(branch: string, fingerprints: string[]): void {
    const query = "UPDATE baselines SET updated_at = ? WHERE branch = ? AND fingerprint = ?";
    for (const fingerprint of fingerprints) this.#db.run(query, Date.now(), branch, fingerprint);
  }

  /** Adds a run's trials to its branch's baselines. Those that the same run sent before are replaced. */
  update(run: BranchRun & { branch: string }, updates: BaselineUpdate[], windowSize: number): void {
    const isNewer = newerCommitTest(this.#db, run);
    for (const update of updates) {
      // Read now, not as the run began: another run of the branch may have ended in between.
      const before = this.#baseline(run.branch, update.fingerprint);
      if (isNewer(before)) continue;
      const after =
        "incident" in update
          ? before && { ...before, incident: update.incident }
          : next(before, update, run, windowSize);
      if (after) this.#write(run.branch, update.fingerprint, after);
    }
  }

  /**
   * The baselines that a release from before projects were per repository left here. Each goes to the first project
   * that asks for it, since nothing says which repository wrote it.
   */
  handOver(project: string, branch: string, fingerprints: string[]): [fingerprint: string, Baseline][] {
    return fingerprints.flatMap((fingerprint): [string, Baseline][] => {
      const stored = this.#baseline(branch, fingerprint);
      if (!stored || stored.writer || (stored.adoptedBy ?? project) !== project) return [];
      const { adoptedBy: _, ...baseline } = stored;
      this.#write(branch, fingerprint, { ...baseline, adoptedBy: project });
      return [[fingerprint, baseline]];
    });
  }

  /** Stores baselines from `handOver`, where this project has none of its own. */
  adopt(branch: string, baselines: [fingerprint: string, Baseline][]): void {
    for (const [fingerprint, baseline] of baselines)
      if (!this.#baseline(branch, fingerprint)) this.#write(branch, fingerprint, baseline);
  }

  /** Adds the baselines of another copy of the project. */
  merge(other: Database): void {
    type Row = { branch: string; fingerprint: string; updated_at: number; body: string };
    for (const { branch, fingerprint, updated_at, body } of other.all<Row>("SELECT * FROM baselines")) {
      const theirs: Baseline = JSON.parse(body);
      const ours = this.#baseline(branch, fingerprint) ?? theirs;
      const both = supersedes(this.#db, branch, theirs, ours) ? merged(theirs, ours) : merged(ours, theirs);
      this.#db.run(
        `INSERT INTO baselines VALUES (?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET updated_at = max(updated_at, excluded.updated_at), body = excluded.body`,
        ...[branch, fingerprint, updated_at, JSON.stringify(both)],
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

  #write(branch: string, fingerprint: string, baseline: Baseline): void {
    this.#db.run(
      "REPLACE INTO baselines VALUES (?, ?, ?, ?)",
      branch,
      fingerprint,
      Date.now(),
      JSON.stringify(baseline),
    );
  }

  #read<T>(query: string, ...bindings: string[]): T | undefined {
    const row = this.#db.first<{ body: string }>(query, ...bindings);
    return row && JSON.parse(row.body);
  }
}

/** A baseline with a run's trials added to it, or in place of its own. */
function next(before: Baseline | undefined, update: RunTrials, run: BranchRun, windowSize: number): Baseline {
  const { trials, restarts, minPassRate, measures, samples, passing = before?.passing } = update;
  const { runId, commit, committedAt } = run;
  const isRewrite = before?.writer?.runId === runId;
  const taken = (isRewrite && before.writer?.trials) || 0;
  const window = withRun(before ?? EMPTY_WINDOW, { runId, committedAt, trials, restarts, taken }, windowSize);
  const isFailing = (some: Window) => passRate(tallyOf(some)) < minPassRate;
  const since = before && isFailing(before) ? failingSince(before) : { commit, at: Date.now() };
  const earlierSamples = isRewrite ? before.earlierSamples : joinSamples(before?.earlierSamples, before?.samples);
  return {
    ...window,
    ...stampOf(run, before),
    ...{ measures, passing, size: windowSize },
    ...latestSamples({ samples, earlierSamples }),
    writer: { runId, trials: trials.window.length },
    failingSince: isFailing(window) ? since : undefined,
  };
}

/** Two copies of a baseline as one. */
function merged(later: Baseline, earlier: Baseline): Baseline {
  const isSameWrite = later.writer?.runId === earlier.writer?.runId;
  return {
    ...later,
    ...mergedWindow(later, earlier, later.size ?? later.window.length),
    passing: later.passing ?? earlier.passing,
    failingSince: later.failingSince && (earlier.failingSince ?? later.failingSince),
    incident: later.incident ?? (isSameWrite ? earlier.incident : undefined),
  };
}

/** Only merging needs the contributions, and every run stores the baselines that it is given. */
function forRun(baseline: Baseline | undefined, samples: number): Baseline | undefined {
  return baseline && { ...baseline, ...latestSamples(baseline, samples), contributions: undefined };
}
