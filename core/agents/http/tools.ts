import { asText, isObject, type Json, type JsonObject, tryParseJson } from "../../util/json.ts";
import { selectAll } from "../../util/json-path.ts";
import type { ToolSelector } from "./mapping.ts";

type Part = "id" | "name" | "arguments" | "result" | "error";
type Item = Partial<Record<Part, Json>> & { index?: number; unread?: JsonObject };

/** The fields of a call that could be its arguments, other than those that were `read` as something else. */
export function unreadIn(call: Json, read: (Json | undefined)[]): { unread?: JsonObject } {
  const fields = Object.entries(isObject(call) ? call : {}).flatMap(([key, value]) => {
    const data = typeof value === "string" ? tryParseJson(value) : value;
    const isCandidate = key !== "function" && isObject(data) && Object.keys(data).length > 0 && !read.includes(value);
    return isCandidate ? [[key, data]] : [];
  });
  return fields.length > 0 ? { unread: Object.fromEntries(fields) } : {};
}

function readItem(item: Json, selector: ToolSelector): Item {
  // OpenAI's form keeps the name and the arguments under `function`.
  const usual = isObject(item) ? { ...item, ...(isObject(item.function) && item.function) } : { name: item };
  const read = (part: Part) => {
    const path = selector[part];
    return (path === undefined ? (usual as Item)[part] : selectAll(item, path)[0]) ?? undefined;
  };
  const [id, args, result, error] = [read("id"), read("arguments"), read("result"), read("error")];
  return {
    // Some servers send an empty id with each later fragment.
    id: id === "" ? undefined : id,
    index: isObject(item) && typeof item.index === "number" ? item.index : undefined,
    name: read("name"),
    arguments: args,
    result,
    error,
    ...(args === undefined && unreadIn(usual, [result, error])),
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
    // OpenAI's fragments have no id, and those of parallel calls differ only in their `index`.
    const sameIndex = (call: Item) => item.id === undefined && item.index !== undefined && call.index === item.index;
    const begun = calls.findLast(sameIndex) ?? calls.findLast((call) => sameId(call, item));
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
): Item[] {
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
  return all;
}
