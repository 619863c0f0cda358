import * as z from "zod";
import { valueLike } from "../util/field-schemas.ts";
import { isObject, type Json, type JsonObject, own } from "../util/json.ts";
import { nearest } from "../util/text.ts";
import { under } from "./difference.ts";
import { isOperation, operators, type PatternFault } from "./operators.ts";

export function faultsIn(pattern: Json): PatternFault[] {
  if (Array.isArray(pattern)) return pattern.flatMap((item, index) => under(index, faultsIn(item)));
  if (typeof pattern === "number" && !Number.isFinite(pattern))
    return [{ path: [], message: "must be a finite number" }];
  if (!isObject(pattern)) return [];
  return Object.entries(pattern).flatMap(([key, item]) => {
    if (!key.startsWith("$")) return under(key, faultsIn(item));
    return under(key, own(operators, key)?.faults(item, faultsIn) ?? [unknownOperator(key)]);
  });
}

function unknownOperator(key: string): PatternFault {
  const names = Object.keys(operators);
  const meant = nearest(key, names);
  const advice = meant ? `did you mean ${meant}?` : `use one of ${names.join(", ")}`;
  return { path: [], message: `is not an operator: ${advice}` };
}

/** A schema for the patterns of `base`'s shape in which `find` sees no fault. */
export function checkedPattern<T extends Json>(base: z.ZodType, find: (pattern: T) => PatternFault[]): z.ZodType<T> {
  return valueLike(
    (base as z.ZodType<T>).superRefine((value, context) => {
      for (const fault of find(value)) context.addIssue({ code: "custom", ...fault });
    }),
  );
}

/** Any value, in which any part may be an operator. */
export const pattern = checkedPattern<Json>(z.unknown(), faultsIn);

const anyMap = z.record(z.string(), z.unknown());

/** Operators alone, for use beside a scalar of a fixed type. */
export const operation = checkedPattern<JsonObject>(anyMap, (value) =>
  isOperation(value) && Object.keys(value).every((key) => key.startsWith("$"))
    ? faultsIn(value)
    : [{ path: [], message: "must be a single value, or an operator such as $one_of" }],
);

/** A pattern for an object, such as a call's arguments. */
export const objectPattern = checkedPattern<JsonObject>(anyMap, faultsIn);
