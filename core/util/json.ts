import * as z from "zod";
import { LIMITS } from "./limits.ts";

export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** Types a value that came from `JSON.parse`. It checks nothing, since such a value is JSON already. */
export const parsedJson = z.unknown() as z.ZodType<Json>;
export const parsedJsonObject = z.record(z.string(), parsedJson);

/** A list in outside data, where null or a missing field means an empty one. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Parses JSON, or returns undefined if it is invalid or nested so deeply that walking it could overflow the stack. */
export function tryParseJson(text: string, depth: number = LIMITS.jsonDepth): Json | undefined {
  try {
    const value: Json = JSON.parse(text);
    return text.length > 2 * depth && isDeeper(value, depth) ? undefined : value;
  } catch {
    return undefined;
  }
}

/** Reads a value that a person typed. It stays text unless JSON writes it the same way, so `01234` and `1.50` do. */
export function typedValue(text: string): Json {
  const value = tryParseJson(text);
  return value != null && JSON.stringify(value) === text ? value : text;
}

/** Parses JSON that is known to be valid. An integer too large for a number, such as a 64-bit id, becomes a string. */
export function parseKeepingIds(text: string): Json {
  return JSON.parse(text, (_, value, { source = "" }: { source?: string } = {}) =>
    /^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? source : value,
  );
}

function isDeeper(value: Json, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((item) => isDeeper(item, depth - 1));
}

/** Returns a string unchanged, and any other value as JSON. */
export function asText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Reads an own property. Use it for a key that a user chose, so that `constructor` is not found on the prototype. */
export function own<T>(record: Record<string, T> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Wraps a single value in a list. Undefined becomes an empty list. */
export function asList<T>(value: T | T[] | undefined): T[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

/** Copies plain data, passing every string through `change` and every key through `changeKey`. */
export function mapStrings<T>(value: T, change: (text: string) => unknown, changeKey = (key: string) => key): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, changeKey)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [changeKey(key), mapStrings(item, change, changeKey)]),
  ) as T;
}

/** Serializes with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, item) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
}
