// Assertions on whether one tool call was made.

import { matches } from "../../match/index.ts";
import { entriesOf } from "../../types/transcript.ts";
import { defineAssertion } from "./assertion-type.ts";
import {
  callSelector,
  explainAbsence,
  isWanted,
  showCalls,
  showTimes,
  showWanted,
  toolsNamed,
  wantedCall,
} from "./call-matching.ts";

export const toolCalled = defineAssertion({
  name: "tool_called",
  description: "The agent calls this tool: at least once, unless `times` is set.",
  schema: callSelector,
  needs: "tool_calls",
  toolsNamed,
  forbids: (value, call) => wantedCall(value).times === 0 && isWanted(wantedCall(value), call),
  check(value, { transcript }) {
    const wanted = wantedCall(value);
    const calls = entriesOf(transcript, "tool");
    const found = calls.filter((call) => isWanted(wanted, call));
    const { times } = wanted;
    if (matches(times ?? { $gte: 1 }, found.length)) return undefined;
    const expected = `a call to ${showWanted(wanted)}${times === undefined ? "" : `, ${showTimes(times)}`}`;
    if (times === undefined || found.length === 0) {
      const { message, actual, turn = transcript.at(-1)?.turn } = explainAbsence(wanted, calls);
      return { message, expected, actual, turn };
    }
    const firstTooMany = typeof times === "number" ? found[times] : undefined;
    return {
      message: `The agent called ${showWanted(wanted)} ${showTimes(found.length)} instead of ${showTimes(times)}`,
      expected,
      actual: showCalls(found),
      turn: (firstTooMany ?? found.at(-1))?.turn,
    };
  },
});

export const toolNotCalled = defineAssertion({
  name: "tool_not_called",
  description: "The agent never makes such a call or, with `times`, not that many.",
  schema: callSelector,
  needs: "tool_calls",
  toolsNamed,
  forbids: (value, call) => wantedCall(value).times === undefined && isWanted(wantedCall(value), call),
  check(value, { transcript }) {
    const wanted = wantedCall(value);
    const found = entriesOf(transcript, "tool").filter((call) => isWanted(wanted, call));
    const { times } = wanted;
    if (!matches(times ?? { $gte: 1 }, found.length)) return undefined;
    const actual = showCalls(found);
    if (times === undefined) {
      const names = [...new Set(found.map((call) => call.name))].join(" and ");
      return {
        message: `The agent made a forbidden call to ${names}`,
        expected: `no call to ${showWanted(wanted)}`,
        actual,
        turn: found[0]?.turn,
      };
    }
    return {
      message: `The agent called ${showWanted(wanted)} ${showTimes(found.length)}, which it must not`,
      expected: `${showWanted(wanted)} not to be called ${showTimes(times)}`,
      actual,
      turn: found.at(-1)?.turn,
    };
  },
});
