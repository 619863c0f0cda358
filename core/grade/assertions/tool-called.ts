// Assertions on whether a tool call was made.

import type * as z from "zod";
import { matches } from "../../match/index.ts";
import { type Entry, entriesOf } from "../../types/transcript.ts";
import { oneOrMore } from "../../util/field-schemas.ts";
import { asList } from "../../util/json.ts";
import { defineAssertion, type Evidence, type Mismatch, type NamedTool } from "./assertion-type.ts";
import {
  callSelector,
  differsOnlyInType,
  explainAbsence,
  forbiddenCauses,
  isWanted,
  showCalls,
  showTimes,
  showWanted,
  toolsNamed,
  unrecordedDetail,
  type WantedCall,
  wantedCall,
} from "./call-matching.ts";
import { eachItem } from "./parts.ts";

const selectors = oneOrMore(callSelector);
type Selectors = z.infer<typeof selectors>;

export const toolCalled = defineAssertion({
  name: "tool_called",
  description: "The agent calls this tool, or each of a list: at least once, unless `times` is set.",
  schema: selectors,
  needs: "tool_calls",
  unmeasured: (evidence, value) => whyUnclear(value, 0, evidence),
  toolsNamed: toolsInList,
  forbids: (value, call) => wantedCalls(value).some((wanted) => wanted.times === 0 && isWanted(wanted, call)),
  check: (value, { transcript }) =>
    wantedCalls(value)
      .map((wanted) => missingCall(wanted, transcript))
      .find(Boolean),
  parts: eachItem,
});

export const toolNotCalled = defineAssertion({
  name: "tool_not_called",
  description: "The agent never makes such a call, or any of a list. With `times`, it does not make that many.",
  schema: selectors,
  needs: "tool_calls",
  unmeasured: (evidence, value) => whyUnclear(value, undefined, evidence),
  toolsNamed: toolsInList,
  forbids: (value, call) => wantedCalls(value).some((wanted) => wanted.times === undefined && isWanted(wanted, call)),
  check: (value, { transcript }) =>
    wantedCalls(value)
      .map((wanted) => forbiddenCall(wanted, transcript))
      .find(Boolean),
  parts: eachItem,
});

function wantedCalls(value: Selectors): WantedCall[] {
  return asList(value).map(wantedCall);
}

/** `timesIfForbidden` is the `times` with which the assertion forbids a call outright. */
function whyUnclear(value: Selectors, timesIfForbidden: 0 | undefined, evidence: Evidence): string | undefined {
  const wanted = wantedCalls(value);
  const forbidden = wanted.filter(({ times }) => times === timesIfForbidden);
  return unrecordedDetail(wanted, evidence) ?? differsOnlyInType(forbidden, evidence);
}

function toolsInList(value: Selectors): NamedTool[] {
  if (!Array.isArray(value)) return toolsNamed(value);
  return value.flatMap((selector, index) => toolsNamed(selector).map((tool) => ({ ...tool, path: [index] })));
}

function missingCall(wanted: WantedCall, transcript: Entry[]): Mismatch | undefined {
  const calls = entriesOf(transcript, "tool");
  const found = calls.filter((call) => isWanted(wanted, call));
  const { times } = wanted;
  if (matches(times ?? { $gte: 1 }, found.length)) return undefined;
  const expected = `a call to ${showWanted(wanted)}${times === undefined ? "" : `, ${showTimes(times)}`}`;
  if (times === undefined || found.length === 0) {
    const { message, actual, causes, turn = transcript.at(-1)?.turn } = explainAbsence(wanted, calls);
    return { message, expected, actual, turn, causes };
  }
  const call = (typeof times === "number" ? found[times] : undefined) ?? found.at(-1);
  const wouldFewerDo = found.some((_, count) => matches(times, count));
  const kind = wouldFewerDo ? "too_many_calls" : "too_few_calls";
  return {
    message: `The agent called ${showWanted(wanted)} ${showTimes(found.length)} instead of ${showTimes(times)}`,
    expected,
    actual: showCalls(found),
    turn: call?.turn,
    causes: times === 0 ? forbiddenCauses(found, wanted) : [{ kind, subject: showWanted(wanted), call }],
  };
}

function forbiddenCall(wanted: WantedCall, transcript: Entry[]): Mismatch | undefined {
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
      causes: forbiddenCauses(found, wanted),
    };
  }
  return {
    message: `The agent called ${showWanted(wanted)} ${showTimes(found.length)}, which it must not`,
    expected: `${showWanted(wanted)} not to be called ${showTimes(times)}`,
    actual,
    turn: found.at(-1)?.turn,
  };
}
