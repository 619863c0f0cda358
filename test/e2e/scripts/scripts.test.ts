import { chmodSync, cpSync, existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { builtPackage, spawnProgram } from "../../support/cli.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../support/project.ts";

function runScript(name, args, options?) {
  return spawnProgram(process.execPath, [join(REPOSITORY, "scripts", name), ...args], options).finished;
}

describe("the import check", () => {
  test("names each import that runs the wrong way", async () => {
    const cwd = makeProject({
      "core/a.ts": 'import { readFile } from "fs";\nimport type { B } from "../worker/b.ts";',
      "worker/b.ts": 'export const lazy = () => import("node:path");',
      "cli/deep/c.ts": '// Thin.\nimport {\n  one,\n  two,\n} from "../../core/engine.ts";',
      "report/d.ts": 'export * from "../client/e.ts";',
      "client/e.ts": 'import "@actions/core";',
    });
    const { code, stderr } = await runScript("check-imports.ts", [], { cwd });
    expect(code).toBe(1);
    expect(stderr.match(/^\S+:\d+/gm)).toEqual([
      "cli/deep/c.ts:2",
      "client/e.ts:1",
      "core/a.ts:1",
      "core/a.ts:2",
      "report/d.ts:1",
      "worker/b.ts:1",
    ]);
  });

  test("holds the folders of core/ to their layers, types included", async () => {
    const cwd = makeProject({
      "core/play/up.ts": 'import { grade } from "../grade/grade.ts";',
      "core/grade/down.ts": 'import type { Trial } from "../play/state.ts";',
      "core/stray/a.ts": "export const a = 1;",
    });
    const { code, stderr } = await runScript("check-imports.ts", [], { cwd });
    expect(code).toBe(1);
    expect(stderr.match(/^\S+\.ts/gm)).toEqual(["core/grade/down.ts", "core/stray/a.ts"]);
  });

  test("accepts core's types anywhere, and its result model as values", async () => {
    const cwd = makeProject({
      "cli/a.ts": 'import type { A } from "../core/engine.ts";\nimport { b } from "../core/types/run.ts";',
      "embedded/b.ts": 'import "node:sqlite";\nimport { app } from "../worker/app.ts";',
    });
    expect(await runScript("check-imports.ts", [], { cwd })).toMatchObject({ code: 0, stderr: "" });
  });
});

describe("the build", () => {
  test("is repeatable, and its check names changed and stray files", async () => {
    const dist = makeProject();
    cpSync(join(builtPackage(), "dist"), dist, { recursive: true });
    writeFiles(dist, { "cli.js": "edited", "old.js": "" });
    const { code, stderr } = await runScript("build.ts", [dist, "--check"]);
    expect(code).toBe(1);
    expect(stderr).toContain("(cli.js, old.js)");
  });

  test("does not empty a folder of other files", async () => {
    const folder = makeProject({ "notes.txt": "mine" });
    expect((await runScript("build.ts", [folder])).code).toBe(1);
    expect(existsSync(join(folder, "notes.txt"))).toBe(true);
  });
});

describe("deploying", () => {
  /** With a stand-in for wrangler, installed as npm does it. It answers `secret list` with `list`, or fails without one. */
  async function deploy(args, list?) {
    const cwd = makeProject({
      "wrangler.cjs": `const fs = require("node:fs"), args = process.argv.slice(2), list = ${JSON.stringify(list)};
        fs.appendFileSync("calls", args.join(" ") + "\\n");
        if (args[1] === "list") list ? console.log(JSON.stringify(list)) : process.exit(1);
        if (args[1] === "put") process.stdin.pipe(fs.createWriteStream("key"));`,
      "node_modules/.bin/wrangler": '#!/bin/sh\nexec node wrangler.cjs "$@"\n',
      "node_modules/.bin/wrangler.cmd": "@node wrangler.cjs %*\r\n",
    });
    chmodSync(join(cwd, "node_modules/.bin/wrangler"), 0o755);
    const PATH = [join(cwd, "node_modules/.bin"), dirname(process.execPath)].join(delimiter);
    const result = await runScript("deploy.ts", args, { cwd, env: { PATH } });
    const read = (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), "utf8") : undefined);
    return { ...result, calls: read("calls").trim().split("\n"), key: read("key") };
  }

  test("gives a new Worker a key without showing it, and says how to set the token", async () => {
    const { calls, key, stdout } = await deploy(["--name", "qa"], []);
    expect(calls.at(-1)).toBe("secret put TABLEREAD_SECRET_KEY --name qa");
    expect(key).toMatch(/^[0-9a-f]{64}$/);
    expect(stdout).not.toContain(key);
    expect(stdout).toContain("wrangler secret put TABLEREAD_API_TOKEN --name qa");
  });

  test("never replaces a key, even when the secrets cannot be listed", async () => {
    expect(await deploy([], [{ name: "TABLEREAD_SECRET_KEY" }])).toMatchObject({ code: 0, key: undefined });
    expect(await deploy([])).toMatchObject({ code: 1, key: undefined });
  });

  test("a dry run asks for nothing else", async () => {
    expect((await deploy(["--dry-run"])).calls).toEqual(["deploy --dry-run"]);
  });
});
