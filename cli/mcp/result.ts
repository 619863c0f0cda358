import type { CallToolResult } from "@modelcontextprotocol/server";
import { withoutSecrets } from "../../authoring/shared/workspace.ts";
import type { HistoryOptions } from "../../client/runs/history.ts";
import { ClientError } from "../../client/types.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { isObject, type Json } from "../../core/util/json.ts";
import { byteLength, clipBytes } from "../../report/text.ts";

export const MAX_RESULT_BYTES = 50_000;

/** Turns a tool's data into its result: JSON text without secrets, within the size limit. */
export function toolResult(workspace: HistoryOptions, data: object): CallToolResult {
  // Redact first, so that truncating cannot leave half of a secret.
  return { content: [{ type: "text", text: boundedJson(withoutSecrets(workspace, data)) }], isError: false };
}

/** The result of a tool that threw. */
export function errorResult(workspace: HistoryOptions, error: unknown): CallToolResult {
  return { ...toolResult(workspace, describeError(error)), isError: true };
}

function describeError(error: unknown): object {
  if (error instanceof InvalidInput) return { error: "The input is not valid.", diagnostics: error.diagnostics };
  return { error: error instanceof ClientError ? error.message : `Tableread failed unexpectedly: ${error}` };
}

/** Truncates long texts and lists until the JSON fits, and marks each cut. */
function boundedJson(data: object): string {
  const whole = JSON.stringify(data);
  let text = whole;
  for (let maxItems = 512; byteLength(text) > MAX_RESULT_BYTES; maxItems = Math.floor(maxItems / 2)) {
    if (maxItems === 0) return JSON.stringify({ truncated: true, start: clipBytes(whole, MAX_RESULT_BYTES / 4) });
    text = JSON.stringify({ ...(truncate(JSON.parse(whole), maxItems) as object), truncated: true });
  }
  return text;
}

/** Keeps `maxItems` of each list, and a number of bytes of each text that shrinks with it. */
function truncate(value: Json, maxItems: number): Json {
  if (typeof value === "string") return clipBytes(value, 200 + maxItems * 80, "… (cut short)");
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, truncate(item, maxItems)]));
  if (!Array.isArray(value)) return value;
  const kept = value.slice(0, maxItems).map((item) => truncate(item, maxItems));
  return value.length > maxItems ? [...kept, `… ${value.length - maxItems} more`] : kept;
}
