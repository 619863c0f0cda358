import * as z from "zod";
import { describePattern, matches, operation, showValue } from "../../match/index.ts";
import { entriesOf } from "../../types/transcript.ts";
import { text } from "../../util/field-schemas.ts";
import { isObject } from "../../util/json.ts";
import { defineAssertion } from "./assertion-type.ts";

export const outcomeIs = defineAssertion({
  name: "outcome_is",
  description: "The last outcome that the agent reported, or that a signal set, matches this.",
  schema: z.union([text, operation]),
  check(value, { transcript }) {
    const last = entriesOf(transcript, "state").findLast((state) => state.outcome !== undefined);
    // Only `$exists` may hold of no outcome at all: `$not` would pass for an agent that reports nothing.
    const canHold = last !== undefined || (isObject(value) && "$exists" in value);
    if (canHold && matches(value, last?.outcome)) return undefined;
    const expected = describePattern(value);
    const actual = last ? showValue(last.outcome) : "no outcome";
    return {
      message: last
        ? `The outcome was ${actual} instead of ${expected}`
        : `The conversation had no outcome, where ${expected} was expected`,
      expected,
      actual,
      turn: (last ?? transcript.at(-1))?.turn,
    };
  },
});
