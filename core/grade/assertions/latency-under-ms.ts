import { positive } from "../../util/field-schemas.ts";
import { defineAssertion } from "./assertion-type.ts";

const UNANSWERED = ["no_answer", "no_answer_in_time", "agent_fault"];

export const latencyUnderMs = defineAssertion({
  name: "latency_under_ms",
  description: "On every turn, the agent's own time to its first output is less than this.",
  schema: positive,
  check(limit, { turns, transcript, endedBy }) {
    const expected = `less than ${limit} ms`;
    const last = turns.at(-1)?.turn;
    const isSilent = !transcript.some(({ turn, role }) => turn === last && role !== "caller");
    // An answer without words, such as structured output, arrives when its turn ends.
    const [worst] = turns
      .map(({ turn, first_ms, last_ms }) => ({ turn, ms: first_ms ?? last_ms }))
      .sort((a, b) => b.ms - a.ms);
    if (!worst || (isSilent && UNANSWERED.includes(endedBy))) {
      return { message: "The agent gave no answer to time", expected, actual: "no answer", turn: last };
    }
    if (worst.ms < limit) return undefined;
    const actual = `${Math.ceil(worst.ms)} ms`;
    const message = `The agent took ${actual} to start answering, and must take ${expected}`;
    return { message, expected, actual, turn: worst.turn };
  },
});
