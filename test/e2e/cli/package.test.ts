import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { builtPackage, spawnProgram } from "../../support/cli.ts";
import { copyExample } from "../../support/example.ts";
import { IS_WINDOWS } from "../../support/platform.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";

// Offline and with an empty cache, an install that needed any other package would fail.
const env = { npm_config_offline: "true", npm_config_update_notifier: "false", npm_config_audit: "false" };
let repository: string;

async function run(cwd, command, ...args) {
  const { code, stdout, stderr } = await spawnProgram(command, args, { cwd, env }).finished;
  expect(code, stdout + stderr).toBe(0);
  return stdout.trim();
}

beforeAll(async () => {
  repository = makeProject();
  cpSync(builtPackage(), repository, { recursive: true });
  // Source folders must be left out of the package, and one file of each shows that.
  const sourceFiles = ["scripts/task.js", "core/types/run.ts"];
  for (const path of ["package-lock.json", ".npmrc", ".gitignore", ".gitattributes", "LICENSE", ...sourceFiles]) {
    cpSync(join(REPOSITORY, path), join(repository, path), { recursive: true });
  }
  await run(repository, "git", "init");
  await run(repository, "git", "add", ".");
  await run(repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Release");
});

const sources = {
  "npm pack": async () => join(repository, await run(repository, "npm", "pack", "--silent")),
  "a git URL": async () => `git+${pathToFileURL(repository)}`,
};

test.each(Object.keys(sources))("installed from %s, it runs the example outside the checkout", async (source) => {
  const prefix = makeProject();
  await run(prefix, "npm", "install", "--global", "--prefix", prefix, await sources[source]());
  const installed = join(prefix, IS_WINDOWS ? "." : "lib", "node_modules/tableread");
  expect(readdirSync(installed).sort()).toEqual(["LICENSE", "bin", "dist", "package.json"]);
  expect(existsSync(join(installed, "dist/THIRD-PARTY-NOTICES.txt"))).toBe(true);

  const { code, stdout, stderr } = await spawnProgram(
    join(prefix, IS_WINDOWS ? "tableread.cmd" : "bin/tableread"),
    ["run"],
    await copyExample(),
  ).finished;
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain("6 passed");
});
