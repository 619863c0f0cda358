import { expect, test } from "vitest";
import { problemsOf } from "../../../support/compile.ts";
import { CLEAN, SAVED } from "../../../support/saved-files.ts";

test.each(Object.entries(SAVED))("files with %s have their mistakes on the same line and column", (_, files) => {
  const misspelt = (saved, path, right, wrong) => problemsOf({ ...saved, [path]: saved[path].replace(right, wrong) });
  for (const [path, right, wrong, place] of [
    ["tableread.yaml", "agents", "agnets", "1:1"],
    ["tableread.yaml", "tools_file", "tool_file", "7:5"],
    ["scenarios/a.yaml", "scenario", "senario", "1:1"],
    ["scenarios/a.yaml", "transcript_excludes", "transcript_exclude", "17:5"],
  ]) {
    expect(misspelt(files, path, right, wrong)).toContainEqual(
      expect.stringContaining(`${path}:${place} unknown key "${wrong}"`),
    );
  }
});

test("an emptied prompt and a commented JSON file are refused by name", () => {
  expect(problemsOf({ ...CLEAN, "prompt.md": "\r\n" })).toContain("tableread.yaml:6:5 prompt.md is empty");
  expect(problemsOf({ ...CLEAN, "tools.json": `// Tools\n${CLEAN["tools.json"]}` })).toContainEqual(
    expect.stringMatching(/^tools\.json:1:.*JSON has none/),
  );
});
