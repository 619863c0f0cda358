import { positive } from "../../util/field-schemas.ts";
import { defineAssertion } from "./assertion-type.ts";

export const durationUnderSeconds = defineAssertion({
  name: "duration_under_seconds",
  description: "The agent's own time, over all of its answers, is less than this.",
  schema: positive,
  check(limit, { turns }) {
    let totalMs = 0;
    let reachedOn: number | undefined;
    for (const { turn, last_ms } of turns) {
      totalMs += last_ms;
      if (totalMs / 1000 >= limit) reachedOn ??= turn;
    }
    if (reachedOn === undefined) return undefined;
    const actual = `${Math.round(totalMs) / 1000} s`;
    return {
      message: `The agent took ${actual} to answer, and must take less than ${limit} s`,
      expected: `less than ${limit} s`,
      actual,
      turn: reachedOn,
    };
  },
});
