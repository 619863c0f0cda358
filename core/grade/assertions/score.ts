import { under } from "../../match/difference.ts";
import { describePattern, differences, pattern, showDifferences, showValue } from "../../match/index.ts";
import { entriesOf } from "../../types/transcript.ts";
import { map } from "../../util/field-schemas.ts";
import { own } from "../../util/json.ts";
import { asksForAbsence } from "./answer.ts";
import { defineAssertion } from "./assertion-type.ts";

export const score = defineAssertion({
  name: "score",
  description: "The latest value of each of these scores, as the agent's own evaluators report them, matches.",
  schema: map(pattern)
    .refine((scores) => Object.keys(scores).length > 0, "must name at least one score")
    .refine(
      (scores) => Object.keys(scores).every((name) => !name.startsWith("$")),
      "must name the score, as in { relevance: { $gte: 0.8 } }",
    ),
  check(value, { transcript }) {
    const states = entriesOf(transcript, "state");
    const misses = Object.entries(value).flatMap(([name, wanted]) => {
      const state = states.findLast(({ scores }) => own(scores, name) !== undefined);
      const latest = own(state?.scores, name);
      // A null score is an evaluator that gave none.
      const isMissing = latest === undefined ? !asksForAbsence(wanted) : latest === null && wanted !== null;
      const found = isMissing
        ? [{ path: [], expected: describePattern(wanted), actual: showValue(latest) }]
        : differences(wanted, latest);
      return under(name, found).map((difference) => ({ ...difference, turn: state?.turn }));
    });
    if (misses.length === 0) return undefined;
    const reported = Object.fromEntries(states.flatMap(({ scores = {} }) => Object.entries(scores)));
    return {
      message: `The scores differ (${showDifferences(misses)})`,
      expected: describePattern(value),
      actual: Object.keys(reported).length > 0 ? showValue(reported) : "no scores",
      turn: misses[0]?.turn ?? transcript.at(-1)?.turn,
    };
  },
});
