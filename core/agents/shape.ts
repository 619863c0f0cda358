import { isObject, type Json } from "../util/json.ts";

const DEPTH = 4;

/** A body's keys and types without its values, so that a user can see where the answer really is. */
export function shapeOf(value: Json, depth = DEPTH): string {
  if (Array.isArray(value)) {
    const [first] = value;
    return first === undefined ? "[]" : `[${depth ? shapeOf(first, depth - 1) : "…"}]`;
  }
  if (!isObject(value)) return value === null ? "null" : typeof value;
  const entries = Object.entries(value);
  if (entries.length === 0) return "{}";
  return depth ? `{ ${entries.map(([key, item]) => `${key}: ${shapeOf(item, depth - 1)}`).join(", ")} }` : "{ … }";
}
