import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadRun } from "../../../client/runs/history.ts";
import { runCli } from "../../support/cli.ts";
import { git } from "../../support/git.ts";
import { play } from "../../support/hosts.ts";
import { EDIT, PROMPT, promptedProject } from "../../support/prompted.ts";

test("an edit that does not apply is asked for again, and only a diff comes of it", async () => {
  const wrong = { reason: "", edits: [{ find: "coffee", replace: "" }] };
  const { cwd, asked } = await promptedProject([wrong, { reason: "No \u001b[2J jasmine.", edits: [EDIT] }]);
  await play(cwd);
  const before = readdirSync(cwd);
  const { code, stdout } = await runCli(["suggest"], { cwd });
  expect(stdout).toContain(
    "--- a/prompt.md\n+++ b/prompt.md\n@@ -1,2 +1,2 @@\n Sell tea.\r\n-Offer mint.\r\n+Offer jasmine.\r\n",
  );
  expect(stdout).toMatch(/No \\u001b.*has not been measured/s);
  expect(JSON.parse(asked[0].lastUser).failures).toMatchObject([{ scenario: "jasmine" }]);
  expect(asked[1].lastUser).toContain("not in the prompt");
  expect([code, readdirSync(cwd)]).toEqual([0, before]);
});

test("the printed diff applies to a prompt with a byte order mark, tabs and CRLF", async () => {
  const { cwd } = await promptedProject();
  const prompt = `\ufeff\t${PROMPT}`;
  writeFileSync(join(cwd, "prompt.md"), prompt);
  await play(cwd);
  writeFileSync(join(cwd, "change.patch"), (await runCli(["suggest"], { cwd })).stdout);
  git(cwd, "init");
  git(cwd, "apply", "change.patch");
  expect(readFileSync(join(cwd, "prompt.md"), "utf8")).toBe(prompt.replace("mint", "jasmine"));
});

test("--apply adds a version, and says what it fixed and broke", async () => {
  const { cwd, config } = await promptedProject();
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  const { run_id } = await play(cwd);
  const { code, stdout } = await runCli(["suggest", "--apply"], { cwd });
  expect([code, stdout]).toEqual([1, expect.stringContaining("Fixed: jasmine\nBroke: mint\n")]);
  const added = '    versions:\r\n      suggestion-1: { prompt_file: "prompt.suggestion-1.md" }\r\n';
  expect(read("tableread.yaml")).toBe(config.replace("models:", `${added}models:`));
  expect([read("prompt.md"), read("prompt.suggestion-1.md")]).toEqual([PROMPT, PROMPT.replace("mint", "jasmine")]);
  expect(await loadRun({ cwd, env: {} })).toMatchObject({ version: "suggestion-1", write_baseline: false });

  await play(cwd, { names: ["jasmine"] });
  const again = JSON.parse((await runCli(["suggest", "--apply", "--json"], { cwd })).stdout);
  expect(again.run_id).not.toBe(run_id);
  expect(again.tried).toMatchObject({
    version: "suggestion-2",
    fixed: ["jasmine"],
    failing_without_comparison: ["mint"],
  });
});

test.each([
  ["mint", "timeout_seconds: 20", ["mint"]],
  ["jasmine", "timeout_seconds: 20", ["mint"]],
  ["jasmine", "prompt_file: calls.md", []],
])("--apply tries a prompt on each channel that reads it: %s on a call, with %s", async (onCall, voice, broke) => {
  const { cwd, config } = await promptedProject();
  const scenarios = join(cwd, "scenarios/a.yaml");
  writeFileSync(join(cwd, "calls.md"), PROMPT);
  writeFileSync(join(cwd, "tableread.yaml"), config.replace("models:", `    voice: { ${voice} }\r\nmodels:`));
  writeFileSync(scenarios, readFileSync(scenarios, "utf8").replace(`scenario: ${onCall}`, "$&\nchannel: voice"));
  await play(cwd);
  const { tried } = JSON.parse((await runCli(["suggest", "--apply", "--json"], { cwd })).stdout);
  expect(tried).toMatchObject({ fixed: ["jasmine"], broke });
});
