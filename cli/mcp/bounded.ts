import { isObject, type Json } from "../../core/util/json.ts";
import { byteLength, clipBytes } from "../../report/text.ts";

export const MOST_RESULT_BYTES = 50_000;

/** JSON text within the limit. Long texts and lists are cut until it fits, and each cut says so. */
export function boundedJson(data: object): string {
  const whole = JSON.stringify(data);
  let text = whole;
  for (let room = 512; byteLength(text) > MOST_RESULT_BYTES; room = Math.floor(room / 2)) {
    if (room === 0) return JSON.stringify({ truncated: true, start: clipBytes(whole, MOST_RESULT_BYTES / 4) });
    text = JSON.stringify({ ...(cut(JSON.parse(whole), room) as object), truncated: true });
  }
  return text;
}

function cut(value: Json, room: number): Json {
  if (typeof value === "string") return clipBytes(value, 200 + room * 80, "… (cut short)");
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, cut(item, room)]));
  if (!Array.isArray(value)) return value;
  const kept = value.slice(0, room).map((item) => cut(item, room));
  return value.length > room ? [...kept, `… ${value.length - room} more`] : kept;
}
