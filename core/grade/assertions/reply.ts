import * as z from "zod";
import { describePattern, matches, operation, showValue } from "../../match/index.ts";
import { text } from "../../util/field-schemas.ts";
import { lastAnswer } from "./answer.ts";
import { defineAssertion } from "./assertion-type.ts";

export const reply = defineAssertion({
  name: "reply",
  description: "The whole text of the last answer matches this. Its messages are joined by line breaks.",
  schema: z.union([text, operation]),
  check(value, observed) {
    const { turn, texts } = lastAnswer(observed);
    const expected = describePattern(value);
    if (texts.length === 0) return { message: "The last answer had no text", expected, actual: "no text", turn };
    const said = texts.join("\n");
    // A YAML block ends in a line break that nobody means.
    if (matches(typeof value === "string" ? value.trim() : value, said)) return undefined;
    return { message: `The last answer was not ${expected}`, expected, actual: showValue(said), turn };
  },
});
