import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { saveScenarios } from "../../../../authoring/shared/scenario-files.ts";
import { resolveIn } from "../../../../client/project/locate.ts";
import { prepareSuite } from "../../../../client/project/prepare.ts";
import { startBody } from "../../../../client/runs/start.ts";
import { digestsOf } from "../../../../core/config/digests.ts";
import { CONFIG, compile, scenario } from "../../../support/compile.ts";
import { linkTo, makeProject } from "../../../support/project.ts";

const project = () => makeProject({ "tableread.yaml": CONFIG, "scenarios/a.yaml": scenario("a") });

test("a path through a link to the project gets the root's spelling, and links inside it are kept", () => {
  const cwd = project();
  const link = linkTo(cwd);
  symlinkSync(join(cwd, "scenarios"), join(cwd, "alias"), "junction");
  expect(resolveIn(cwd, cwd, join(link, "alias/new/b.yaml"))).toBe(join(cwd, "alias/new/b.yaml"));
  expect(resolveIn(cwd, link, "../elsewhere")).toBe(join(cwd, "../elsewhere"));
});

test("the patterns by which a run notices deleted scenarios start at the root, however they were spelled", async () => {
  const cwd = project();
  const link = linkTo(cwd);
  const options = { cwd, env: {}, paths: [join(link, "scenarios")] };
  expect((await startBody(prepareSuite(options), options)).path_patterns).toEqual(["scenarios"]);
});

test.each([
  ["con", "con_2"],
  ["COM1", "com1_2"],
  ["confirm", "confirm"],
])("the scenario %s is saved under a name that Windows can check out", (name, file) => {
  expect(saveScenarios({ cwd: project(), env: {} }, scenario(name)).file).toBe(`scenarios/${file}.yaml`);
});

test("a checkout with Windows' line ends has the same digests, and its attachments are sent as they are", () => {
  const files = {
    "tableread.yaml": "agents:\n  desk:\n    type: openai\n    model: m\n    prompt_file: prompt.md\n",
    "prompt.md": "Be brief.\nBe kind.\n",
    "scenarios/a.yaml":
      "scenario: a\nscript:\n  - caller: |\n      Hello,\n      again\n    attach: list.csv\nassertions: none\n",
    "scenarios/list.csv": "a,b\n1,2\n",
  };
  const checkout = (end, changed = {}) =>
    compile(
      Object.fromEntries(
        Object.entries({ ...files, ...changed }).map(([path, text]) => [path, text.replaceAll("\n", end)]),
      ),
      { env: { OPENAI_API_KEY: "key" } },
    );
  const digests = (compiled) => digestsOf(compiled, { config: "tableread.yaml", revision: undefined });
  expect(digests(checkout("\r\n"))).toEqual(digests(checkout("\n")));
  expect(digests(checkout("\r\n", { "scenarios/list.csv": "a,b\n1,3\n" }))).not.toEqual(digests(checkout("\n")));
  expect(Object.values(checkout("\r\n").plan.attachments)).toEqual([btoa("a,b\r\n1,2\r\n")]);
});
