import { query } from "jsonpath-rfc9535";
import parse from "jsonpath-rfc9535/parser";
import type { Json } from "./json.ts";

export function selectAll(data: Json, path: string): Json[] {
  return query(data, path) as Json[];
}

/** Whether the path takes every item of a list or map, and so stands for a list however many there are. */
export function hasWildcard(path: string): boolean {
  return forksOf(path).some(({ rest }) => !rest.startsWith("[?"));
}

/**
 * Why a path through a list selects nothing: the list is `empty`, its items were all `filtered` out, or the path
 * `missed` in items that it did reach. Undefined when it reaches no list.
 */
export function whyNothing(data: Json, path: string): "empty" | "filtered" | "missed" | undefined {
  for (const { list, rest } of forksOf(path).toReversed()) {
    const found = selectAll(data, list);
    if (found.length === 0) continue;
    const lists = found.filter(Array.isArray);
    if (lists.length === 0) return undefined;
    const items = lists.flat();
    if (items.length === 0) return "empty";
    const filter = rest.startsWith("[?") ? firstSegment(rest) : undefined;
    if (!filter || selectAll(items, `$${filter}`).length > 0) return "missed";
    // A filter on a key that no item has is as likely to be misspelt.
    const key = /@((?:\.\w+|\[[^\]]+\])*)/.exec(filter)?.[1] ?? "";
    return isJsonPath(`$[*]${key}`) && selectAll(items, `$[*]${key}`).length > 0 ? "filtered" : "missed";
  }
  return undefined;
}

/** The path cut before each wildcard and filter. A cut inside a string or a filter leaves no valid path. */
function forksOf(path: string): { list: string; rest: string }[] {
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
