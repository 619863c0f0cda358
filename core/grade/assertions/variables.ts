import * as z from "zod";
import { describePattern, differences, showDifferences, showPath } from "../../match/index.ts";
import type { PatternFault } from "../../match/operators.ts";
import { checkedPattern } from "../../match/pattern.ts";
import { entriesOf } from "../../types/transcript.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import type { Evidence, Mismatch } from "./assertion-type.ts";

export function variablesSchema(findFaults: (wanted: JsonObject) => PatternFault[]) {
  return checkedPattern<JsonObject>(z.record(z.string(), z.unknown()), (wanted) =>
    Object.keys(wanted).length ? findFaults(wanted) : [{ path: [], message: "must name at least one variable" }],
  );
}

/** Compares the latest value of each collected variable. */
export function checkVariables(wanted: JsonObject, { transcript }: Evidence): Mismatch | undefined {
  const states = entriesOf(transcript, "state");
  const latest = new Map<string, Json>();
  for (const { variables = {}, removed_variables = [] } of states) {
    for (const name of removed_variables) latest.delete(name);
    for (const [name, value] of Object.entries(variables)) latest.set(name, value);
  }
  const collected = Object.fromEntries(latest);
  const found = differences(wanted, collected);
  const [first] = found;
  if (!first) return undefined;
  const name = String(first.path[0] ?? "");
  const setBy = states.findLast(
    (state) => Object.hasOwn(state.variables ?? {}, name) || state.removed_variables?.includes(name),
  );
  const names = Object.keys(collected).join(", ") || "none";
  return {
    message: `The collected variables differ (${showDifferences(found)})`,
    expected: describePattern(wanted),
    actual:
      found.map(({ path, actual }) => `${showPath(path) || "variables"}: ${actual}`).join(", ") +
      (setBy ? "" : ` (collected: ${names})`),
    turn: (setBy ?? transcript.at(-1))?.turn,
  };
}
