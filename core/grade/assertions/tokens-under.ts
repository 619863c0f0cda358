import { integer } from "../../util/field-schemas.ts";
import { defineAssertion } from "./assertion-type.ts";

export const tokensUnder = defineAssertion({
  name: "tokens_under",
  description:
    "The agent uses fewer tokens than this, input and output together. The simulator and judge are left out.",
  schema: integer(1),
  needs: "usage",
  check(limit, { turns }) {
    let total = 0;
    let reachedOn: number | undefined;
    for (const { turn, tokens = 0 } of turns) {
      total += tokens;
      if (total >= limit) reachedOn ??= turn;
    }
    if (reachedOn === undefined) return undefined;
    return {
      message: `The agent used ${total} tokens, and must use fewer than ${limit}`,
      expected: `fewer than ${limit} tokens`,
      actual: `${total} tokens`,
      turn: reachedOn,
    };
  },
});
