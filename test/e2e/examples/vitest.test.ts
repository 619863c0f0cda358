import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { builtPackage, spawnProgram } from "../../support/cli.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../support/project.ts";

function installExample() {
  const cwd = makeProject();
  const filter = (path: string) => basename(path) !== "node_modules";
  cpSync(join(REPOSITORY, "examples/vitest"), cwd, { recursive: true, filter });
  return install(cwd);
}

/** Gives a folder the built package and the checkout's Vitest. */
function install(cwd) {
  cpSync(builtPackage(), join(cwd, "node_modules/tableread"), { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules/vitest"), join(cwd, "node_modules/vitest"), "junction");
  return cwd;
}

async function runTool(cwd, script, ...args) {
  const command = [join(REPOSITORY, "node_modules", script), ...args];
  const { code, stdout, stderr } = await spawnProgram(process.execPath, command, { cwd, env: { NO_COLOR: "1" } })
    .finished;
  return { code, output: stdout + stderr };
}

test("the example passes under Vitest, and type-checks", async () => {
  const cwd = installExample();
  const { code, output } = await runTool(cwd, "vitest/vitest.mjs", "run", "--maxWorkers=2");
  expect(code, output).toBe(0);
  expect(output).toMatch(/Tests +3 passed \(3\)/);

  const typeRoots = [join(REPOSITORY, "node_modules/@types")];
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: "nodenext",
    types: ["node"],
    typeRoots,
  };
  writeFiles(cwd, { "tsconfig.json": JSON.stringify({ compilerOptions }) });
  expect(await runTool(cwd, "typescript/bin/tsc")).toEqual({ code: 0, output: "" });
});

test("it fails, and says why, when the agent is broken as its README says", async () => {
  const cwd = installExample();
  writeFiles(cwd, { "agent.ts": readFileSync(join(cwd, "agent.ts"), "utf8").replace("quantity * price", "price") });
  const { code, output } = await runTool(cwd, "vitest/vitest.mjs", "run", "--pool=threads", "orders");
  expect(code, output).toBe(1);
  expect(output).toMatch(/Tests +1 failed \| 1 passed \(2\)/);
  expect(output).toMatch(/totalIsRight failed: expected 1\.5 to be 6/);
});

test("the files that the guide shows pass", async () => {
  const guide = readFileSync(join(REPOSITORY, "docs/guides/use-the-library.md"), "utf8");
  const files = [...guide.matchAll(/^```ts\n\/\/ (\S+)\n(.*?)^```/gms)].map(([, name, code]) => [name, code]);
  const { code, output } = await runTool(install(makeProject(Object.fromEntries(files))), "vitest/vitest.mjs", "run");
  expect(code, output).toBe(0);
  expect(output).toMatch(/Tests +2 passed \(2\)/);
});
