import { cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { deleteRun, loadRun } from "../../../client/runs/history.ts";
import { regradeRun, retryRun } from "../../../client/runs/rerun.ts";
import { mergeHistory } from "../../../embedded/merge-history.ts";
import { SqliteStorage } from "../../../embedded/sqlite-storage.ts";
import { Database } from "../../../worker/storage/database.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { httpConfig, manyScenarios, play, serving } from "../../support/hosts.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";
import { reword } from "../../support/reword.ts";

vi.setConfig({ testTimeout: 60_000 });

const STORED = join(REPOSITORY, "test/stored");

async function project() {
  const agent = { says: "ok" };
  const { url } = await serving(startHttpAgent(() => ({ reply: reword(agent.says).replace("Okay", "Yes") })));
  const cwd = makeProject({ "tableread.yaml": httpConfig(url), "scenarios/a.yaml": manyScenarios(2) });
  const fileOf = ({ run_id }) => join(cwd, `.tableread/runs/${run_id}.sqlite`);
  const isPacked = (run) => statSync(fileOf(run)).size < 20_000;
  return { agent, cwd, options: { cwd, env: { CI: "true" } }, fileOf, isPacked };
}

function change(file, statement) {
  const database = new DatabaseSync(file);
  database.exec(statement);
  database.close();
}

test("a packed run is read without a change to its file, and is compared with, regraded, retried and deleted", async () => {
  const { agent, cwd, options, fileOf, isPacked } = await project();
  const first = await play(cwd);
  const last = await play(cwd, { names: ["s1"] });
  expect([first, last].map(isPacked)).toEqual([true, false]);
  const bytes = readFileSync(fileOf(first));
  expect(await loadRun(options, first.run_id)).toEqual(first);
  expect((await regradeRun(options, first.run_id)).passed).toBe(2);

  agent.says = "no";
  const { transcript } = first.scenarios[0].trials[0];
  const failed = await play(cwd, { names: ["s0"] });
  expect(failed.scenarios[0].last_passing).toMatchObject({ run_id: first.run_id, transcript });
  expect(readFileSync(fileOf(first))).toEqual(bytes);

  agent.says = "ok";
  const retried = await retryRun({ ...options, all: true }, first.run_id);
  expect(retried.scenarios[0].trials).toMatchObject([{ transcript }, { status: "passed" }]);
  expect(await loadRun(options, first.run_id)).toEqual(retried);
  await play(cwd);
  expect(isPacked(first)).toBe(true);
  expect(await loadRun(options, first.run_id)).toEqual(retried);

  await deleteRun(options, first.run_id);
  expect(readdirSync(join(cwd, ".tableread"), { recursive: true }).join()).not.toContain(first.run_id);
});

test("a run that is open elsewhere is packed later, and one from a newer release never", async () => {
  const { cwd, fileOf, isPacked } = await project();
  const newer = await play(cwd, { names: ["s1"] });
  change(fileOf(newer), "UPDATE schema_version SET version = 999");
  const bytes = readFileSync(fileOf(newer));
  const open = await play(cwd, { names: ["s0"] });
  const reader = new SqliteStorage(fileOf(open), async () => {});
  const results = () => reader.sql.exec("SELECT status FROM results").toArray();
  expect(results()).toHaveLength(1);
  await play(cwd, { names: ["s0"] });
  expect([isPacked(open), results().length]).toEqual([false, 1]);
  reader.close();
  await play(cwd, { names: ["s0"] });
  expect(isPacked(open)).toBe(true);
  expect(readFileSync(fileOf(newer))).toEqual(bytes);
});

test("a packing that was cut short before its file shrank is finished by the next run", async () => {
  const { cwd, options, fileOf } = await project();
  const [first] = [await play(cwd), await play(cwd)];
  change(fileOf(first), "CREATE TABLE dropped AS SELECT zeroblob(150000); DROP TABLE dropped");
  expect(statSync(fileOf(first)).size).toBeGreaterThan(150_000);
  await play(cwd);
  expect(statSync(fileOf(first)).size).toBeLessThan(20_000);
  expect(await loadRun(options, first.run_id)).toEqual(first);
});

test("a packed run is merged from a cache, tells an earlier release that it is newer, and says if it is damaged", async () => {
  const { cwd, options, fileOf } = await project();
  const [first] = [await play(cwd), await play(cwd)];
  const other = makeProject({ "tableread.yaml": "" });
  mergeHistory(join(other, ".tableread"), join(cwd, ".tableread"));
  expect(await loadRun({ ...options, cwd: other }, first.run_id)).toEqual(first);

  // An earlier release knows nothing of packing, and has three migrations.
  const file = new DatabaseSync(fileOf(first));
  const sql = { exec: (query) => ({ toArray: () => file.prepare(query).all() }) };
  const earlier = new Database({ sql, transactionSync: (work) => work() }, [[], [], []]);
  expect(() => earlier.get("record")).toThrow(/newer Tableread/);
  file.close();

  change(fileOf(first), "UPDATE packed SET content = substr(content, 1, 500)");
  await expect(loadRun(options, first.run_id)).rejects.toThrow(/is damaged/);
});

test.each(readdirSync(STORED))(
  "of %s, a finished run is packed whole and an interrupted one is left",
  async (format) => {
    const { cwd, options, isPacked } = await project();
    for (const kind of ["embedded", "interrupted"])
      cpSync(join(STORED, format, kind, "storage/runs"), join(cwd, ".tableread/runs"), { recursive: true });
    const finished = JSON.parse(readFileSync(join(STORED, format, "embedded/result.json"), "utf8"));
    const [interrupted] = readdirSync(join(STORED, format, "interrupted/storage/runs"));
    await play(cwd);
    expect([finished, { run_id: interrupted.replace(".sqlite", "") }].map(isPacked)).toEqual([true, false]);
    expect(await loadRun(options, finished.run_id)).toMatchObject(finished);
  },
);

test("every kind of value, the indexes and the last id that was given out survive packing", () => {
  const file = join(makeProject(), "a.sqlite");
  const open = () => {
    const storage = new SqliteStorage(file, async () => {});
    onTestFinished(() => storage.close());
    return storage;
  };
  change(file, "CREATE TABLE a (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT UNIQUE, real REAL, bytes BLOB)");
  change(file, "CREATE INDEX by_real ON a (real)");
  change(file, "INSERT INTO a VALUES (1, 'é😀', 0.1, x'00ff'), (2, NULL, 2, x''), (7, '', 0, NULL)");
  change(file, "DELETE FROM a WHERE id = 7");
  const packer = open();
  expect(packer.packIf(() => true)).toBe(true);
  packer.close();

  const [reader, writer] = [open(), open()];
  expect([reader.sql.exec("SELECT * FROM a").toArray().length, reader.isCopy]).toEqual([2, true]);
  writer.unpack();
  for (const { sql } of [reader, writer]) {
    sql.exec("INSERT INTO a (text) VALUES ('new')");
    expect(sql.exec("SELECT id, text, real, quote(bytes) AS bytes FROM a INDEXED BY by_real").toArray()).toEqual([
      { id: 8, text: "new", real: null, bytes: "NULL" },
      { id: 1, text: "é😀", real: 0.1, bytes: "X'00FF'" },
      { id: 2, text: null, real: 2, bytes: "X''" },
    ]);
  }
});
