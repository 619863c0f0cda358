import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { makeProject, REPOSITORY, writeFiles } from "../../../support/project.ts";

test("the check passes on fresh schemas, and names a stale one", () => {
  const folder = makeProject();
  const script = (...args) =>
    spawnSync(process.execPath, ["scripts/schemas.ts", folder, ...args], { cwd: REPOSITORY, encoding: "utf8" });
  script();
  expect(script("--check").status).toBe(0);
  writeFiles(folder, { "config.schema.json": "{}" });
  expect(script("--check")).toMatchObject({ status: 1, stderr: expect.stringContaining("config.schema.json") });
});
