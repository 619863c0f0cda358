import * as z from "zod";
import { describePattern, matches, operation, showValue } from "../../match/index.ts";
import { entriesOf, type StateEntry } from "../../types/transcript.ts";
import { flag, text } from "../../util/field-schemas.ts";
import { defineAssertion } from "./assertion-type.ts";

export const handoffTo = defineAssertion({
  name: "handoff_to",
  description: "The agent hands the caller to this target. `true` accepts any target; `false` asks for no handoff.",
  schema: z.union([flag, text, operation]),
  needs: "handoff",
  forbidsAnswer: (value, entry) => value === false && entry.role === "state" && entry.handoff !== undefined,
  check(value, { transcript }) {
    const handoffs = entriesOf(transcript, "state").filter((state) => state.handoff !== undefined);
    const targets = [...new Set(handoffs.map(showTarget))].join(" and ");
    const actual = targets ? `a handoff to ${targets}` : "no handoff";
    if (value === false) {
      if (handoffs.length === 0) return undefined;
      const message = `The agent handed off to ${targets}, which it must not`;
      return { message, expected: "no handoff", actual, turn: handoffs[0]?.turn };
    }
    if (handoffs.some(({ handoff }) => value === true || matches(value, handoff))) return undefined;
    const toWhom = value === true ? "" : ` to ${describePattern(value)}`;
    return {
      message: targets ? `The agent handed off to ${targets}, not${toWhom}` : `The agent did not hand off${toWhom}`,
      expected: `a handoff${toWhom}`,
      actual,
      turn: (handoffs.at(-1) ?? transcript.at(-1))?.turn,
    };
  },
});

function showTarget({ handoff }: StateEntry): string {
  return handoff === true ? "an unnamed target" : showValue(handoff);
}
