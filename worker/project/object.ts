import type { SuiteOutline } from "../../core/run/test-changes.ts";
import { isOver, type RunList, type RunSummary } from "../../core/types/run.ts";
import type { Verification, VerifyRequest } from "../../core/types/verification.ts";
import type { Host, ObjectStorage } from "../host.ts";
import { Database } from "../storage/database.ts";
import { ACTIVE_RUN_TABLES, addActiveRun, removeActiveRun } from "./active-runs.ts";
import {
  type Answers,
  BASELINE_TABLES,
  type Baseline,
  Baselines,
  type BaselineUpdate,
  type ScenarioHistory,
} from "./baselines.ts";
import { type BranchRun, newerCommitTest } from "./commit-order.ts";
import { type LastPass, lastPassFinder, saveLastPasses } from "./last-passes.ts";
import { OUTLINE_TABLES, Outlines } from "./outlines.ts";
import { RECORD_TABLES, type RecordSettings, Records, type RecordUpdate } from "./records.ts";
import type { Retention } from "./retention.ts";
import { RETENTION_TABLES, RetentionRules } from "./retention.ts";
import { pruneSeenTools, SEEN_TOOL_TABLES, saveSeenTools, seenTools } from "./seen-tools.ts";
import { VERIFICATION_TABLES, Verifications } from "./verifications.ts";

export const MIGRATIONS = [
  [
    `CREATE TABLE runs (
       position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, config TEXT NOT NULL, suite TEXT NOT NULL,
       branch TEXT, base TEXT, partial INTEGER NOT NULL, over INTEGER NOT NULL, learned INTEGER NOT NULL DEFAULT 0,
       created_at INTEGER NOT NULL, keep_days INTEGER NOT NULL DEFAULT 0, summary TEXT NOT NULL)`,
    "CREATE INDEX runs_by_suite ON runs (config, suite, position)",
    ...ACTIVE_RUN_TABLES,
    ...RETENTION_TABLES,
    ...VERIFICATION_TABLES,
    ...BASELINE_TABLES,
  ],
  [...OUTLINE_TABLES, ...SEEN_TOOL_TABLES],
  // From this step on, an outline may be compressed, which an earlier release cannot read.
  RECORD_TABLES,
];

export interface RunQuery {
  config?: string;
  suite?: string;
  branch?: string;
  prefix?: string;
}

export type UploadQuery = Omit<RunQuery, "prefix"> & { commit?: string };

/** What a project knows that a new run needs. */
export interface ProjectHistory {
  /** In the order of the fingerprints. */
  scenarios: ScenarioHistory[];
  /** Whether a newer commit than the run's has written any of these baselines. */
  isOlderCommit: boolean;
  seenTools: string[];
}

/** What any run that is over adds to the history, whether or not it writes a baseline. */
export interface RunObservations {
  /** Of the scenarios that were judged. */
  fingerprints: string[];
  answers: [fingerprint: string, Answers][];
  /** Absent if the run is still on an earlier release. */
  passes?: [fingerprint: string, LastPass][];
  toolsCalled: string[];
}

/**
 * The Project object, of which there is one for each repository. It stores run summaries, baselines and the
 * records for reuse, and no results. It caches nothing, because several embedded processes can share its file.
 */
export class ProjectObject {
  readonly #db: Database;
  readonly #baselines: Baselines;
  readonly #host: Host;

  constructor(storage: ObjectStorage, host: Host) {
    this.#host = host;
    this.#db = new Database(storage, MIGRATIONS);
    this.#baselines = new Baselines(this.#db);
  }

  addActiveRun(runId: string): void {
    const limit = this.#host.settings.activeRuns;
    if (limit) addActiveRun(this.#db, runId, limit);
  }

  removeActiveRun(runId: string): void {
    removeActiveRun(this.#db, runId);
  }

  historyFor(run: BranchRun, config: string, fingerprints: string[]): ProjectHistory {
    return this.#db.transaction(() => {
      const lastPassOf = lastPassFinder(this.#db, run);
      const scenarios = this.#baselines
        .histories(run, fingerprints)
        .map((history, index) => ({ ...history, lastPass: lastPassOf(fingerprints[index] as string) }));
      const isNewer = newerCommitTest(this.#db, run);
      const isOlderCommit = run.base === null && scenarios.some(({ baseline }) => isNewer(baseline));
      return { scenarios, isOlderCommit, seenTools: seenTools(this.#db, { ...run, config }) };
    });
  }

  outline(key: string): SuiteOutline | undefined {
    return new Outlines(this.#db).read(key);
  }

  saveBaselines(
    run: BranchRun,
    updates: BaselineUpdate[],
    windowSize: number,
    tests?: { key: string; outline: SuiteOutline },
  ): void {
    const { branch } = run;
    if (branch === null) return;
    this.#db.transaction(() => {
      this.#baselines.update({ ...run, branch }, updates, windowSize);
      if (tests) new Outlines(this.#db).save(tests.key, tests.outline, run);
    });
  }

  recordSettings(branch: string, fingerprints: string[]): (RecordSettings | null)[] {
    return this.#db.transaction(() => new Records(this.#db).settingsOf(branch, fingerprints));
  }

  record(branch: string, fingerprint: string, settings: RecordSettings): string | undefined {
    return this.#db.transaction(() => new Records(this.#db).read(branch, fingerprint, settings));
  }

  /** A record goes with the baseline, so only the run that wrote a scenario's baseline last may write its record. */
  saveRecords({ runId, branch }: BranchRun, updates: RecordUpdate[], settings: RecordSettings): void {
    if (branch === null) return;
    this.#db.transaction(() => {
      for (const update of updates)
        if (this.#baselines.writerOf(branch, update.fingerprint) === runId)
          new Records(this.#db).save(branch, update, settings);
    });
  }

  /** Asking a project that was never used stores nothing. */
  handOverBaselines(project: string, branch: string, fingerprints: string[]): [string, Baseline][] {
    return this.#db.exists ? this.#db.transaction(() => this.#baselines.handOver(project, branch, fingerprints)) : [];
  }

  adoptBaselines(branch: string, baselines: [string, Baseline][]): void {
    this.#db.transaction(() => this.#baselines.adopt(branch, baselines));
  }

  /** Records that a run is over. It keeps what the run saw only once, however often it is reported or retried. */
  finishRun(run: RunSummary, { fingerprints, answers, passes = [], toolsCalled }: RunObservations): void {
    this.#db.transaction(() => {
      this.recordRun(run);
      removeActiveRun(this.#db, run.run_id);
      const first = this.#db.first("UPDATE runs SET learned = 1 WHERE id = ? AND NOT learned RETURNING 1", run.run_id);
      if (!first) return;
      this.#baselines.saveAnswers(run, answers);
      saveLastPasses(this.#db, passes);
      saveSeenTools(this.#db, run, toolsCalled);
      if (run.base !== null) this.#baselines.markUsed(run.base, fingerprints);
    });
  }

  recordRun(run: RunSummary): void {
    this.#db.run(
      `INSERT INTO runs (id, config, suite, branch, base, partial, over, created_at, summary) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET over = excluded.over, summary = excluded.summary`,
      ...[run.run_id, run.config, run.suite, run.branch, run.base],
      ...[
        Number(run.filtered || run.dirty || run.write_baseline === false || run.regrade_of !== undefined),
        Number(isOver(run.status)),
        Date.parse(run.created_at),
        JSON.stringify(run),
      ],
    );
  }

  listRuns({ config, suite, branch, prefix = "" }: RunQuery, limit: number, before = Number.MAX_SAFE_INTEGER): RunList {
    const rows = this.#db.all<{ position: number; summary: string }>(
      `SELECT position, summary FROM runs
       WHERE position < ? AND config = coalesce(?, config) AND suite = coalesce(?, suite) AND branch IS coalesce(?, branch)
         AND instr(id, ?) = 1
       ORDER BY position DESC LIMIT ?`,
      ...[before, config ?? null, suite ?? null, branch ?? null, prefix, limit + 1],
    );
    return {
      runs: rows.slice(0, limit).map((row) => JSON.parse(row.summary)),
      next_cursor: rows.length > limit ? String(rows[limit - 1]?.position) : null,
    };
  }

  /** The config's suites that have runs, the one that ran last first. */
  suites(config: string): string[] {
    if (!this.#db.exists) return [];
    const query = "SELECT suite FROM runs WHERE config = ? GROUP BY suite ORDER BY max(position) DESC";
    return this.#db.all<{ suite: string }>(query, config).map(({ suite }) => suite);
  }

  /** The branches that a suite has runs of, the one that ran last first. A pull request's have its `base`. */
  branches(config: string, suite: string): Pick<RunSummary, "branch" | "base">[] {
    return this.#db.all(
      "SELECT branch, base FROM runs WHERE config = ? AND suite = ? GROUP BY branch, base ORDER BY max(position) DESC",
      ...[config, suite],
    );
  }

  /** A branch's latest `whole` runs that played all of the suite, and the latest `others` among and after them. */
  branchRuns(of: Pick<RunSummary, "config" | "suite" | "branch" | "base">, whole: number, others: number): RunList {
    const rows = this.#db.all<{ summary: string }>(
      `WITH listed AS (
         SELECT position, over AND NOT summary ->> 'filtered' AND summary ->> 'stopped' IS NULL
           AND summary ->> 'regrade_of' IS NULL AS is_whole
         FROM runs WHERE config = ? AND suite = ? AND branch IS ? AND base IS ?),
       whole AS (SELECT position FROM listed WHERE is_whole ORDER BY position DESC LIMIT ?),
       cut AS (SELECT coalesce(max(position), 0) FROM listed WHERE is_whole AND position NOT IN whole),
       others AS (SELECT position FROM listed WHERE NOT is_whole AND position > (SELECT * FROM cut) ORDER BY position DESC LIMIT ?)
       SELECT summary FROM runs WHERE position IN whole OR position IN others ORDER BY position DESC`,
      ...[of.config, of.suite, of.branch, of.base, whole, others],
    );
    return { runs: rows.map(({ summary }) => JSON.parse(summary)), next_cursor: null };
  }

  /**
   * The latest run whose files can be played again. It is of the same suite, since a client uploads only what its
   * suite needs, and never of a pull request.
   * A run that took its files from an earlier one counts too, so that they outlive that run.
   */
  latestUpload({ config, suite, branch, commit }: UploadQuery): RunSummary | undefined {
    const row = this.#db.first<{ summary: string }>(
      `SELECT summary FROM runs
       WHERE base IS NULL AND NOT partial AND config = coalesce(?, config) AND branch IS coalesce(?, branch)
         AND suite = coalesce(?, suite) AND summary ->> 'commit' IS coalesce(?, summary ->> 'commit')
       ORDER BY position DESC LIMIT 1`,
      ...[config ?? null, branch ?? null, suite ?? null, commit ?? null],
    );
    return row && JSON.parse(row.summary);
  }

  verify(request: VerifyRequest, remember: boolean): Promise<Verification> {
    return new Verifications(this.#db, this.#host).verify(request, remember);
  }

  /** Removes a little of what has expired. It is called each time that a run has `ended`. */
  async prune(ended: RunSummary, retention: Retention): Promise<void> {
    const rules = new RetentionRules(this.#db);
    rules.record(ended, retention);
    const staleBefore = rules.staleBefore(retention);
    this.#baselines.prune(staleBefore);
    new Outlines(this.#db).prune(staleBefore);
    pruneSeenTools(this.#db, staleBefore);
    new Records(this.#db).prune();
    for (const id of rules.runsDue().filter((due) => due !== ended.run_id)) {
      try {
        await this.#host.run(id).discard();
        this.forgetRun(id);
      } catch {
        // It stays listed, so the next run's end tries again. This run's result must not depend on it.
      }
    }
  }

  forgetRun(id: string): void {
    removeActiveRun(this.#db, id);
    this.#db.run("DELETE FROM runs WHERE id = ?", id);
  }
}
