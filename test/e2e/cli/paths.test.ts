// One folder has many spellings: through a link, as macOS's /var is, in another case, or by a Windows short name.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { IS_WINDOWS } from "../../support/platform.ts";
import { linkTo, makeProject, writeFiles } from "../../support/project.ts";
import { type Listening, listen, sendJson } from "../../support/server.ts";

let agent: Listening;
beforeAll(async () => {
  agent = await listen((_, response) => sendJson(response, 200, { reply: "Hi" }));
});
afterAll(() => agent.close());

const scenario = (name, phrase = "Hi") =>
  JSON.stringify({ scenario: name, script: ["Hello"], assertions: [{ transcript_contains: phrase }], trials: 1 });

/** A project whose folder has a space and glob signs in its name. */
function project(files = {}) {
  const cwd = join(makeProject(), "My bot (v2)");
  writeFiles(cwd, {
    "tableread.yaml": JSON.stringify({ agents: { bot: { type: "http", url: agent.url } } }),
    "scenarios/a.yaml": scenario("a"),
    ...files,
  });
  return cwd;
}

async function played(args, cwd) {
  const json = join(makeProject(), "result.json");
  const { stdout, stderr } = await runCli(["run", ...args, "--json", json], { cwd });
  const { config, scenarios = [] } = JSON.parse(readFileSync(json, "utf8"));
  return { output: stdout + stderr, config, files: scenarios.map(({ file }) => file) };
}

const PLAYED = { config: "tableread.yaml", files: ["scenarios/a.yaml"] };

test("a glob with the system's separators finds the scenarios, and not the config", async () => {
  expect(await played([join("**", "*.yaml")], project())).toMatchObject(PLAYED);
});

test("scenarios are found from a link to the project, and through one", async () => {
  const cwd = project();
  expect(await played([join("scenarios", "*.yaml")], linkTo(cwd))).toMatchObject(PLAYED);
  expect(await played([join(linkTo(cwd), "scenarios", "*.yaml")], cwd)).toMatchObject(PLAYED);
});

test("a report's rerun command has a short path with forward slashes, and quotes that the shell reads", async () => {
  const cwd = project({ "scenarios/late fee.yaml": scenario("late", "Sorry") });
  const { output } = await played([], cwd);
  const file = IS_WINDOWS ? '"scenarios/late fee.yaml"' : "'scenarios/late fee.yaml'";
  expect(output).toContain(`tableread run ${file} --name late`);
});

test("a scenario is saved by a path through a link", async () => {
  const cwd = project();
  const { stderr } = await runCli(["chat", "--message", "Hello", "--save", join(linkTo(cwd), "scenarios/new.yaml")], {
    cwd,
  });
  expect(stderr).toContain("Saved scenarios/new.yaml");
});

test("two reports cannot go to one file by two spellings", async () => {
  const cwd = project();
  const { code, stderr } = await runCli(["run", "--json", "out", "--junit", join(linkTo(cwd), "out")], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining("another report goes to the same file")]);
});

test("paths in another case give the names that are on disk", async ({ skip }) => {
  const cwd = project();
  skip(!existsSync(cwd.toUpperCase()), "this file system tells the cases apart");
  const args = ["SCENARIOS/A.yaml", "--config", join(cwd.toUpperCase(), "TABLEREAD.yaml")];
  expect(await played(args, cwd.toUpperCase())).toMatchObject(PLAYED);
});

test("a short name leads to the project, and not past the rule that .env is never read", async ({ skip }) => {
  skip(!IS_WINDOWS, "only Windows has short names");
  const cwd = project({ ".env": "KEY=private" });
  const shortNameOf = (path) => execSync(`for %I in ("${path}") do @echo %~sI`, { encoding: "utf8" }).trim();
  skip(shortNameOf(cwd) === cwd, "this drive makes no short names");
  expect(await played([], shortNameOf(cwd))).toMatchObject(PLAYED);
  const attach = `../${basename(shortNameOf(join(cwd, ".env")))}`;
  writeFiles(cwd, {
    "scenarios/b.yaml": JSON.stringify({ scenario: "b", script: [{ caller: "Hi", attach }], assertions: "none" }),
  });
  expect((await runCli(["validate"], { cwd })).stderr).toContain("may hold secrets");
});

test("a name that Windows forbids is refused there, and not written as a hidden stream", async ({ skip }) => {
  skip(!IS_WINDOWS, "other systems allow these names");
  const cwd = project();
  for (const name of ["scenarios/10:30.yaml", "scenarios/aux.yaml", "scenarios/etc./b.yaml"])
    expect((await runCli(["chat", "--message", "Hello", "--save", name], { cwd })).stderr).toContain(
      "not a name that Windows allows",
    );
});
