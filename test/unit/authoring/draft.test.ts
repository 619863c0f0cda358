import * as fc from "fast-check";
import { expect, test } from "vitest";
import { toYaml } from "../../../authoring/shared/draft.ts";
import { Problems } from "../../../core/config/problems.ts";
import { readYaml } from "../../../core/config/yaml/read.ts";
import { escapePlaceholders, fillText } from "../../../core/util/templates.ts";

test("any text survives being written and filled", async () => {
  const pieces = [
    "{{now}}",
    '{{"{{"}}',
    "{",
    "}",
    "007",
    "1.50",
    "no",
    "\n",
    "\r",
    " ",
    "#1",
    ": ",
    "<<",
    "---",
    "\0",
    "\x85",
    "\ufeff",
    "é",
    "~",
    "0x1F",
    "1e3",
    "\t",
    "'",
    "\\",
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(texts, (text) => {
      expect(readYaml("a", toYaml([{ [text]: [text] }]), new Problems())[0].value).toEqual({ [text]: [text] });
      expect(fillText(escapePlaceholders(text), { values: { now: "today" } })).toBe(text);
    }),
    { seed: 1, numRuns: 1500 },
  );
});
