// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the config's own syntax for variables
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { prepareSuite } from "../../../client/project/prepare.ts";
import { unusedFileWarnings } from "../../../client/project/unused-files.ts";
import { CONFIG, scenario } from "../../support/compile.ts";
import { makeProject } from "../../support/project.ts";

const B = scenario("b");

function prepare(files, { inGit = true, folder = ".", ...selection } = {}) {
  const root = makeProject({ "tableread.yaml": CONFIG, "scenarios/a.yaml": scenario("a"), ...files });
  if (inGit) execFileSync("git", ["init", "-q"], { cwd: root });
  return prepareSuite({ cwd: join(root, folder), env: {}, ...selection }, true);
}

const unused = async (files, options = {}) =>
  (await unusedFileWarnings(prepare(files, options))).map(({ file }) => file);

describe.each([true, false])("in a git repository: %s", (inGit) => {
  test("misplaced and misnamed scenario files are found, and not uploaded", async () => {
    const files = {
      "b.yaml": `# About b.\n${B}`,
      "scenario/b.yaml": "- scenario: b\n  persona: { goal: Hire }\n",
      "scenarios/b.json": JSON.stringify({ scenario: "b", script: ["Hi"] }),
      "scenarios/c.YAML": B,
      "scenarios/d.yaml.txt": B,
      "scenarios/e.yaml.bak": B,
      "scenarios/f": B,
      "scenarios/g.yam": "scenario: g\nscript: [not closed\n",
    };
    const prepared = prepare(files, { inGit });
    const warnings = await unusedFileWarnings(prepared);
    expect(warnings.map(({ file }) => file)).toEqual(Object.keys(files));
    expect(warnings[0]).toMatchObject({ line: 2, column: 1, source: "scenario: b" });
    expect(Object.keys(prepared.files).sort()).toEqual(["scenarios/a.yaml", "tableread.yaml"]);
  });

  test("other files are left alone", async () => {
    const files = {
      "node_modules/x/b.yaml": B,
      "scenarios/README.md": B,
      "scenarios/a.yaml.bak": scenario("a"),
      "scenarios/table.json": JSON.stringify([{ scenario: "storm", wind: 40 }]),
      "molecule.yml": "scenario:\n  name: default\nscript: x\n",
      "ci.yml": "test:\n  scenario: a\n  script: make\n",
      "apps/bot/tableread.yaml": CONFIG,
      "apps/bot/drafts/b.yaml": B,
    };
    expect(await unused(files, { inGit })).toEqual([]);
  });
});

test("a file that git ignores is left alone", async () => {
  expect(await unused({ ".gitignore": "tmp/\n", "tmp/b.yaml": B })).toEqual([]);
});

test("every suite counts, with its exclusions and the files that its scenarios name", async () => {
  const suites = `suites:
  core: { scenarios: [scenarios, "!drafts", "!**/*.off"] }
  nightly: { scenarios: nightly }
  local: { scenarios: "local/\${WHO}/*.yaml" }`;
  const files = {
    "tableread.yaml": CONFIG + suites,
    "drafts/deep/b.YAML": B,
    "scenarios/b.yaml.off": B,
    "local/ada/b.yaml": B,
    "nightly/n.yaml": "scenario: n\nscript: [{ attach: ../sample.yaml }] # not ../lost.yaml\nassertions: none",
    "sample.yaml": B,
    "lost.yaml": B,
  };
  expect(await unused(files)).toEqual(["lost.yaml"]);
});

test("a file that another config plays, or that is played by its path, is left alone", async () => {
  const reading = (pattern) => `${CONFIG}suites: { all: { scenarios: ${pattern} } }`;
  expect(await unused({ "tableread.staging.yaml": reading("staging"), "staging/b.yaml": B })).toEqual([]);
  expect(await unused({ "more/b.yaml": B }, { paths: ["more"] })).toEqual([]);
  const below = { "bot/tableread.yaml": CONFIG, "bot/scenarios/b.yaml": B, "bot/shared/b.yaml": B, "bot/lost.yaml": B };
  expect(await unused({ ...below, "tableread.yaml": reading("bot/shared") }, { folder: "bot" })).toEqual([
    "bot/lost.yaml",
  ]);
});
