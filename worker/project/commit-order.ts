// Tells whether a run tested an older commit of its branch than the one that the history was last written from.
import type { Database } from "../storage/database.ts";

/** The commit that a part of a branch's history was written from. It is stored. */
export interface CommitStamp {
  commit: string | null;
  /** The commit's own time, in seconds. Absent if git did not know the commit. */
  committedAt?: number;
  parents?: string[];
}

/** A stamp with what it takes to tell which of two copies of a history is the later. Older data lacks both times. */
export interface WriteStamp extends CommitStamp {
  writtenAt?: number;
  /** When a force-push last moved the branch. */
  forcedAt?: number;
}

/** A run of a branch, as the history needs to know it. */
export interface BranchRun extends CommitStamp {
  runId: string;
  branch: string | null;
  base: string | null;
  /** The branch was force-pushed to this commit, so it is the newest whatever its age. */
  forcePushed?: boolean;
}

/**
 * Returns a test of whether a stored commit is newer than the run's. A commit is newer than its parent. Otherwise
 * the commits' own times decide, and where they are equal or unknown, the commit that this
 * project first saw later is the newer.
 */
export function newerCommitTest(db: Database, run: BranchRun): (stored: CommitStamp | undefined) => boolean {
  let firstSeen: Map<string | null, number> | undefined;
  return (stored) => {
    if (!stored?.commit || !run.commit || stored.commit === run.commit || run.forcePushed) return false;
    if (run.parents?.includes(stored.commit)) return false;
    if (stored.parents?.includes(run.commit)) return true;
    if (stored.committedAt && run.committedAt && stored.committedAt !== run.committedAt)
      return stored.committedAt > run.committedAt;
    firstSeen ??= firstRunsOf(db, run.branch);
    return (firstSeen.get(stored.commit) ?? 0) > (firstSeen.get(run.commit) ?? Number.POSITIVE_INFINITY);
  };
}

/** The stamp of what a run is writing now, over what had the stamp `before`. */
export function stampOf({ commit, committedAt, parents, forcePushed }: BranchRun, before?: WriteStamp): WriteStamp {
  const writtenAt = Date.now();
  return { commit, committedAt, parents, writtenAt, forcedAt: forcePushed ? writtenAt : before?.forcedAt };
}

/** Whether `one` would be in place if both had been written to the same history. */
export function supersedes(db: Database, branch: string | null, one: WriteStamp, other: WriteStamp): boolean {
  const wasForcedOver = (a: WriteStamp, b: WriteStamp) =>
    a.forcedAt !== b.forcedAt && (a.forcedAt ?? 0) > (b.writtenAt ?? 0);
  const isNewer = (a: WriteStamp, b: WriteStamp) => newerCommitTest(db, { ...b, runId: "", branch, base: null })(a);
  for (const beats of [wasForcedOver, isNewer]) if (beats(one, other) !== beats(other, one)) return beats(one, other);
  return (one.writtenAt ?? 0) > (other.writtenAt ?? 0);
}

function firstRunsOf(db: Database, branch: string | null): Map<string | null, number> {
  const rows = db.all<{ id: string | null; position: number }>(
    "SELECT summary ->> 'commit' AS id, min(position) AS position FROM runs WHERE branch = ? AND base IS NULL GROUP BY 1",
    branch,
  );
  return new Map(rows.map(({ id, position }) => [id, position]));
}
