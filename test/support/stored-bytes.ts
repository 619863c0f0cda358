import { globSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

/** The size of all the files in a folder and below it. */
export function bytesIn(folder: string): number {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.reduce((sum, { parentPath, name }) => sum + statSync(join(parentPath, name)).size, 0);
}

/**
 * The size of the Runs' and Projects' databases, once workerd has stopped. A Runner keeps nothing once it is idle.
 * Each size is what workerd gives as `databaseSize`: the pages in use, without the free ones or the write-ahead log.
 */
export function bytesOfObjects(persist: string): number {
  const files = globSync("do/*-{Run,Project}/*.sqlite", { cwd: persist }).filter(
    (file) => !file.endsWith("metadata.sqlite"),
  );
  return files.reduce((sum, file) => {
    const database = new DatabaseSync(join(persist, file));
    const query =
      "SELECT (page_count - freelist_count) * page_size AS bytes FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    const bytes = Number(database.prepare(query).get()?.bytes);
    database.close();
    return sum + bytes;
  }, 0);
}
