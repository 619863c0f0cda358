import { chmodSync, cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { spawnProgram } from "../../support/cli.ts";
import { IS_WINDOWS } from "../../support/platform.ts";
import { makeProject, REPOSITORY } from "../../support/project.ts";

const MICROMAMBA = `#!/bin/sh
[ "$1" = --version ] && exit 0
echo "$*" >> installs
while [ "$1" != --prefix ]; do shift; done
/bin/mkdir -p "$2/bin" && /bin/ln -s "${process.execPath}" "$2/bin/node"
`;
const ECHO = "console.log(JSON.stringify(process.argv.slice(2)), process.versions.node); process.exitCode = 7;";
const WAIT = `process.on("SIGINT", () => process.exit(130)); process.on("SIGTERM", () => process.exit(42));
console.log("waiting"); setTimeout(() => console.log("outlived"), 20_000);`;

/** The stand-in for micromamba is a shell script, which Windows cannot run. */
const withMicromamba = test.skipIf(IS_WINDOWS);

/** The real launcher around `cli`, on a Node that claims to be `version`, with only `micromamba` on the PATH. */
function installed(cli, version, micromamba?) {
  const cwd = makeProject({
    "package.json": '{ "type": "module" }',
    "dist/cli.js": cli,
    "version.js": `Object.defineProperty(process.versions, "node", { value: "${version}" });`,
    ...(micromamba && { "path/micromamba": micromamba }),
  });
  cpSync(join(REPOSITORY, "bin"), join(cwd, "bin"), { recursive: true });
  if (micromamba) chmodSync(join(cwd, "path/micromamba"), 0o755);
  const env = { PATH: join(cwd, "path"), HOME: cwd, USERPROFILE: cwd };
  const start = (...args) =>
    spawnProgram(process.execPath, ["--import", "./version.js", "bin/tableread.js", ...args], { cwd, env });
  return { cwd, start };
}

test.each(["22.19.0", "24.0.0"])("runs in place on Node %s", async (version) => {
  const result = await installed(ECHO, version).start("run").finished;
  expect(result).toMatchObject({ code: 7, stdout: `["run"] ${version}\n`, stderr: "" });
});

test.each(["20.20.2", "22.18.0"])("says how to install Node when %s is all there is", async (version) => {
  const { code, stdout, stderr } = await installed(ECHO, version).start().finished;
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain(`this is Node ${version}`);
  expect(stderr).toContain("https://nodejs.org");
});

withMicromamba("fetches a newer Node once, and passes arguments and the exit code through", async () => {
  const { cwd, start } = installed(ECHO, "20.20.2", MICROMAMBA);
  for (const _ of ["fetched", "cached"]) {
    const result = await start("a b", "$HOME").finished;
    expect(result).toMatchObject({ code: 7, stdout: `["a b","$HOME"] ${process.versions.node}\n` });
    expect(result.stderr).toContain("Node 20.20.2 is too old");
  }
  expect(readFileSync(join(cwd, "installs"), "utf8")).toMatch(/^create .* conda-forge nodejs=24\n$/);
});

test("finds a fetched Node at the top of its folder, where conda-forge puts it on Windows", async () => {
  const { cwd, start } = installed(ECHO, "20.20.2");
  mkdirSync(join(cwd, ".cache/tableread"), { recursive: true });
  symlinkSync(dirname(process.execPath), join(cwd, ".cache/tableread/nodejs-24"), "junction");
  expect(await start("a b").finished).toMatchObject({ code: 7, stdout: `["a b"] ${process.versions.node}\n` });
});

withMicromamba("falls back on advice when micromamba fails", async () => {
  const { code, stderr } = await installed(ECHO, "20.20.2", '#!/bin/sh\n[ "$1" = --version ]').start().finished;
  expect(code).toBe(2);
  expect(stderr).toMatch(/could not install nodejs=24.*nodejs\.org/s);
});

withMicromamba.each([
  ["SIGINT", 130],
  ["SIGTERM", 42],
  ["SIGKILL", null],
])("%s reaches the newer Node", async (signal, code) => {
  const { child, output, finished } = installed(WAIT, "20.20.2", MICROMAMBA).start();
  await expect.poll(() => output.stdout, { timeout: 20_000 }).toBe("waiting\n");
  child.kill(signal);
  expect(await finished).toMatchObject({ code, stdout: "waiting\n" });
});

test("hides Node's warning about SQLite, and no other", async () => {
  const cli = `process.emitWarning("SQLite is an experimental feature and might change at any time", "ExperimentalWarning");
    process.emitWarning("something else");`;
  const { stderr } = await installed(cli, "22.19.0").start().finished;
  expect(stderr).toContain("something else");
  expect(stderr).not.toContain("SQLite");
});
