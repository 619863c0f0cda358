// Some assertions hold several requirements at once. The gate compares each apart, so that one which already fails
// cannot hide another.
import { isOperation } from "../../match/index.ts";
import { isObject } from "../../util/json.ts";

/** The requirements of a value, each under a label that stays the same while the value does. */
export type Parts<Value> = [label: string, value: Value][];

/** For a list whose items must all hold. Labels count from 1. */
export function eachItem<Value>(value: Value): Parts<Value> {
  return Array.isArray(value) ? value.map((item, index) => [`${index + 1}`, [item] as Value]) : [];
}

/** For a map whose keys must all match. */
export function eachKey<Value>(value: Value): Parts<Value> {
  if (!isObject(value) || isOperation(value)) return [];
  return Object.entries(value).map(([key, item]) => [key, { [key]: item } as Value]);
}
