import { positive } from "../../util/field-schemas.ts";
import { defineAssertion } from "./assertion-type.ts";

export const deadAirUnderMs = defineAssertion({
  name: "dead_air_under_ms",
  description: "With audio: the longest silence while the caller waits for the agent is less than this.",
  schema: positive,
  unmeasured: ({ turns }) =>
    turns.some((turn) => turn.dead_air_ms !== undefined)
      ? undefined
      : "no audio was measured. It needs an agent of type `media-stream`; without audio, use `latency_under_ms`",
  check(limit, { turns }) {
    const [worst] = turns.map(({ turn, dead_air_ms = 0 }) => ({ turn, ms: dead_air_ms })).sort((a, b) => b.ms - a.ms);
    if (!worst || worst.ms < limit) return undefined;
    const [expected, actual] = [`less than ${limit} ms`, `${Math.ceil(worst.ms)} ms`];
    const message = `The line was silent for ${actual} while the caller waited, and must be for ${expected}`;
    return { message, expected, actual, turn: worst.turn };
  },
});
