import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { mergeProject } from "../worker/project/merge.ts";
import { SqliteStorage } from "./sqlite-storage.ts";

/** Adds the runs and baselines of one data folder to another's. No engine may be using either. */
export function mergeHistory(target: string, source: string): void {
  for (const name of databasesIn(join(source, "projects"))) {
    const open = (folder: string) => new SqliteStorage(join(folder, "projects", name), async () => {});
    const [ours, theirs] = [open(target), open(source)];
    try {
      mergeProject(ours, theirs);
    } finally {
      ours.close();
      theirs.close();
    }
  }
  // Only the job that plays a run writes its files, so there is nothing to merge within one.
  for (const kind of ["runs", "runners"]) {
    for (const name of databasesIn(join(source, kind))) {
      mkdirSync(join(target, kind), { recursive: true });
      if (!existsSync(join(target, kind, name))) copyDatabase(join(source, kind, name), join(target, kind, name));
    }
  }
}

export function databasesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".sqlite")) : [];
}

/** The database appears last and whole. A killed process leaves its latest writes, or their undoing, beside it. */
function copyDatabase(from: string, to: string): void {
  for (const log of ["-wal", "-journal"]) if (existsSync(from + log)) copyFileSync(from + log, to + log);
  copyFileSync(from, `${to}.part`);
  renameSync(`${to}.part`, to);
}
