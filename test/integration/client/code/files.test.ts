import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { UserCode } from "../../../../client/code/index.ts";
import { prepareSuite } from "../../../../client/project/prepare.ts";
import { currentDigests } from "../../../../client/project/revision.ts";
import { validateProject } from "../../../../client/project/validate.ts";
import { ClientServices } from "../../../../client/services.ts";
import { CLIENT_ORIGIN } from "../../../../core/net/client-origin.ts";
import { CHECK_PATH } from "../../../../core/net/code-protocol.ts";
import { httpConfig, onBothHosts } from "../../../support/hosts.ts";
import { moduleConfig, scenariosOf } from "../../../support/own-code.ts";
import { makeProject } from "../../../support/project.ts";

const projectOf = (check, files) => ({
  "tableread.yaml": httpConfig("https://agent.example.com/chat"),
  "scenarios/a.yaml": `scenario: a\nscript: [hello]\nassertions:\n  - check: ${check}\n`,
  ...files,
});

const problemsOf = (files) =>
  validateProject({ cwd: makeProject(files), env: {} }).then(
    () => [],
    ({ diagnostics }) =>
      diagnostics.map(({ file, line, message, hint }) =>
        [`${file}:${line} ${message}`, hint].filter(Boolean).join("; "),
      ),
  );

const TOTAL = { "scenarios/checks.ts": "export function total() {}\nexport type Shape = {};" };

test.each([
  ["./check.ts#total", "scenarios/a.yaml:4 scenarios/check.ts does not exist; did you mean scenarios/checks.ts?"],
  ["./checks.ts#totl", 'scenarios/a.yaml:4 scenarios/checks.ts does not export "totl"; did you mean "total"?'],
  ["{ run: ./checks.ts#Shape }", expect.stringContaining('does not export "Shape"')],
  [
    "./checks.ts",
    "scenarios/a.yaml:4 scenarios/checks.ts has no default export; name an export, as in ./checks.ts#total",
  ],
  ["./checks.ts #total", expect.stringContaining("has no default export")],
  ["./checks#total", expect.stringContaining("must name a JavaScript or TypeScript file and its export")],
  ["./checks.py#total", expect.stringContaining("must name a JavaScript or TypeScript file")],
  ["../../checks.ts#total", expect.stringContaining("is outside the repository")],
  ["/../checks.ts#total", expect.stringContaining(" checks.ts does not exist")],
  ["./checks.ts#total\n    with: 40", expect.stringContaining("it goes inside the assertion")],
  ["{ run: ./checks.ts#total, args: 1 }", expect.stringContaining('"args"')],
])("validate refuses check: %s", async (check, problem) => {
  expect(await problemsOf(projectOf(check, TOTAL))).toEqual([problem]);
});

test("validate gives the line of a syntax error, and finds a missing mock or agent too", async () => {
  expect(
    await problemsOf(projectOf("./checks.ts#total", { "scenarios/checks.ts": "\nexport function total( {\n}}" })),
  ).toEqual([expect.stringMatching(/^scenarios\/checks.ts:3 scenarios\/checks.ts has a syntax error: /)]);
  expect(
    await problemsOf({
      "tableread.yaml": moduleConfig({ traces: true }),
      "agent.ts": "export const answer = () => '';",
      "scenarios/a.yaml": scenariosOf({
        a: { fixtures: { tools: { pay: { run: "./mocks.ts#pay" } } }, assertions: "none" },
      }),
    }),
  ).toEqual([
    "scenarios/a.yaml:1 scenarios/mocks.ts does not exist",
    expect.stringContaining('"traces" is for an agent that is sent requests'),
    expect.stringContaining("agent.ts has no default export"),
  ]);
});

test.each([
  ["a.ts", "const sum = () => {};\nexport { sum as total };", true],
  ["a.ts", 'export * from "./checks";', true],
  ["a.ts", 'export * from "./a.ts";', false],
  ["a.ts", "export const { total } = { total() {} };", true],
  ["a.tsx", "export const total = () => <b>1</b>;", true],
  ["a.ts", 'import { Shape } from "./checks";\nexport class total { accessor shape: Shape; }', true],
  ["a.cjs", "module.exports = { total() {} };", true],
  ["a.cjs", "module.exports = { other() {} };", false],
  ["a.js", "exports.total = () => {};", true],
  ["a.js", "exports.other = () => {};", false],
  ["a.js", "Object.assign(exports, { total() {} });", true],
  ["a.js", "function total() {}", false],
])("%s with `%s` exports total: %s", async (file, source, isValid) => {
  const problems = await problemsOf(projectOf(`./${file}#total`, { ...TOTAL, [`scenarios/${file}`]: source }));
  expect(problems).toEqual(isValid ? [] : [expect.stringContaining('does not export "total"')]);
});

test("validate finds an import of a name that has been renamed", async () => {
  const files = {
    "scenarios/checks.ts": 'import { PIN } from "./words";\nexport const total = ({ reply }) => !reply.includes(PIN);',
    "scenarios/words.ts": 'export const SECRET = "1234";',
  };
  expect(await problemsOf(projectOf("./checks.ts#total", files))).toEqual([
    expect.stringContaining('scenarios/checks.ts:1 imports "PIN", which ./words does not export'),
  ]);
});

test("validate runs none of the code, and a path with a slash first is from the root", async () => {
  const source = 'require("node:fs").writeFileSync(__dirname + "/ran", "");\nexports.total = () => {};';
  const cwd = makeProject(projectOf("/lib/checks.js#total", { "lib/checks.js": source }));
  expect((await validateProject({ cwd, env: {} })).scenarios).toBe(1);
  expect(existsSync(join(cwd, "lib/ran"))).toBe(false);
});

test("a scenario is edited by a change to its code or to what that imports, and by nothing else", async () => {
  const files = {
    "scenarios/checks.ts":
      'import type { T } from "./types";\nimport { vat } from "../src/tax.js";\nexport const total = () => vat;\n',
    "scenarios/types.ts": "export type T = 1;",
    "src/tax.ts": 'export const vat = require("./rates.json").vat;',
    "src/rates.json": '{ "vat": 20 }',
    "src/agent.ts": "",
  };
  const digestWith = async (changes) => {
    const cwd = makeProject(projectOf("./checks.ts#total", { ...files, ...changes }));
    return (await currentDigests(prepareSuite({ cwd, env: {} }), {})).suite_digest;
  };
  const before = await digestWith({});
  const isEdited = async (path, text = `${files[path]} `) => (await digestWith({ [path]: text })) !== before;
  for (const path of ["scenarios/checks.ts", "src/tax.ts", "src/rates.json"])
    expect(await isEdited(path), path).toBe(true);
  for (const path of ["scenarios/types.ts", "src/agent.ts"]) expect(await isEdited(path), path).toBe(false);
  expect(await isEdited("scenarios/checks.ts", `\uFEFF${files["scenarios/checks.ts"].replaceAll("\n", "\r\n")}`)).toBe(
    false,
  );
});

test("the source is not uploaded", () => {
  const { files } = prepareSuite({ cwd: makeProject(projectOf("./checks.ts#total", TOTAL)), env: {} });
  expect(Object.keys(files)).toContain("scenarios/checks.ts#code");
  expect(JSON.stringify(files)).not.toContain("export function");
});

test("the client runs no function that its own checkout does not name", async () => {
  const root = makeProject({ "checks.js": "exports.named = exports.other = () => true;" });
  const services = new ClientServices();
  const code = new UserCode({ root, cwd: root, env: {}, secrets: [], functions: ["checks.js#named"] }, services);
  const ask = async (name) => {
    const request = {
      conversationId: "c",
      timeoutMs: 30_000,
      function: { file: "checks.js", name, digest: "" },
      conversation: {},
    };
    const init = { method: "POST", headers: {}, body: JSON.stringify(request), signal: new AbortController().signal };
    return (await services.fetch(CLIENT_ORIGIN + CHECK_PATH, init)).text();
  };
  const answers = [await ask("named"), await ask("other")];
  await code.stop();
  expect(answers).toEqual([
    expect.stringContaining('"pass":true'),
    "this checkout's scenarios do not name checks.js#other",
  ]);
});

onBothHosts("a run that has no client", (host) => {
  const start = async (files) => {
    const response = await host.api("/v1/test-runs", { body: { project: crypto.randomUUID(), files } });
    return [response.status, await response.text()];
  };
  const REFUSED = [
    422,
    expect.stringContaining("scenarios/checks.ts#total is your own code, which only a client can run"),
  ];

  test("is refused with the reason, though it uploads the source", async () => {
    expect(await start(projectOf("./checks.ts#total", TOTAL))).toEqual(REFUSED);
  });

  test.runIf(host.name === "workerd")("is refused with the files that a client uploaded before", async () => {
    const { files } = prepareSuite({ cwd: makeProject(projectOf("./checks.ts#total", TOTAL)), env: {} });
    expect(await start(files)).toEqual(REFUSED);
  });
});
