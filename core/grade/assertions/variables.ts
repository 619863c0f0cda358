// Assertions on the variables that the agent collected.

import * as z from "zod";
import { describePattern, differences, isOperation, showDifferences, showPath } from "../../match/index.ts";
import type { PatternError } from "../../match/operators.ts";
import { checkedPattern, validatePattern } from "../../match/pattern.ts";
import { type Entry, entriesOf } from "../../types/transcript.ts";
import { isObject, type Json, type JsonObject } from "../../util/json.ts";
import { defineAssertion, type Evidence, type Mismatch } from "./assertion-type.ts";
import { eachKey } from "./parts.ts";

export const variableEquals = defineAssertion({
  name: "variable_equals",
  beyondMessages: "variables",
  description: "The variables that the agent collected have these values.",
  schema: variablesSchema(validatePattern),
  check: checkVariables,
  parts: eachKey,
});

export const variableMatches = defineAssertion({
  name: "variable_matches",
  beyondMessages: "variables",
  description: "The variables that the agent collected match these RE2 expressions or operators.",
  schema: variablesSchema((wanted) =>
    // The file may have no `$matches` key to point at.
    validatePattern(withExpressions(wanted)).map(({ path, message }) => ({
      path: path.at(-1) === "$matches" ? path.slice(0, -1) : path,
      message,
    })),
  ),
  check: (wanted, evidence) => checkVariables(withExpressions(wanted), evidence),
  parts: eachKey,
});

/** Turns the value of `variable_matches` into a pattern. */
export function withExpressions(wanted: JsonObject): JsonObject {
  if (isOperation(wanted)) return wanted;
  return Object.fromEntries(Object.entries(wanted).map(([name, item]) => [name, asExpression(item)]));
}

/** Outside an operator, text is a regular expression. */
function asExpression(item: Json): Json {
  if (typeof item === "string") return { $matches: item };
  if (Array.isArray(item)) return item.map(asExpression);
  return isObject(item) ? withExpressions(item) : item;
}

function variablesSchema(findFaults: (wanted: JsonObject) => PatternError[]) {
  return checkedPattern<JsonObject>(z.record(z.string(), z.unknown()), (wanted) =>
    Object.keys(wanted).length ? findFaults(wanted) : [{ path: [], message: "must name at least one variable" }],
  );
}

/** The latest value of each variable that the agent collected. */
export function collectedVariables(transcript: Entry[]): JsonObject {
  const latest = new Map<string, Json>();
  for (const { variables = {}, removed_variables = [] } of entriesOf(transcript, "state")) {
    for (const name of removed_variables) latest.delete(name);
    for (const [name, value] of Object.entries(variables)) latest.set(name, value);
  }
  return Object.fromEntries(latest);
}

function checkVariables(wanted: JsonObject, { transcript }: Evidence): Mismatch | undefined {
  const states = entriesOf(transcript, "state");
  const collected = collectedVariables(transcript);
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
