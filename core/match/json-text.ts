// Many frameworks give a tool's result as JSON in a string. A pattern may be about that text, or about what it holds.
import { asList, type Json, type JsonObject, tryParseJson } from "../util/json.ts";
import { type Difference, showValue } from "./difference.ts";
import { isOperation } from "./operators.ts";
import { describePattern, differences, matches } from "./pattern.ts";

/** Reads JSON that is in a string, however many times it was encoded. Any other value is returned as it is. */
export function decodeJsonText(value: Json): Json {
  const parsed = typeof value === "string" ? tryParseJson(value) : undefined;
  return parsed === undefined ? value : decodeJsonText(parsed);
}

/** Like `differences`, for a value that may be JSON in a string. */
export function differencesThroughJsonText(pattern: Json, value: Json | undefined): Difference[] {
  const decoded = typeof value === "string" ? decodeJsonText(value) : value;
  if (typeof value !== "string" || decoded === value || decoded === undefined) return differences(pattern, value);
  if (fits(pattern, value, decoded)) return [];
  const found = differences(pattern, decoded);
  return found.length > 0 ? found : [{ path: [], expected: describePattern(pattern), actual: showValue(value) }];
}

function fits(pattern: Json, text: string, decoded: Json): boolean {
  if (!isOperation(pattern)) return matches(pattern, text) || matches(pattern, decoded);
  return Object.entries(pattern as JsonObject).every(([key, operand]) => {
    if (key === "$not") return !fits(operand, text, decoded);
    if (key === "$one_of") return asList(operand).some((choice) => fits(choice, text, decoded));
    const part = { [key]: operand };
    // Text has a length and fits a schema too, but `"[]"` must not pass for a list of two.
    const isAboutShape = key === "$length" || key === "$schema";
    if (isAboutShape && typeof decoded === "object") return matches(part, decoded);
    return matches(part, text) || matches(part, decoded);
  });
}
