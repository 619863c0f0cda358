import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { listRuns, loadRun } from "../../../client/runs/history.ts";
import { mergeHistory } from "../../../embedded/merge-history.ts";
import { SqliteStorage } from "../../../embedded/sqlite-storage.ts";
import { ProjectObject } from "../../../worker/project/object.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";

const FILE = "projects/a.sqlite";
const MAIN = { branch: "main", base: null };

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => void vi.useRealTimers());

function withProject(folder, use) {
  const storage = new SqliteStorage(join(folder, FILE), async () => {});
  try {
    return use(new ProjectObject(storage, {}), storage.sql);
  } finally {
    storage.close();
  }
}

function copyOf(folder) {
  const copy = makeProject();
  cpSync(folder, copy, { recursive: true });
  return copy;
}

/** A copy of a history after one more run of main, on the nth commit. A failure's check is named after its commit. */
function after(folder, n, window, { restarts = false, ...more } = {}) {
  const copy = copyOf(folder);
  vi.advanceTimersByTime(1000);
  const run = { ...MAIN, runId: crypto.randomUUID(), commit: `c${n}`, committedAt: n, parents: [`c${n - 1}`], ...more };
  const failures = [...window.replaceAll("P", "")].map(() => ({ failed: [run.commit], ungraded: [] }));
  const update = { fingerprint: "s", trials: { window, failures }, restarts, minPassRate: 0.7, measures: {} };
  withProject(copy, (project) => {
    const created_at = new Date().toISOString();
    const summary = { ...run, run_id: run.runId, config: "c", suite: "s", status: "completed", created_at };
    project.recordRun({ ...summary, filtered: false, dirty: false });
    project.saveBaselines(run, [update], 8, { key: "tests", outline: { scenarios: [run.commit] } });
  });
  return copy;
}

/** Merges the copies in both orders and twice over, which must all give the same history. */
function merged(...copies) {
  const [one, ...others] = [copies, copies.toReversed(), [...copies, ...copies]].map((order) => {
    const target = makeProject();
    for (const copy of order) mergeHistory(target, copy);
    return withProject(target, (project) => {
      const [{ baseline }] = project.historyFor({ base: "main", branch: "x" }, "c", ["s"]).scenarios;
      const { window, commit, failures } = baseline;
      const runs = project.listRuns({}, 100).runs.map((run) => run.commit);
      return {
        window,
        commit,
        failed: failures.flatMap(({ failed }) => failed),
        runs,
        tests: project.outline("tests"),
      };
    });
  });
  for (const other of others) expect(other).toEqual(one);
  return one;
}

test("overlapping runs add their trials once each, in the order of their commits", () => {
  const base = after(makeProject(), 1, "PPP");
  const [newest, middle, nightly] = [after(base, 3, "FP"), after(base, 2, "PF"), after(base, 1, "PP")];
  expect(merged(newest, middle, nightly)).toEqual({
    window: "PPPPPFFP",
    commit: "c3",
    failed: ["c2", "c3"],
    runs: ["c1", "c2", "c3", "c1"],
    tests: { scenarios: ["c3"] },
  });
});

test("a run that had no history joins it, and trials that have left the window stay out", () => {
  const old = after(makeProject(), 1, "FF");
  const full = after(after(old, 1, "PPPP"), 1, "PPPP");
  expect(merged(old, full).window).toBe("PPPPPPPP");
  expect(merged(full, after(makeProject(), 2, "F")).window).toBe("PPPPPPPF");
  expect(merged(after(full, 5, "PPPPPPPP"), after(makeProject(), 2, "FFF")).window).toBe("PPPPPPPP");
});

test("a restart holds against a stale copy, but not against a newer commit that ran beside it", () => {
  const base = after(makeProject(), 1, "PPPPPP");
  const broken = after(base, 2, "FF", { restarts: true });
  expect(merged(base, broken).window).toBe("FF");
  expect(merged(base, after(base, 1, "FF", { restarts: true })).window).toBe("FF");
  expect(merged(broken, after(base, 3, "PP"))).toMatchObject({ window: "PPPPFFPP", commit: "c3" });
});

test("the trials of a baseline from before runs were told apart count once", () => {
  const released = after(after(makeProject(), 1, "PP"), 1, "F");
  const asReleased = "json_remove(body, '$.contributions', '$.size', '$.writtenAt')";
  withProject(released, (_, sql) => sql.exec(`UPDATE baselines SET body = ${asReleased}`));
  expect(merged(released, after(released, 2, "P"), after(released, 3, "PP")).window).toBe("PPFPPP");
  expect(merged(released, after(makeProject(), 2, "PP")).window).toBe("PPFPP");
});

test("a force-push to an older commit is the latest state", () => {
  const before = after(after(makeProject(), 1, "PP"), 2, "PP");
  const forced = after(before, 1, "FF", { forcePushed: true, restarts: true });
  expect(merged(before, forced)).toMatchObject({ window: "FF", commit: "c1", tests: { scenarios: ["c1"] } });
});

test("verifications of both copies are kept", () => {
  const copies = ["one", "two"].map((agent) => {
    const copy = after(makeProject(), 1, "P");
    withProject(copy, (_, sql) => sql.exec("INSERT INTO verified VALUES ('c', 's', ?, 'run')", agent));
    return copy;
  });
  mergeHistory(...copies);
  const agents = withProject(copies[0], (_, sql) => sql.exec("SELECT agent_digest FROM verified").toArray());
  expect(agents).toEqual([{ agent_digest: "one" }, { agent_digest: "two" }]);
});

test("a damaged copy is refused, and changes nothing", () => {
  const [good, damaged] = [after(makeProject(), 1, "PP"), after(makeProject(), 2, "FF")];
  writeFileSync(join(damaged, FILE), "not a database".repeat(100));
  expect(() => mergeHistory(good, damaged)).toThrow("not a database");
  expect(merged(good).window).toBe("PP");
});

test("a history that a release stored is carried over whole", async () => {
  vi.useRealTimers();
  const sample = join(REPOSITORY, "test/stored/format-1");
  const [cwd, released] = [copyOf(join(sample, "project")), copyOf(join(sample, "project"))];
  cpSync(join(sample, "embedded/storage"), join(released, ".tableread"), { recursive: true });
  for (const _ of [1, 2]) mergeHistory(join(cwd, ".tableread"), join(released, ".tableread"));

  const [ours, theirs] = [cwd, released].map((folder) => ({ cwd: folder, env: {}, project: "stored" }));
  const runs = await listRuns(ours, { limit: 10 });
  expect(runs).toHaveLength(1);
  expect(await loadRun(ours, runs[0].run_id)).toEqual(await loadRun(theirs, runs[0].run_id));
});
