// Where each scenario's last passing conversation is, for reports to compare a failure with. The gate never reads it.
import type { LastPassing, RunSummary } from "../../core/types/run.ts";
import type { Database } from "../storage/database.ts";
import { type Baseline, historyKeyOf, historyKeysOf, type RunBranches } from "./baselines.ts";

/** A passing trial. Unlike a baseline, any run may record one: a filtered run, say, or one with uncommitted changes. */
export interface LastPass extends RunBranches {
  run: Omit<LastPassing, "source" | "transcript" | "branch">;
  trial: number;
  /** The latest run that was compared with it. That run has a copy, which outlives the run that played it. */
  copy?: { runId: string; scenario: number };
}

/** How many other branches a run looks at, the most recently played first. */
const OTHER_BRANCHES = 10;

/** The rows are in the `answers` table under keys of their own, so they are merged and pruned as answers are. */
const lineOf = (historyKey: string) => `passed ${historyKey}`;

/**
 * Finds a scenario's last pass for a run: on its own branch, or else on its base, or else on another branch.
 * A pull request's passes are for that pull request alone, since it may come from a fork.
 */
export function lastPassFinder(db: Database, run: RunBranches): (fingerprint: string) => LastPass | undefined {
  const others = db.all<{ branch: string | null }>(
    `SELECT branch FROM runs WHERE base IS NULL GROUP BY branch ORDER BY max(position) DESC LIMIT ${OTHER_BRANCHES}`,
  );
  const own = historyKeysOf(run);
  const elsewhere = others.filter(({ branch }) => !own.includes(historyKeyOf({ branch, base: null })));
  return (fingerprint) => {
    for (const key of own) {
      const pass = read(db, key, fingerprint);
      if (pass) return pass;
    }
    const passes = elsewhere.flatMap(
      ({ branch }) =>
        read(db, historyKeyOf({ branch, base: null }), fingerprint) ?? fromBaseline(db, branch, fingerprint) ?? [],
    );
    return passes.sort((a, b) => playedAt(b) - playedAt(a))[0];
  };
}

/** Stores each pass for the branch that played it, unless a later run of that branch has stored one meanwhile. */
export function saveLastPasses(db: Database, passes: [fingerprint: string, LastPass][]): void {
  for (const [fingerprint, pass] of passes) {
    const key = historyKeyOf(pass);
    const stored = read(db, key, fingerprint);
    if (stored && playedAt(stored) > playedAt(pass)) continue;
    db.run("REPLACE INTO answers VALUES (?, ?, ?, ?)", lineOf(key), fingerprint, Date.now(), JSON.stringify(pass));
  }
}

function read(db: Database, key: string, fingerprint: string): LastPass | undefined {
  const query = "SELECT body FROM answers WHERE line = ? AND fingerprint = ?";
  const row = db.first<{ body: string }>(query, lineOf(key), fingerprint);
  return row && JSON.parse(row.body);
}

/** The passing trial of a branch's baseline, which is all that a release from before last passes recorded. */
function fromBaseline(db: Database, branch: string | null, fingerprint: string): LastPass | undefined {
  const query = "SELECT body FROM baselines WHERE branch = ? AND fingerprint = ?";
  const row = db.first<{ body: string }>(query, branch, fingerprint);
  const passing = row && (JSON.parse(row.body) as Baseline).passing;
  if (!passing) return undefined;
  const run = db.first<{ summary: string }>("SELECT summary FROM runs WHERE id = ?", passing.runId);
  const { commit = null, created_at }: Partial<RunSummary> = run ? JSON.parse(run.summary) : {};
  return { branch, base: null, run: { run_id: passing.runId, commit, created_at }, trial: passing.trial };
}

function playedAt({ run }: LastPass): number {
  return run.created_at ? Date.parse(run.created_at) : 0;
}
