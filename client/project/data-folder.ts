// The folder in which the embedded engine keeps a project's history.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Creates the folder if it is missing. It ignores itself, so that a run never makes a checkout dirty. */
export function createDataFolder(directory: string): void {
  if (mkdirSync(directory, { recursive: true })) writeFileSync(join(directory, ".gitignore"), "*\n");
}

/** Adds the history in another copy of the folder to this one's. */
export async function mergeDataFolder(directory: string, copy: string): Promise<void> {
  const { mergeHistory } = await import("../../embedded/merge-history.ts");
  createDataFolder(directory);
  mergeHistory(directory, copy);
}
