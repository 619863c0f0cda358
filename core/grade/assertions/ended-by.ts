import * as z from "zod";
import { describePattern, matches, operation } from "../../match/index.ts";
import { gradedEndings } from "../../types/trial.ts";
import { oneOrMore } from "../../util/field-schemas.ts";
import { asList, isObject } from "../../util/json.ts";
import { defineAssertion } from "./assertion-type.ts";

export const endedBy = defineAssertion({
  name: "ended_by",
  description: "The conversation ends for this reason, or for one of a list.",
  schema: z.union([oneOrMore(z.enum(gradedEndings)), operation]),
  check(value, { endedBy: actual, turns }) {
    const accepted = gradedEndings.filter((ending) => asList(value).some((wanted) => matches(wanted, ending)));
    if (accepted.some((ending) => ending === actual)) return undefined;
    const expected = isObject(value) ? describePattern(value) : asList(value).join(" or ");
    const message = `The conversation was ended by ${actual}, where ${expected} was expected`;
    return { message, expected, actual, turn: turns.at(-1)?.turn };
  },
});
