import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { startModel } from "../../fakes/model.ts";
import { runCli } from "../../support/cli.ts";
import { modelConfig, serving } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";

test("the command prints unless it is told to save", async () => {
  const draft = "scenario: a\nscript: [Hi]\nassertions: [{ transcript_contains: 19.90 }]\n";
  const model = await serving(startModel(() => JSON.stringify({ scenarios: [draft] })));
  const tools = [{ name: "find", parameters: { type: "object" } }];
  const project = { cwd: makeProject({ "tableread.yaml": modelConfig(model.url, { tools }) }) };
  expect((await runCli(["generate", "--focus", "tools"], project)).stdout).toContain("scenario: a\n");
  expect(readdirSync(project.cwd)).toEqual(["tableread.yaml"]);
  expect((await runCli(["generate", "--save"], project)).code).toBe(0);
  expect((await runCli(["validate"], project)).stdout).toContain("1 scenario in 1 file");
});
