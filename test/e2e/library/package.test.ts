// The packed library, in a project outside the checkout that has no other dependency.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { startHttpAgent } from "../../fakes/http-agent.ts";
import { builtPackage, spawnProgram } from "../../support/cli.ts";
import { httpConfig, serving } from "../../support/hosts.ts";
import { makeProject, REPOSITORY, writeFiles } from "../../support/project.ts";
import { freePort } from "../../support/server.ts";

/** Users depend on each of these. Add to them freely, but never remove one. */
const VALUES = ["TablereadError", "grade", "run"];
const TYPES =
  `Agent AgentFunction Answer Assertion ChatMessage CheckFunction CheckResult Conversation Diagnostic Failure
GradeOptions GradeResult MockContext MockFunction RunOptions RunResult Scenario ScenarioResult ToolCall TrialResult Turn`.split(
    /\s/,
  );

const SCENARIO = "scenario: hello\nscript: [Hi]\nassertions: [{ transcript_contains: Hello }]";
const TSC = join(REPOSITORY, "node_modules/typescript/bin/tsc");
let cwd: string;

async function succeed(command, args, options = {}) {
  const { code, stdout, stderr } = await spawnProgram(command, args, { cwd, ...options }).finished;
  expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: "" });
  return stdout.trim();
}
const node = (args, options?) => succeed(process.execPath, args, options);

beforeAll(async () => {
  const env = { npm_config_offline: "true", npm_config_update_notifier: "false", npm_config_audit: "false" };
  cwd = makeProject({ "package.json": '{ "type": "module" }' });
  const tarball = await succeed("npm", ["pack", "--silent", builtPackage()], { env });
  await succeed("npm", ["install", "--silent", `./${tarball}`], { env });
  expect(readdirSync(join(cwd, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["tableread"]);
  cpSync(join(import.meta.dirname, "user"), cwd, { recursive: true });
});

test("it exports exactly these names, to import and to require", async () => {
  const types = readFileSync(join(cwd, "node_modules/tableread/dist/index.d.ts"), "utf8");
  expect(/^export \{([^}]*)\}/m.exec(types)[1].match(/\w+/g)).toEqual([...VALUES, ...TYPES].sort());
  expect(await node(["-p", 'Object.keys(require("tableread")).join()'])).toBe(VALUES.join());
  expect(await node(["-p", 'require("tableread/package.json").name'])).toBe("tableread");
});

test("the reference names every export and option", () => {
  const types = readFileSync(join(cwd, "node_modules/tableread/dist/index.d.ts"), "utf8");
  const bodies = types.match(/^interface \w+Options .*?^\}/gms).join("\n");
  const options = [...bodies.matchAll(/^ {2}(\w+)\??:/gm)].map(([, name]) => name);
  expect(options).toEqual(expect.arrayContaining(["cwd", "scenarios", "assertions"]));
  const page = readFileSync(join(REPOSITORY, "docs/reference/library.md"), "utf8");
  expect([...VALUES, ...TYPES, ...options].filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

test.each([
  ["nodenext", { module: "nodenext", exactOptionalPropertyTypes: true }],
  ["bundler", { module: "esnext", moduleResolution: "bundler", lib: ["es2022"] }],
])("a strict TypeScript project type-checks under %s, where wrong usage does not", async (name, options) => {
  const compilerOptions = { strict: true, skipLibCheck: false, noEmit: true, target: "es2022", types: [], ...options };
  writeFiles(cwd, { [`${name}.json`]: JSON.stringify({ compilerOptions, files: ["usage.ts", "wrong-usage.ts"] }) });
  await node([TSC, "--project", `${name}.json`]);
});

test("that project runs", async () => {
  const { url } = await serving(startHttpAgent(() => ({ reply: "Hello", tool_calls: [] })));
  const program = `import { main } from "./usage.ts"; console.log(await main("${url}"));`;
  expect(await node(["--no-warnings", "--input-type=module", "-e", program])).toBe("passed passed passed agent.url");
});

test("its result is the one that --json writes", async () => {
  const { url } = await serving(startHttpAgent(() => ({ reply: "Go away" })));
  const files = { "tableread.yaml": httpConfig(url), "scenarios/a.yaml": SCENARIO };
  const [forLibrary, forCommand] = [makeProject(files), makeProject(files)];
  const program = `require("tableread").run({ cwd: process.argv[1], seed: 1 }).then((result) => console.log(JSON.stringify(result)))`;
  const returned = await node(["-e", program, forLibrary]);
  const command = [join(cwd, "node_modules/tableread/bin/tableread.js"), "run", "--seed=1", "--json=out.json"];
  expect((await spawnProgram(process.execPath, command, { cwd: forCommand }).finished).code).toBe(1);
  const steady = (text) => JSON.parse(text, (key, value) => (/_(id|at|ms|seconds)$/.test(key) ? typeof value : value));
  const written = steady(readFileSync(join(forCommand, "out.json"), "utf8"));
  expect(steady(returned)).toEqual({ ...written, write_baseline: false });
});

test("processes that share a project and its agent's port all pass, silently, and are left as they were", async () => {
  const url = `http://127.0.0.1:${await freePort()}`;
  const project = makeProject({
    "tableread.yaml": httpConfig(url, { start: { command: "node agent.mjs", ready: url } }),
    "agent.mjs": `import { createServer } from "node:http";
console.log("out"); console.error("err");
createServer((_, response) => response.end('{"reply":"Hello"}')).listen(${new URL(url).port}, "127.0.0.1");`,
    "scenarios/a.yaml": SCENARIO,
  });
  const outputs = await Promise.all([1, 2, 3].map(() => node(["--trace-warnings", "undisturbed.js", project])));
  expect(outputs).toEqual(["", "", ""]);
});

test("a warning in the engine's thread, as Node 22 gives for SQLite, is not printed and holds nothing open", async () => {
  writeFiles(cwd, {
    "warn.cjs": `const { parentPort } = require("node:worker_threads");
const post = parentPort?.postMessage.bind(parentPort);
if (post) parentPort.postMessage = (answer) => {
  process.emitWarning("experimental");
  console.log("noise");
  require("node:fs").writeFileSync("warned", "");
  setTimeout(() => post(answer), 20);
};`,
  });
  const program = 'require("tableread").run({ tags: [] }).catch(({ name }) => console.log(name))';
  expect(await node(["-e", program], { env: { NODE_OPTIONS: "--require ./warn.cjs" } })).toBe("TablereadError");
  expect(readdirSync(cwd)).toContain("warned");
});

test("on too old a Node it loads, and a call says which one it needs", async () => {
  const program = `Object.defineProperty(process.versions, "node", { value: "22.18.0" });
require("tableread").run().catch((error) => console.log(error.message));`;
  expect(await node(["-e", program])).toContain("Tableread needs Node 22.19 or later, and this is Node 22.18.0.");
});
