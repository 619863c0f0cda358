import { expect, test } from "vitest";
import { readJudgements } from "../../../../core/grade/judge/judgements.ts";

test.each([
  ["pass", 0, undefined, "unusable"],
  ["pass", "0", undefined, "unusable"],
  ["pass", 0.1, undefined, "unusable"],
  ["pass", 0, 0.7, "unusable"],
  ["fail", 1, 0.7, "unusable"],
  ["fail", 0.99, 0.7, "unusable"],
  ["pass", 0.6, undefined, "passed"],
  ["pass", undefined, undefined, "passed"],
  ["fail", 0.8, 0.7, "passed"],
  ["pass", 0.1, 0.7, "failed"],
  ["fail", 1, undefined, "failed"],
])("the verdict %s with the score %j and the minimum %s is %s", (verdict, score, minScore, expected) => {
  const read = readJudgements({ criteria: [{ id: "c1", verdict, score }] }, [{ text: "Polite", minScore }], () => 1);
  if (expected === "unusable") expect(read.problem).toContain("contradict each other");
  else expect(read.value).toMatchObject([{ passed: expected === "passed" }]);
});
