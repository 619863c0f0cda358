import { asText, isObject, type Json, type JsonObject, mapStrings, own } from "./json.ts";

const PLACEHOLDER = /\{\{\s*([\p{L}_][\p{L}\p{M}\p{N}_.-]*)\s*\}\}/gu;
const ONLY_A_PLACEHOLDER = new RegExp(`^${PLACEHOLDER.source}$`, "u");
/** How a template writes two literal opening braces. */
const ESCAPED_BRACES = '{{"{{"}}';
const PLACEHOLDER_OR_BRACES = new RegExp(`${PLACEHOLDER.source}|${ESCAPED_BRACES.replace(/[{}]/g, "\\$&")}`, "gu");
/** Anything between double braces, whether or not it is a name. A quote begins the escaped form instead. */
const BRACED = /\{\{(?!")[^{}\n]+\}\}/g;
const ANY_BRACES = new RegExp(`${PLACEHOLDER_OR_BRACES.source}|${BRACED.source}`, "gu");

/** The values that `{{name}}` placeholders can read. */
export interface Scope {
  values: JsonObject;
  /** How a number was written in YAML, where that differs from how it prints, such as `19.90`. */
  spellings?: Record<string, string>;
}

/** Returns the value of a placeholder. `a.b` is the variable named `a.b` if there is one, or else `b` inside `a`. */
export function lookUp(scope: Scope, name: string): Json | undefined {
  if (Object.hasOwn(scope.values, name)) return scope.values[name];
  return name.split(".").reduce<Json | undefined>((value, key) => {
    if (Array.isArray(value)) return value[Number(key)];
    return isObject(value) ? own(value, key) : undefined;
  }, scope.values);
}

/** Lists the `{{name}}` placeholders of a template, with their offsets. */
export function placeholdersIn(template: string): { name: string; offset: number }[] {
  return [...template.matchAll(PLACEHOLDER)].map((match) => ({ name: match[1] as string, offset: match.index }));
}

/** Lists the texts between double braces that filling leaves as written: unknown names, and what is not a name. */
export function unfilledIn(template: string, scope: Scope): string[] {
  return template
    .split(ESCAPED_BRACES)
    .flatMap((part) => part.match(BRACED) ?? [])
    .filter((written) => {
      const name = solePlaceholder(written);
      return name === undefined || lookUp(scope, name) === undefined;
    });
}

/** Returns the name in a template that is exactly one placeholder, and undefined for any other. */
export function solePlaceholder(template: string): string | undefined {
  return ONLY_A_PLACEHOLDER.exec(template)?.[1];
}

/** Replaces the placeholders that have a value, and leaves the others as written. Inserted text is not filled again. */
export function fillText(template: string, scope: Scope): string {
  return template.replace(PLACEHOLDER_OR_BRACES, (written, name: string | undefined) => {
    if (name === undefined) return "{{";
    const value = lookUp(scope, name);
    return value === undefined ? written : (own(scope.spellings, name) ?? asText(value));
  });
}

/** Escapes the double braces in every string of `data`, so that filling it gives `data` back, with no warning. */
export function escapePlaceholders<T>(data: T): T {
  return mapStrings(data, (text) => text.replace(ANY_BRACES, (written) => ESCAPED_BRACES + written.slice(2)));
}

/** Fills every string of a JSON template. A string that is only a placeholder becomes the value, with its type. */
export function fillValue(template: Json, scope: Scope): Json {
  return mapStrings(template, (text) => {
    const name = solePlaceholder(text);
    const value = name === undefined ? undefined : lookUp(scope, name);
    return value === undefined ? fillText(text, scope) : value;
  });
}

/** Fills a URL or a header of a request. Its names were validated, so one that has no value yet becomes empty text. */
export function fillRequestText(template: string, scope: Scope, encode = (text: string) => text): string {
  return template.replace(PLACEHOLDER, (_, name: string) =>
    encode(own(scope.spellings, name) ?? asText(lookUp(scope, name) ?? "")),
  );
}

/**
 * Fills a request's JSON body, like `fillValue`. Its names were validated, so one that has no value yet becomes null.
 */
export function fillRequestBody(template: Json, scope: Scope): Json {
  return mapStrings(template, (text) => {
    const name = solePlaceholder(text);
    return name === undefined ? fillRequestText(text, scope) : (lookUp(scope, name) ?? null);
  });
}
