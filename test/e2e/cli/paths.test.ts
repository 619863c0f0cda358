// One folder has many spellings: through a link, as macOS's /var is, in another case, or by a Windows short name.
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { IS_WINDOWS } from "../../support/platform.ts";
import { makeProject, writeFiles } from "../../support/project.ts";
import { type Listening, listen, sendJson } from "../../support/server.ts";

let agent: Listening;
beforeAll(async () => {
  agent = await listen((_, response) => sendJson(response, 200, { reply: "Hi" }));
});
afterAll(() => agent.close());

const scenario = (name, phrase = "Hi") =>
  JSON.stringify({ scenario: name, script: ["Hello"], assertions: [{ transcript_contains: phrase }], trials: 1 });

/** A project whose folder has a space and glob signs in its name, and a link to it. */
function project(files = {}) {
  const cwd = join(makeProject(), "My bot (v2)");
  writeFiles(cwd, {
    "tableread.yaml": JSON.stringify({ agents: { bot: { type: "http", url: agent.url } } }),
    "scenarios/a.yaml": scenario("a"),
    ...files,
  });
  const link = join(makeProject(), "link");
  symlinkSync(cwd, link, "junction");
  return { cwd, link };
}

async function played(args, cwd) {
  const json = join(makeProject(), "result.json");
  const { stdout, stderr } = await runCli(["run", ...args, "--json", json], { cwd });
  const { config, scenarios = [] } = JSON.parse(readFileSync(json, "utf8"));
  return { output: stdout + stderr, config, files: scenarios.map(({ file }) => file) };
}

test("a glob with the system's separators finds scenarios, from a link or through one", async () => {
  const { cwd, link } = project();
  const expected = { config: "tableread.yaml", files: ["scenarios/a.yaml"] };
  expect(await played([join("scenarios", "*.yaml")], link)).toMatchObject(expected);
  expect(await played([join(link, "scenarios", "*.yaml")], cwd)).toMatchObject(expected);
  expect(await played([join("**", "*.yaml")], cwd)).toMatchObject(expected);
});

test("a report's rerun command has a short path with forward slashes, and quotes that the shell reads", async () => {
  const { link } = project({ "scenarios/late fee.yaml": scenario("late", "Sorry") });
  const { output } = await played([], link);
  const file = IS_WINDOWS ? '"scenarios/late fee.yaml"' : "'scenarios/late fee.yaml'";
  expect(output).toContain(`tableread run ${file} --name late`);
});

test("a scenario is saved by a path through a link", async () => {
  const { cwd, link } = project();
  const { stderr } = await runCli(["chat", "--message", "Hello", "--save", join(link, "scenarios/new.yaml")], { cwd });
  expect(stderr).toContain("Saved scenarios/new.yaml");
});

test("two reports cannot go to one file by two spellings", async () => {
  const { cwd, link } = project();
  const { code, stderr } = await runCli(["run", "--json", "out", "--junit", join(link, "out")], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining("another report goes to the same file")]);
});

test("paths in another case give the names that are on disk", async ({ skip }) => {
  const { cwd } = project();
  skip(!existsSync(cwd.toUpperCase()), "this file system tells the cases apart");
  const args = ["SCENARIOS/A.yaml", "--config", join(cwd.toUpperCase(), "TABLEREAD.yaml")];
  expect(await played(args, cwd.toUpperCase())).toMatchObject({
    config: "tableread.yaml",
    files: ["scenarios/a.yaml"],
  });
});

test("a name that Windows forbids is refused there, and not written as a hidden stream", async ({ skip }) => {
  skip(!IS_WINDOWS, "other systems allow these names");
  const { cwd } = project();
  for (const name of ["scenarios/10:30.yaml", "scenarios/aux.yaml", "scenarios/etc./b.yaml"])
    expect((await runCli(["chat", "--message", "Hello", "--save", name], { cwd })).stderr).toContain(
      "not a name that Windows allows",
    );
});
