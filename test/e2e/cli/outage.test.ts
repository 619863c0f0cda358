import { expect, test } from "vitest";
import { runCli } from "../../support/cli.ts";
import { httpConfig, manyScenarios } from "../../support/hosts.ts";
import { makeProject } from "../../support/project.ts";
import { freePort } from "../../support/server.ts";

test("an agent that cannot be reached ends a large run, and the terminal says why once", async () => {
  const config = httpConfig(`http://127.0.0.1:${await freePort()}`);
  const cwd = makeProject({ "tableread.yaml": config, "scenarios/a.yaml": manyScenarios(1000) });
  const { code, stdout } = await runCli(["run"], { cwd });
  expect([code, stdout.split("could not be reached").length]).toEqual([2, 2]);
  expect(stdout).toContain("8 trials in a row got no answer");
});
