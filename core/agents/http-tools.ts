import { asText, isObject, type Json, type JsonObject } from "../json.ts";
import { selectAll } from "../json-path.ts";
import type { ToolSelector } from "./http-mapping.ts";

type Part = "id" | "name" | "arguments" | "result" | "error";
type Item = Partial<Record<Part, Json>>;

function readItem(item: Json, selector: ToolSelector): Item {
  // OpenAI's form keeps the name and the arguments under `function`.
  const usual = isObject(item) ? { ...item, ...(isObject(item.function) && item.function) } : { name: item };
  const read = (part: Part) => {
    const path = selector[part];
    return (path === undefined ? (usual as Item)[part] : selectAll(item, path)[0]) ?? undefined;
  };
  return {
    id: read("id"),
    name: read("name"),
    arguments: read("arguments"),
    result: read("result"),
    error: read("error"),
  };
}

function sameId(call: Item, other: Item): boolean {
  return other.id === undefined || asText(call.id ?? null) === asText(other.id);
}

const hasArguments = (call: Item) => !["", "{}"].includes(asText(call.arguments ?? ""));

/** A stream may announce a call before its arguments, or send them in fragments. */
function gatherCalls(items: Item[], mismatch: (part: string) => Error): Item[] {
  const calls: Item[] = [];
  for (const item of items) {
    const begun = calls.findLast((call) => sameId(call, item));
    if (item.name && item.id !== undefined && begun?.name === item.name && !hasArguments(begun) && hasArguments(item)) {
      Object.assign(begun, item);
    } else if (item.name) calls.push(item);
    else if (!begun || typeof item.arguments !== "string") throw mismatch("tool_calls.name");
    else begun.arguments = (typeof begun.arguments === "string" ? begun.arguments : "") + item.arguments;
  }
  return calls;
}

/** Calls in the default contract's form. Each result goes to the first call of its id that has none yet. */
export function joinToolCalls(
  calls: { items: Json[]; selector: ToolSelector },
  results: { items: Json[]; selector: ToolSelector },
  mismatch: (part: string) => Error,
): JsonObject[] {
  const all = gatherCalls(
    calls.items.map((item) => readItem(item, calls.selector)),
    mismatch,
  );
  const waiting = new Set(all);
  for (const item of results.items) {
    const { id, result, error } = readItem(item, results.selector);
    const call = [...waiting].find((candidate) => sameId(candidate, { id }));
    if (!call || (id === undefined && results.selector.id !== undefined)) throw mismatch("tool_results.id");
    waiting.delete(call);
    Object.assign(call, { result, error });
  }
  return all as JsonObject[];
}
