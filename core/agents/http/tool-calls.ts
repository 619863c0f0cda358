import { asText, isObject, type Json, type JsonObject, tryParseJson } from "../../util/json.ts";
import { selectAll } from "../../util/json-path.ts";
import type { ToolSelector } from "./mapping.ts";

type ToolCallKey = "id" | "name" | "arguments" | "result" | "error";
type PartialToolCall = Partial<Record<ToolCallKey, Json>> & { index?: number; call_id?: string; unread?: JsonObject };

/**
 * For a tool call whose arguments were not found, returns the fields that might hold them, apart from those already
 * `read` as something else. A check on the arguments can then be an error, where it would have passed unnoticed.
 */
export function possibleArguments(call: Json, read: (Json | undefined)[]): { unread?: JsonObject } {
  const fields = Object.entries(isObject(call) ? call : {}).flatMap(([key, value]) => {
    const data = typeof value === "string" ? tryParseJson(value) : value;
    const isCandidate = key !== "function" && isObject(data) && Object.keys(data).length > 0 && !read.includes(value);
    return isCandidate ? [[key, data]] : [];
  });
  return fields.length > 0 ? { unread: Object.fromEntries(fields) } : {};
}

/** A call's id, under any of the names that frameworks give it. */
export function callId(call: JsonObject): { id?: string } {
  const id = ["id", "call_id", "callId", "tool_call_id", "toolCallId"].map((key) => call[key]).find(Boolean);
  return id ? { id: asText(id) } : {};
}

function readItem(item: Json, selector: ToolSelector): PartialToolCall {
  // OpenAI's format puts the name and the arguments under `function`.
  const flattened = isObject(item) ? { ...item, ...(isObject(item.function) && item.function) } : { name: item };
  const read = (key: ToolCallKey) => {
    const path = selector[key];
    return (path === undefined ? (flattened as PartialToolCall)[key] : selectAll(item, path)[0]) ?? undefined;
  };
  const [id, args, result, error] = [read("id"), read("arguments"), read("result"), read("error")];
  return {
    // Some servers send an empty id with each later fragment.
    id: id === "" ? undefined : id,
    // Fragments and results are joined by `id` alone. This shows a call that is reported again on a later turn.
    call_id: callId(flattened).id,
    index: isObject(item) && typeof item.index === "number" ? item.index : undefined,
    name: read("name"),
    arguments: args,
    result,
    error,
    ...(args === undefined && possibleArguments(flattened, [result, error])),
  };
}

function sameId(call: PartialToolCall, other: PartialToolCall): boolean {
  return other.id === undefined || asText(call.id ?? null) === asText(other.id);
}

const hasArguments = (call: PartialToolCall) => !["", "{}"].includes(asText(call.arguments ?? ""));

/** Merges items into whole calls. A stream may announce a call before its arguments, or send them in fragments. */
function mergeFragments(items: PartialToolCall[], noMatch: (key: string) => Error): PartialToolCall[] {
  const calls: PartialToolCall[] = [];
  for (const item of items) {
    // OpenAI's fragments have no id, and those of parallel calls differ only in their `index`.
    const sameIndex = (call: PartialToolCall) =>
      item.id === undefined && item.index !== undefined && call.index === item.index;
    const started = calls.findLast(sameIndex) ?? calls.findLast((call) => sameId(call, item));
    const wasAnnounced = item.name && item.id !== undefined && started?.name === item.name && !hasArguments(started);
    if (wasAnnounced && hasArguments(item)) Object.assign(started, item);
    else if (item.name) calls.push(item);
    else if (!started || typeof item.arguments !== "string") throw noMatch("tool_calls.name");
    else started.arguments = (typeof started.arguments === "string" ? started.arguments : "") + item.arguments;
  }
  return calls;
}

/**
 * Builds tool calls in the default format from what `tool_calls` and `tool_results` matched. Each result goes to the
 * first call with its id that has no result yet.
 */
export function assembleToolCalls(
  calls: { items: Json[]; selector: ToolSelector },
  results: { items: Json[]; selector: ToolSelector },
  noMatch: (key: string) => Error,
): PartialToolCall[] {
  const all = mergeFragments(
    calls.items.map((item) => readItem(item, calls.selector)),
    noMatch,
  );
  const waiting = new Set(all);
  for (const item of results.items) {
    const { id, result, error } = readItem(item, results.selector);
    const call = [...waiting].find((candidate) => sameId(candidate, { id }));
    if (!call || (id === undefined && results.selector.id !== undefined)) throw noMatch("tool_results.id");
    waiting.delete(call);
    Object.assign(call, { result, error });
  }
  return all;
}
