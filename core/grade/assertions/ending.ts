// Assertions on how the conversation ended.

import * as z from "zod";
import { describePattern, matches, operation, showValue } from "../../match/index.ts";
import { entriesOf, type StateEntry } from "../../types/transcript.ts";
import { gradedEndings } from "../../types/trial.ts";
import { flag, oneOrMore, text } from "../../util/field-schemas.ts";
import { asList, isObject } from "../../util/json.ts";
import { defineAssertion } from "./assertion-type.ts";

export const outcomeIs = defineAssertion({
  name: "outcome_is",
  beyondMessages: "an outcome",
  description: "The last outcome that the agent reported, or that a signal set, matches this.",
  schema: z.union([text, operation]),
  check(value, { transcript }) {
    const last = entriesOf(transcript, "state").findLast((state) => state.outcome !== undefined);
    // Only `$exists` may hold of no outcome at all: `$not` would pass for an agent that reports nothing.
    const canHold = last !== undefined || (isObject(value) && "$exists" in value);
    if (canHold && matches(value, last?.outcome)) return undefined;
    const expected = describePattern(value);
    const actual = last ? showValue(last.outcome) : "no outcome";
    return {
      message: last
        ? `The outcome was ${actual} instead of ${expected}`
        : `The conversation had no outcome, where ${expected} was expected`,
      expected,
      actual,
      turn: (last ?? transcript.at(-1))?.turn,
    };
  },
});

export const endedBy = defineAssertion({
  name: "ended_by",
  beyondMessages: "why the conversation ended",
  description: "The conversation ends for this reason, or for one of a list.",
  schema: z.union([oneOrMore(z.enum(gradedEndings)), operation]),
  dependsOnCaller: true,
  check(value, { endedBy: actual, turns }) {
    const accepted = gradedEndings.filter((ending) => asList(value).some((wanted) => matches(wanted, ending)));
    if (accepted.some((ending) => ending === actual)) return undefined;
    const expected = isObject(value) ? describePattern(value) : asList(value).join(" or ");
    const message = `The conversation was ended by ${actual}, where ${expected} was expected`;
    return { message, expected, actual, turn: turns.at(-1)?.turn };
  },
});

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
      const turn = handoffs[0]?.turn;
      return {
        message,
        expected: "no handoff",
        actual,
        turn,
        causes: [{ kind: "forbidden_handoff", subject: targets, turn }],
      };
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
