// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's own syntax for variables
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prepareSuite } from "../../../../client/project/prepare.ts";
import { validateProject } from "../../../../client/project/validate.ts";
import { CONFIG, refusals, scenario, showProblem } from "../../../support/compile.ts";
import { makeProject } from "../../../support/project.ts";

const project = (files = {}) =>
  makeProject({ ".git/HEAD": "", "tableread.yaml": CONFIG, "scenarios/a.yaml": scenario("a"), ...files });
const prompted = (path) =>
  `agents:\n  desk:\n    type: openai\n    model: m\n    base_url: http://127.0.0.1:4310\n    prompt_file: ${path}\n`;
const refused = (cwd, options = {}) => refusals(() => prepareSuite({ cwd, env: {}, ...options }));

test("in a monorepo, paths start at the root and only what was read is uploaded", () => {
  const root = project({
    "apps/bot/tableread.yaml": prompted("../../shared/prompt.md"),
    "apps/bot/scenarios/b.yaml": scenario("b"),
    "shared/prompt.md": "Be brief.",
  });
  for (const place of [{ cwd: join(root, "apps/bot/scenarios") }, { cwd: root, paths: ["apps/bot/scenarios"] }]) {
    expect(Object.keys(prepareSuite({ ...place, env: {} }).files).sort()).toEqual([
      "apps/bot/scenarios/b.yaml",
      "apps/bot/tableread.yaml",
      "shared/prompt.md",
    ]);
  }
});

test("a link may not leave the repository, and .env is no project file", () => {
  const cwd = project({ "tableread.yaml": prompted("prompt.md") });
  symlinkSync(join(makeProject({ "other.md": "private" }), "other.md"), join(cwd, "prompt.md"));
  expect(refused(cwd)).toEqual(["tableread.yaml:6:5 prompt.md is a link to a file outside the repository"]);
  expect(refused(project({ "tableread.yaml": prompted(".env"), ".env": "A=1" }))).toEqual([
    "tableread.yaml:6:5 .env may hold secrets, and is never read as a project's file",
  ]);
});

test(".env fills in what the process does not set", () => {
  const cwd = project({
    "tableread.yaml": 'agents:\n  desk: { type: http, url: "http://127.0.0.1/${A}/${B}/${C}" }',
    ".env": "\uFEFFA=file\r\nB=file\r\nC='file'\r\n",
  });
  const { compiled } = prepareSuite({ cwd, env: { B: "process", C: "" } });
  expect(compiled.variables).toEqual({ A: "file", B: "process", C: "file" });
});

test("a wrong path is named", () => {
  const cwd = project();
  expect(refused(cwd, { paths: ["scenarios/a.yml"] })).toEqual([
    'no scenario file matches "scenarios/a.yml" (did you mean scenarios/a.yaml?)',
  ]);
  const outside = join(makeProject({ "b.yaml": scenario("b") }), "b.yaml");
  expect(refused(cwd, { config: "tableread.yaml", paths: [outside] })).toEqual([
    `"${outside}" is outside the repository`,
  ]);
  expect(refused(cwd, { config: "other.yaml" })).toEqual([
    "the config other.yaml does not exist (run Tableread in the project's folder, or give the config's path)",
  ]);
});

test("validation covers every suite and needs no variable", async () => {
  const config = `agents:\n  desk: { type: http, url: "\${URL}" }\nsuites:\n  core: {}\n  nightly: { scenarios: [more] }`;
  const validate = (more) =>
    validateProject({ cwd: project({ "tableread.yaml": config, "more/b.yaml": more }), env: {} });
  expect(await validate(scenario("b"))).toEqual({ scenarios: 2, files: 2, suites: ["core", "nightly"], warnings: [] });
  const error = await validate(scenario("b", "trails: 2")).catch((thrown) => thrown);
  expect(error.diagnostics.map(showProblem)).toEqual(['more/b.yaml:4:1 unknown key "trails" (did you mean "trials"?)']);
});

test("a named folder plays its JSON scenarios, and uploads no other JSON", () => {
  const files = {
    "scenarios/b.json": JSON.stringify({ scenario: "b", script: ["Hi"], assertions: "none" }),
    "scenarios/table.json": JSON.stringify([{ scenario: "storm", wind: 40 }]),
  };
  const inConfig = project({ ...files, "tableread.yaml": `${CONFIG}suites: { all: { scenarios: scenarios } }` });
  for (const place of [{ cwd: project(files), paths: ["scenarios"] }, { cwd: inConfig }]) {
    const prepared = prepareSuite({ ...place, env: {} });
    expect(prepared.compiled.scenarios.map(({ name }) => name)).toEqual(["a", "b"]);
    expect(Object.keys(prepared.files)).not.toContain("scenarios/table.json");
  }
  const broken = project({ "scenarios/b.json": '{ "scenario": "b", "script": [' });
  expect(refused(broken, { paths: ["scenarios"] })).toEqual([expect.stringContaining("scenarios/b.json")]);
});

test("a .env in UTF-16 is named as the cause", () => {
  const root = project({ ".env": Buffer.from("\ufeffKEY=1\r\n", "utf16le") });
  expect(refused(root)).toEqual([".env:1 .env is not UTF-8 text (save it as UTF-8)"]);
});

test.each(["\n", "\r\n", "\r"])("a .env in Windows-1252 with %j is refused at its line", (end) => {
  const root = project({ ".env": Buffer.from(`KEY=1${end}SHOP=Café${end}`, "latin1") });
  expect(refused(root)).toEqual([".env:2 .env is not UTF-8 text (save it as UTF-8)"]);
});
