import { integer } from "../../util/field-schemas.ts";
import { defineAssertion } from "./assertion-type.ts";

const showTurns = (count: number) => `${count} ${count === 1 ? "turn" : "turns"}`;

export const turnsUnder = defineAssertion({
  name: "turns_under",
  description: "The conversation takes fewer turns than this. An opening greeting is not a turn.",
  schema: integer(1),
  check(limit, { turns }) {
    const counted = turns.filter(({ turn }) => turn > 0);
    if (counted.length < limit) return undefined;
    return {
      message: `The conversation took ${showTurns(counted.length)}, and must take fewer than ${limit}`,
      expected: `fewer than ${showTurns(limit)}`,
      actual: showTurns(counted.length),
      turn: counted[limit - 1]?.turn,
    };
  },
});
