// A pattern is JSON in which any part may be an operator, such as { guests: { $gte: 2 } }. This file matches values
// against patterns, and validates the patterns that users write.
import * as z from "zod";
import { valueLike } from "../util/field-schemas.ts";
import { isObject, type Json, type JsonObject, own } from "../util/json.ts";
import { nearest, normalizeUnicode } from "../util/text.ts";
import { bareOperators } from "./bare-operators.ts";
import { type Difference, prefixPaths, showValue } from "./difference.ts";
import { isOperation, operators, type PatternError } from "./operators.ts";

/** Lists where `value` differs from a valid pattern. An undefined value means that it is absent. */
export function differences(pattern: Json, value: Json | undefined): Difference[] {
  if (Array.isArray(pattern)) {
    if (!Array.isArray(value)) return mismatch(pattern, value);
    if (value.length === pattern.length) {
      return pattern.flatMap((item, index) => prefixPaths(index, differences(item, value[index])));
    }
    return [{ path: [], expected: showList(pattern), actual: showList(value) }];
  }
  if (!isObject(pattern)) return normalizeUnicode(pattern) === normalizeUnicode(value) ? [] : mismatch(pattern, value);
  if (isOperation(pattern)) return operatorDifferences(pattern, value);
  if (!isObject(value)) return mismatch(pattern, value);
  return Object.entries(pattern).flatMap(([key, item]) => prefixPaths(key, differences(item, own(value, key))));
}

export function matches(pattern: Json, value: Json | undefined): boolean {
  return differences(pattern, value).length === 0;
}

/** Describes a pattern in words that can follow "expected". */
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

/** Lists the mistakes in a pattern, such as an unknown operator or a wrong operand. */
export function validatePattern(pattern: Json): PatternError[] {
  if (Array.isArray(pattern)) return pattern.flatMap((item, index) => prefixPaths(index, validatePattern(item)));
  if (typeof pattern === "number" && !Number.isFinite(pattern))
    return [{ path: [], message: "must be a finite number" }];
  if (!isObject(pattern)) return [];
  return Object.entries(pattern).flatMap(([key, item]) => {
    if (!key.startsWith("$")) return prefixPaths(key, validatePattern(item));
    return prefixPaths(key, own(operators, key)?.validate(item, validatePattern) ?? [unknownOperator(key)]);
  });
}

function unknownOperator(key: string): PatternError {
  const names = Object.keys(operators);
  const meant = nearest(key, names);
  const advice = meant ? `did you mean ${meant}?` : `use one of ${names.join(", ")}`;
  return { path: [], message: `is not an operator: ${advice}` };
}

/** Returns a schema that accepts what `base` does, provided that `validate` finds no mistake in it. */
export function checkedPattern<T extends Json>(
  base: z.ZodType,
  validate: (pattern: T) => PatternError[],
): z.ZodType<T> {
  return valueLike(
    (base as z.ZodType<T>).superRefine((value, context) => {
      for (const error of validate(value)) context.addIssue({ code: "custom", ...error });
    }),
  );
}

/** The schema of any pattern. */
export const pattern = checkedPattern<Json>(z.unknown(), validatePattern);

const anyMap = z.record(z.string(), z.unknown());

/** The schema of a map that holds only operators. Use it in a union with a scalar of a fixed type. */
export const operation = checkedPattern<JsonObject>(anyMap, (value) => {
  if (isOperation(value) && Object.keys(value).every((key) => key.startsWith("$"))) return validatePattern(value);
  const example = bareOperators(value)?.meant ?? "$one_of";
  return [{ path: [], message: `must be a single value, or an operator such as ${example}` }];
});

/** The schema of a pattern for an object, such as a tool call's arguments. */
export const objectPattern = checkedPattern<JsonObject>(anyMap, validatePattern);
