// Building blocks for parsing the frameworks' events.
import * as z from "zod";
import { asText, isObject, type Json, parsedJson } from "../../util/json.ts";

/** A server written in Python sends null for a field that it leaves out. */
export const maybeText = z.string().nullish();
export const maybeJson = parsedJson.optional();
export const maybeFlag = z.boolean().nullish();

/** Parses the events that `union` has a `type` for. One of any other type becomes undefined, since frameworks add more. */
export function knownEvents<Union extends z.ZodDiscriminatedUnion<readonly z.ZodObject[]>>(union: Union) {
  const isKnown = (type: string) => union.options.some((option) => z.safeParse(option.shape.type, type).success);
  const isUnknown = (value: unknown) => isObject(value) && typeof value.type === "string" && !isKnown(value.type);
  return z.preprocess((value) => (isUnknown(value) ? undefined : value), union.optional());
}

/** The question in what an agent paused with: a string, the usual field of a map, or else all of it as JSON. */
export function questionIn(value: Json): string {
  const fields = isObject(value) ? [value.question, value.message, value.prompt] : [];
  return fields.find((field) => typeof field === "string") ?? asText(value);
}
