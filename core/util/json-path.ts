import { query } from "jsonpath-rfc9535";
import parse from "jsonpath-rfc9535/parser";
import type { Json } from "./json.ts";

/** Returns every value that a JSONPath selects. */
export function selectAll(data: Json, path: string): Json[] {
  return query(data, path) as Json[];
}

/** Whether the path selects all items of a list or a map. Its result is then a list, even when it has one item. */
export function hasWildcard(path: string): boolean {
  return splitsOf(path).some(({ rest }) => !rest.startsWith("[?"));
}

/**
 * Explains why a path through a list selected nothing. Returns undefined if the path reached no list.
 * - `empty`: the list has no items.
 * - `filtered`: a filter rejected every item.
 * - `missed`: the items lack a key that the path names.
 */
export function whyNoMatch(data: Json, path: string): "empty" | "filtered" | "missed" | undefined {
  for (const { list, rest } of splitsOf(path).toReversed()) {
    const found = selectAll(data, list);
    if (found.length === 0) continue;
    const lists = found.filter(Array.isArray);
    if (lists.length === 0) return undefined;
    const items = lists.flat();
    if (items.length === 0) return "empty";
    const filter = rest.startsWith("[?") ? firstSegment(rest) : undefined;
    if (!filter || selectAll(items, `$${filter}`).length > 0) return "missed";
    // If no item has the key that the filter tests, the key is probably misspelt.
    const key = /@((?:\.\w+|\[[^\]]+\])*)/.exec(filter)?.[1] ?? "";
    return isJsonPath(`$[*]${key}`) && selectAll(items, `$[*]${key}`).length > 0 ? "filtered" : "missed";
  }
  return undefined;
}

/** Splits the path before each wildcard and filter. A split inside a string or a filter is invalid, and is dropped. */
function splitsOf(path: string): { list: string; rest: string }[] {
  return [...path.matchAll(/\[[*?]|\.\*/g)]
    .map(({ index }) => ({ list: path.slice(0, index), rest: path.slice(index) }))
    .filter(({ list }) => isJsonPath(list));
}

function firstSegment(rest: string): string | undefined {
  return [...rest.matchAll(/\]/g)].map(({ index }) => rest.slice(0, index + 1)).find((part) => isJsonPath(`$${part}`));
}

export function isJsonPath(text: string): boolean {
  try {
    parse(text);
    return true;
  } catch {
    return false;
  }
}
