import { query } from "jsonpath-rfc9535";
import parse from "jsonpath-rfc9535/parser";
import type { Json } from "./json.ts";

export function selectAll(data: Json, path: string): Json[] {
  return query(data, path) as Json[];
}

export function isJsonPath(text: string): boolean {
  try {
    parse(text);
    return true;
  } catch {
    return false;
  }
}
