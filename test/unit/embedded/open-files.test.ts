// Windows cannot remove a file that is open, and `view` opens a run's files while other processes delete them.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SqliteStorage } from "../../../embedded/sqlite-storage.ts";
import { makeProject } from "../../support/project.ts";

const open = (folder) => new SqliteStorage(join(folder, "run.sqlite"), async () => {});
const tablesOf = (storage) => storage.sql.exec("SELECT name FROM sqlite_master").toArray();

test("a database that a reader has open is deleted, and its file is gone once all have closed it", async () => {
  const folder = makeProject();
  const [owner, reader, later] = [open(folder), open(folder), open(folder)];
  owner.sql.exec("CREATE TABLE turns (text TEXT)");
  expect(tablesOf(reader)).toHaveLength(1);
  await owner.deleteAll();
  expect(tablesOf(later)).toEqual([]);
  for (const storage of [owner, later, reader]) storage.close();
  expect(readdirSync(folder)).toEqual([]);
});

test("two readers of a run that does not exist leave no file", () => {
  const folder = makeProject();
  const readers = [open(folder), open(folder)];
  for (const reader of readers) expect(tablesOf(reader)).toEqual([]);
  for (const reader of readers) reader.close();
  expect(readdirSync(folder)).toEqual([]);
});
