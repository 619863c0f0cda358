import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { ignoredFiles, withFolders } from "../client/project/ignored-files.ts";
import type { ProjectPaths } from "../client/project/locate.ts";

/** When each of a repository's files last changed, in Unix milliseconds, by path from the root. */
export class FileTimes {
  /** A file that has been deleted stays, with the time at which its folder changed. */
  readonly files = new Map<string, number>();
  /** Each folder's time at the first scan, which is all that is left of a file that was deleted before it. */
  readonly folders = new Map<string, number>();
  #present: Set<string> | undefined;

  /** Reads the times again. It leaves out ignored files, except those in `included`. */
  async scan({ root, configPath }: ProjectPaths, included: Iterable<string>): Promise<void> {
    const isIgnored = await ignoredFiles(root, configPath);
    const timeOf = async (path: string) => (await stat(join(root, path)).catch(() => undefined))?.ctimeMs;
    const present = new Set<string>();
    const readFile = async (path: string) => {
      const time = await timeOf(path);
      if (time === undefined) return;
      present.add(path);
      this.files.set(path, time);
    };
    // `folder` is empty, or ends with a slash.
    const readFolder = async (folder: string): Promise<void> => {
      if (!this.#present) this.folders.set(folder, (await timeOf(folder)) ?? 0);
      const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => []);
      const kept = entries.filter(({ name }) => !isIgnored(folder + name));
      await Promise.all(
        kept.map((entry) =>
          entry.isDirectory() ? readFolder(`${folder}${entry.name}/`) : readFile(folder + entry.name),
        ),
      );
    };
    await Promise.all([readFolder(""), ...[...included].map(readFile)]);

    for (const path of [...(this.#present ?? [])].filter((path) => !present.has(path))) {
      const times = await Promise.all(["", ...withFolders(path)].map(timeOf));
      this.files.set(path, times.findLast((time) => time !== undefined) ?? Date.now());
    }
    this.#present = present;
  }
}
