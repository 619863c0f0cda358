import { dereference, format, type Schema, validate } from "@cfworker/json-schema";
import { isObject, type Json, type JsonObject, own } from "../util/json.ts";
import { type Difference, type Path, showValue } from "./difference.ts";
import { findRegex, regexFault } from "./regex.ts";
import { keywordFault, subschemasOf } from "./schema-keywords.ts";

/** These hold a value against another schema without going into the value. */
const ON_THE_SAME_VALUE = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"];

/** The validator writes into the schema that it is given, so it gets a copy. */
function prepare(schema: Json) {
  const root = structuredClone(schema) as Schema;
  const lookup = dereference(root);
  const parts = [...new Set(Object.values(lookup))].filter((part) => typeof part === "object");
  return { root, lookup, parts };
}

/** Why `schema` cannot be used, if it cannot. */
export function schemaFault(schema: Json): string | undefined {
  if (!isObject(schema) || Object.keys(schema).length === 0) return "must be a JSON Schema with at least one keyword";
  const unchecked = keywordFault(schema);
  if (unchecked) return unchecked;
  try {
    const { lookup, parts } = prepare(schema);
    const targetOf = (part: Schema) => (part.$ref ? lookup[part.__absolute_ref__ ?? part.$ref] : undefined);
    for (const part of parts) {
      if (part.$ref && targetOf(part) === undefined) return `has a \`$ref\` that leads nowhere: ${part.$ref}`;
      const fault = typeof part.pattern === "string" && regexFault(part.pattern);
      if (fault) return `has a \`pattern\` that ${fault}`;
      // This throws for an expression that the validator would throw on.
      for (const source of Object.keys(part.patternProperties ?? {})) new RegExp(source, "u");
    }
    return hasLoop(parts, targetOf) ? "has a `$ref` that leads back to itself without end" : undefined;
  } catch (error) {
    return `is not a valid JSON Schema: ${error instanceof Error ? error.message : error}`;
  }
}

function hasLoop(parts: Schema[], targetOf: (part: Schema) => Schema | boolean | undefined): boolean {
  const entered = new Set<Schema>();
  const cleared = new Set<Schema>();
  function loops(part: Schema | boolean | undefined): boolean {
    if (typeof part !== "object" || cleared.has(part)) return false;
    if (entered.has(part)) return true;
    entered.add(part);
    if ([targetOf(part), ...subschemasOf(part as JsonObject, ON_THE_SAME_VALUE)].some(loops)) return true;
    cleared.add(part);
    return false;
  }
  return parts.some(loops);
}

const RE2_FORMAT = "pattern ";

export function schemaDifferences(schema: Json, value: Json): Difference[] {
  const { root, lookup, parts } = prepare(schema);
  // The validator would run `pattern` on JavaScript's backtracking engine. As a format, it runs on RE2.
  const lent = parts.flatMap((part) => {
    const source = part.pattern;
    if (typeof source !== "string") return [];
    const name = RE2_FORMAT + source;
    format[name] = (text) => findRegex(source, text) !== undefined;
    part.allOf = [...(part.allOf ?? []), { format: name }];
    delete part.pattern;
    return [name];
  });
  try {
    const { errors } = validate(value, root, "2020-12", lookup, true);
    // Errors run from the outermost keyword to the one at fault.
    return errors.slice(-1).map(({ instanceLocation, error }) => {
      const { path, found } = follow(instanceLocation, value);
      return { path, expected: `a value that fits the schema (${error.replace(/\.$/, "")})`, actual: showValue(found) };
    });
  } finally {
    for (const name of lent) delete format[name];
  }
}

function follow(pointer: string, value: Json): { path: Path; found: Json | undefined } {
  const path: Path = [];
  let found: Json | undefined = value;
  for (const step of pointer.split("/").slice(1)) {
    const key = decodeURI(step).replaceAll("~1", "/").replaceAll("~0", "~");
    path.push(Array.isArray(found) ? Number(key) : key);
    found = Array.isArray(found) ? found[Number(key)] : isObject(found) ? own(found, key) : undefined;
  }
  return { path, found };
}
