import { describePattern, differences, pattern, showDifferences, showValue } from "../../match/index.ts";
import { entriesOf } from "../../types/transcript.ts";
import { type Json, tryParseJson } from "../../util/json.ts";
import { asksForAbsence, lastAnswer } from "./answer.ts";
import { defineAssertion } from "./assertion-type.ts";

export const output = defineAssertion({
  name: "output",
  description: "The latest structured output matches this or, if there is none, the JSON of the last answer does.",
  schema: pattern,
  check(value, observed) {
    const reported = entriesOf(observed.transcript, "state").findLast((state) => state.output !== undefined);
    const answer = lastAnswer(observed);
    const found = reported ? reported.output : jsonIn(answer.texts);
    const { turn } = reported ?? answer;
    const expected = describePattern(value);
    if (found === undefined) {
      if (asksForAbsence(value)) return undefined;
      const actual = answer.texts.length > 0 ? `the text ${showValue(answer.texts.join("\n"))}` : "no output";
      return {
        message: "The agent gave no structured output, and its last answer is not JSON",
        expected,
        actual,
        turn,
      };
    }
    const how = showDifferences(differences(value, found));
    return how ? { message: `The output differs (${how})`, expected, actual: showValue(found), turn } : undefined;
  },
});

/** The whole answer, its last message or its one code block. Of two blocks, neither is taken. */
function jsonIn(texts: string[]): Json | undefined {
  const whole = texts.join("\n");
  const parts = whole.split("```");
  const fenced =
    parts.length >= 3
      ? parts
          .slice(1, -1)
          .join("```")
          .replace(/^json\w?/i, "")
      : "";
  return [whole, fenced, texts.at(-1) ?? ""].map(tryParseJson).find((value) => value !== undefined);
}
