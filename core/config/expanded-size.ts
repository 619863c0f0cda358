// How much data holds once everything that it repeats is written out. Aliases, defaults, a matrix and `{{name}}` can
// each turn a small file into gigabytes, so this is worked out without making the copies.
import { YamlScalar } from "../util/field-schemas.ts";
import { BYTES_PER_VALUE } from "../util/limits.ts";
import { placeholdersIn } from "../util/templates.ts";

export interface Size {
  bytes: number;
  /** How often each `{{name}}` appears. */
  placeholders: Map<string, number>;
}

/** Anything smaller is quicker to measure again than to remember. */
const REMEMBERED_BYTES = 2048;
const remembered = new WeakMap<object, Size>();

/** Measures plain data. A large map or list is walked once, however many times it is referred to. */
export function sizeOf(value: unknown): Size {
  const size = { bytes: 0, placeholders: new Map<string, number>() };
  addValue(size, value);
  return size;
}

/** The size once each placeholder is filled with as many bytes as `bytesOf` gives for its name. */
export function filledBytes({ bytes, placeholders }: Size, bytesOf: (name: string) => number): number {
  return [...placeholders].reduce((sum, [name, count]) => sum + count * bytesOf(name), bytes);
}

function addValue(size: Size, value: unknown): void {
  size.bytes += BYTES_PER_VALUE;
  if (typeof value === "string") {
    size.bytes += value.length;
    if (value.includes("{{")) for (const { name } of placeholdersIn(value)) addPlaceholder(size, name, 1);
  } else if (typeof value === "object" && value !== null && !(value instanceof YamlScalar)) {
    const { bytes, placeholders } = remembered.get(value) ?? sizeOfChildren(value);
    size.bytes += bytes;
    for (const [name, count] of placeholders) addPlaceholder(size, name, count);
  }
}

function sizeOfChildren(parent: object): Size {
  const keys = Array.isArray(parent) ? [] : Object.keys(parent);
  const size = { bytes: keys.reduce((sum, key) => sum + key.length, 0), placeholders: new Map<string, number>() };
  for (const child of Object.values(parent)) addValue(size, child);
  if (size.bytes >= REMEMBERED_BYTES) remembered.set(parent, size);
  return size;
}

function addPlaceholder({ placeholders }: Size, name: string, count: number): void {
  placeholders.set(name, (placeholders.get(name) ?? 0) + count);
}
