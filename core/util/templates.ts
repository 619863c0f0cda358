import { asText, isObject, type Json, type JsonObject, mapStrings, own } from "./json.ts";

const PLACEHOLDER = /\{\{\s*([\p{L}_][\p{L}\p{M}\p{N}_.-]*)\s*\}\}/gu;
const ONLY_A_PLACEHOLDER = new RegExp(`^${PLACEHOLDER.source}$`, "u");
const BRACES = '{{"{{"}}';
const PLACEHOLDER_OR_BRACES = new RegExp(`${PLACEHOLDER.source}|${BRACES.replace(/[{}]/g, "\\$&")}`, "gu");

export interface Scope {
  values: JsonObject;
  /** How a number was typed, where that is not how it prints: `19.90`. */
  spellings?: Record<string, string>;
}

/** `a.b` is the variable of that name or else `b` inside `a`. */
export function lookUp(scope: Scope, name: string): Json | undefined {
  if (Object.hasOwn(scope.values, name)) return scope.values[name];
  return name.split(".").reduce<Json | undefined>((value, key) => {
    if (Array.isArray(value)) return value[Number(key)];
    return isObject(value) ? own(value, key) : undefined;
  }, scope.values);
}

export function placeholdersIn(template: string): { name: string; offset: number }[] {
  return [...template.matchAll(PLACEHOLDER)].map((match) => ({ name: match[1] as string, offset: match.index }));
}

/** The name in a text that is one placeholder and nothing else. */
export function soleName(template: string): string | undefined {
  return ONLY_A_PLACEHOLDER.exec(template)?.[1];
}

/** Replaces known names in one pass, and leaves everything else as typed. */
export function fillText(template: string, scope: Scope): string {
  return template.replace(PLACEHOLDER_OR_BRACES, (typed, name: string | undefined) => {
    if (name === undefined) return "{{";
    const value = lookUp(scope, name);
    return value === undefined ? typed : (own(scope.spellings, name) ?? asText(value));
  });
}

/** Writes data so that filling it changes nothing, whatever the variables. */
export function verbatim<T>(data: T): T {
  return mapStrings(data, (text) => text.replace(PLACEHOLDER_OR_BRACES, (typed) => BRACES + typed.slice(2)));
}

/** Fills every string of a JSON template. One that is only a placeholder becomes the value, with its type. */
export function fillValue(template: Json, scope: Scope): Json {
  return mapStrings(template, (text) => {
    const name = soleName(text);
    const value = name === undefined ? undefined : lookUp(scope, name);
    return value === undefined ? fillText(text, scope) : value;
  });
}

/** As `fillText`, for a checked template: what has no value yet is left out. */
export function fillWith(template: string, scope: Scope, encode = (text: string) => text): string {
  return template.replace(PLACEHOLDER, (_, name: string) =>
    encode(own(scope.spellings, name) ?? asText(lookUp(scope, name) ?? "")),
  );
}

/** As `fillValue`, for a checked template: what has no value yet is null. */
export function fillRequest(template: Json, scope: Scope): Json {
  return mapStrings(template, (text) => {
    const name = soleName(text);
    return name === undefined ? fillWith(text, scope) : (lookUp(scope, name) ?? null);
  });
}
