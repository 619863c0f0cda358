import { expect, test } from "vitest";
import { withVersion } from "../../../authoring/suggest/add-version.ts";
import { applyEdits } from "../../../authoring/suggest/edits.ts";

test.each([
  ["more than once", [["a", "b"]]],
  [
    "overlap",
    [
      ["a b", ""],
      ["b a", ""],
    ],
  ],
  ["change nothing", [["b", "b"]]],
  ["{{name}}", [["", "{{name}}"]]],
])("edits are rejected: %s", (reason, edits) => {
  const result = applyEdits(
    "a b a\n",
    edits.map(([find, replace]) => ({ find, replace })),
  );
  expect(result).toEqual({ problem: expect.stringContaining(reason) });
});

test.each([
  ["a:\n    x: |\n      text\n@# end\n", '    versions:\n      v: { prompt_file: "p" }\n'],
  ["a:\n    x:\n    - 1 # one@", '\n    versions:\n      v: { prompt_file: "p" }'],
  ["a:\n    versions: # none\n@    x: 1\n", '      v: { prompt_file: "p" }\n'],
  ["a:\n    versions:\n        w:\n          x: 1\n@\n    # x\n    x: 1\n", '        v: { prompt_file: "p" }\n'],
  ["a: &a { x: 1@, }\n  b: { <<: *a }\n", ', "versions": { "v": {"prompt_file":"p"} }'],
  ["a:\n    versions: {@}\n", ' "v": {"prompt_file":"p"} '],
])("a version is inserted into %j", (agents, added) => {
  const text = `agents:\n  ${agents}`;
  expect(withVersion(text.replace("@", ""), { agent: "a", name: "v", promptFile: "p" })).toBe(text.replace("@", added));
});

test("a version keeps the settings of the one that failed, and an alias is refused", () => {
  const version = { agent: "a", name: "v", promptFile: "p", basedOn: "w" };
  const text = "agents:\n  a:\n    versions: &all\n      w: { model: big }\n";
  expect(withVersion(text, version)).toContain('v: { model: "big", prompt_file: "p" }');
  expect(() => withVersion(`${text}  b:\n    versions: *all\n`, { ...version, agent: "b" })).toThrow("no alias");
});
