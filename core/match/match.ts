import { isObject, type Json, type JsonObject, own } from "../util/json.ts";
import { composed } from "../util/text.ts";
import { type Difference, showValue, under } from "./difference.ts";
import { isOperation, operators } from "./operators.ts";

/** Where `value` departs from a pattern that the `pattern` schema accepted. Undefined is a value that is absent. */
export function differences(pattern: Json, value: Json | undefined): Difference[] {
  if (Array.isArray(pattern)) {
    if (!Array.isArray(value)) return mismatch(pattern, value);
    if (value.length === pattern.length) {
      return pattern.flatMap((item, index) => under(index, differences(item, value[index])));
    }
    return [{ path: [], expected: showList(pattern), actual: showList(value) }];
  }
  if (!isObject(pattern)) return composed(pattern) === composed(value) ? [] : mismatch(pattern, value);
  if (isOperation(pattern)) return operatorDifferences(pattern, value);
  if (!isObject(value)) return mismatch(pattern, value);
  return Object.entries(pattern).flatMap(([key, item]) => under(key, differences(item, own(value, key))));
}

export function matches(pattern: Json, value: Json | undefined): boolean {
  return differences(pattern, value).length === 0;
}

/** What a pattern asks for, worded to follow "expected". */
export function describePattern(pattern: Json): string {
  if (Array.isArray(pattern)) return `[${pattern.map(describePattern).join(", ")}]`;
  if (!isObject(pattern)) return showValue(pattern);
  const parts = Object.entries(pattern).map(
    ([key, item]) => own(operators, key)?.describe(item, describePattern) ?? `${key}: ${describePattern(item)}`,
  );
  return isOperation(pattern) ? parts.join(" and ") : `{${parts.join(", ")}}`;
}

function operatorDifferences(pattern: JsonObject, value: Json | undefined): Difference[] {
  return Object.entries(pattern).flatMap(([key, operand]) => {
    const operator = own(operators, key);
    if (!operator && key.startsWith("$")) throw new Error(`${key} is not an operator`);
    const found = operator ? operator.test(operand, value, matches) : differences({ [key]: operand }, value);
    if (typeof found !== "boolean") return found;
    return found ? [] : mismatch({ [key]: operand }, value);
  });
}

function mismatch(pattern: Json, value: Json | undefined): Difference[] {
  return [{ path: [], expected: describePattern(pattern), actual: showValue(value) }];
}

function showList(items: Json[]): string {
  return `${items.length} ${items.length === 1 ? "item" : "items"} ${showValue(items)}`;
}
