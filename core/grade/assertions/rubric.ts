import * as z from "zod";
import { oneOrMore, text, valueLike } from "../../util/field-schemas.ts";
import { asList } from "../../util/json.ts";
import { defineAssertion } from "./assertion-type.ts";

const scored = z.strictObject({
  criterion: text.describe("What the judge is asked about the conversation."),
  min_score: valueLike(z.number().gt(0, "must be above 0, which every score reaches").max(1))
    .optional()
    .describe("Asks the judge for a score from 0 to 1, which must reach this."),
});

export const rubric = defineAssertion({
  name: "rubric",
  description: "The judge accepts this criterion, or each of a list.",
  schema: oneOrMore(z.union([text, scored])),
  criteria: (value) =>
    asList(value).map((item) =>
      typeof item === "string"
        ? { text: item }
        : { text: item.criterion, ...(item.min_score !== undefined && { minScore: item.min_score }) },
    ),
});
