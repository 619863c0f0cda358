import { positive } from "../../util/field-schemas.ts";
import { defineAssertion } from "./assertion-type.ts";

export const bargeInUnderMs = defineAssertion({
  name: "barge_in_under_ms",
  description: "With audio: whenever the caller cuts in, the agent stops speaking in less than this.",
  schema: positive,
  unmeasured: ({ turns }) =>
    turns.some((turn) => turn.barge_in_ms !== undefined)
      ? undefined
      : "no interruption was measured. It needs an agent of type `media-stream`, and an `interrupt` that comes while the agent speaks",
  check(limit, { turns }) {
    const [worst] = turns.map(({ turn, barge_in_ms = 0 }) => ({ turn, ms: barge_in_ms })).sort((a, b) => b.ms - a.ms);
    if (!worst || worst.ms < limit) return undefined;
    const [expected, actual] = [`less than ${limit} ms`, `${Math.ceil(worst.ms)} ms`];
    const message = `The agent spoke on for ${actual} after the caller cut in, and must stop in ${expected}`;
    return { message, expected, actual, turn: worst.turn };
  },
});
