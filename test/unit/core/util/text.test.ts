import { expect, test } from "vitest";
import { foldText, nearest } from "../../../../core/util/text.ts";

test("folding ignores case, Unicode form, curly quotes and runs of spaces", () => {
  expect(foldText(" It’s “CAFE\u0301”\u00a0\n STRASSE ")).toBe(foldText('it\'s "café" Straße'));
  expect(foldText("money\u2011back")).toBe("money-back");
  expect(foldText("café")).not.toBe(foldText("cafe"));
});

test.each([
  ["contians", "contains"],
  ["asserts", "assertions"],
  ["ulr", "url"],
  ["timeout", "timeout_seconds"],
  ["banana", undefined],
  ["id", undefined],
])("the nearest key to %s is %s", (word, meant) => {
  expect(nearest(word, ["contains", "assertions", "url", "timeout_seconds"])).toBe(meant);
});
