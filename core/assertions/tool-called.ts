import { matches, showDifferences } from "../matching/index.ts";
import { entriesOf, type ToolEntry } from "../result/transcript.ts";
import { defineAssertion, type Miss } from "./assertion-type.ts";
import {
  callSelector,
  isWanted,
  nearestCall,
  showCalls,
  showTimes,
  showTool,
  showWanted,
  toolsNamed,
  type WantedCall,
  wantedCall,
} from "./calls.ts";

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
      return { expected, turn: transcript.at(-1)?.turn, ...explainAbsence(wanted, calls) };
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

function explainAbsence(wanted: WantedCall, calls: ToolEntry[]): Omit<Miss, "expected"> {
  const near = nearestCall(wanted, calls);
  if (!near) {
    const actual = calls.length ? `only ${showCalls(calls)}` : "no tool was called";
    return { message: `The agent did not call ${showTool(wanted)}`, actual };
  }
  const how = showDifferences(near.differences);
  return {
    message: `The agent called ${near.call.name} differently (${how})`,
    actual: `${how}, in ${showCalls([near.call])}`,
    turn: near.call.turn,
  };
}
