import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test } from "vitest";
import { listRuns, loadRun } from "../../../client/runs/history.ts";
import { SqliteStorage } from "../../../embedded/sqlite-storage.ts";
import { Database } from "../../../worker/storage/database.ts";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { builtFile, runCli, spawnProgram } from "../../support/cli.ts";
import { httpConfig, manyScenarios, play, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { listen, sendJson } from "../../support/server.ts";

async function project(count = 1, reply = () => "ok") {
  const agent = await serving(startHttpAgent(() => ({ reply: reply() })));
  return makeProject({ "tableread.yaml": httpConfig(agent.url), "scenarios/a.yaml": manyScenarios(count) });
}

const databasesIn = (cwd) => globSync(join(cwd, ".tableread/{projects,runs}/*.sqlite"));

test("an old schema migrates whole, and a migration that fails changes nothing", () => {
  const file = join(makeProject(), "a.sqlite");
  const open = (migrations) => {
    const storage = new SqliteStorage(file, async () => {});
    onTestFinished(() => storage.close());
    return new Database(storage, migrations);
  };
  const first = ["CREATE TABLE notes (text TEXT)"];
  const second = ["ALTER TABLE notes ADD stars INTEGER DEFAULT 3"];
  const notes = (...migrations) => open(migrations).all("SELECT * FROM notes");
  open([first]).run("INSERT INTO notes VALUES ('kept')");
  expect(() => notes(first, second, ["DROP TABLE absent"])).toThrow(/absent/);
  expect(notes(first)).toEqual([{ text: "kept" }]);
  expect(notes(first, second, ["UPDATE notes SET stars = stars + 1"])).toEqual([{ text: "kept", stars: 4 }]);
});

test("a newer schema is refused and untouched, and a damaged file is explained", async () => {
  const cwd = await project();
  const { run_id } = await play(cwd);
  for (const file of databasesIn(cwd)) {
    const database = new DatabaseSync(file);
    database.exec("UPDATE schema_version SET version = 999");
    database.close();
  }
  const contents = () => databasesIn(cwd).map((file) => readFileSync(file, "base64"));
  const before = contents();
  for (const args of [["run"], ["delete", run_id]])
    expect(await runCli(args, { cwd })).toMatchObject({ code: 2, stderr: expect.stringMatching(/newer Tableread/) });
  expect(contents()).toEqual(before);

  for (const file of databasesIn(cwd)) writeFileSync(file, "no database ".repeat(500));
  expect(await runCli(["run"], { cwd })).toMatchObject({ code: 2, stderr: expect.stringMatching(/is damaged/) });
});

test("a result of a newer format is refused", async () => {
  const worker = await serving(listen((_, response) => sendJson(response, 200, { format: 2 })));
  const loading = loadRun({ cwd: await project(), env: {}, apiUrl: worker.url }, "a".repeat(20));
  await expect(loading).rejects.toThrow(/newer Tableread \(format 2/);
});

test("processes that create the folder at once all keep their runs", async () => {
  const cwd = await project(3);
  const ended = await Promise.all([1, 2, 3].map(() => runCli(["run"], { cwd })));
  expect(ended.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect((await listRuns({ cwd, env: {} })).map(({ passed }) => passed)).toEqual([3, 3, 3]);
});

test("a full disk is an error, and with room again the run is finished", async () => {
  // Each answer differs, since one that repeats is stored only once.
  const cwd = await project(30, () => `ok ${`${crypto.randomUUID()} `.repeat(1100)}`);
  const limited = ["-c", 'ulimit -f 1200; exec "$@"', "sh", process.execPath, builtFile("cli.js"), "run"];
  const full = await spawnProgram("sh", limited, { cwd }).finished;
  expect(full).toMatchObject({ code: 2, stderr: expect.stringMatching(/disk is full/) });
  expect(await loadRun({ cwd, env: {} })).toMatchObject({ interrupted: true, verdict: "errored" });
  expect((await runCli(["resume"], { cwd })).code).toBe(0);
  expect((await loadRun({ cwd, env: {} })).scenarios.flatMap(({ trials }) => trials)).toHaveLength(30);
});
