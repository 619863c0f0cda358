import { dereference, format, type Schema, validate } from "@cfworker/json-schema";
import * as z from "zod";
import { isObject, type Json, own } from "../json.ts";
import { type Difference, type Path, showValue } from "./difference.ts";
import { findRegex, regexFault } from "./regex.ts";

const typeName = z.enum(["string", "number", "integer", "boolean", "null", "array", "object"]);
const subschema = z.union([z.boolean(), z.looseObject({})]);

/** The keywords that the validator would crash on, or silently skip, if they had another shape. */
const keywords = z
  .looseObject({
    type: z.union([typeName, z.array(typeName)]),
    required: z.array(z.string()),
    enum: z.array(z.unknown()),
    properties: z.record(z.string(), subschema),
    allOf: z.array(subschema),
    anyOf: z.array(subschema),
    oneOf: z.array(subschema),
  })
  .partial();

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
  try {
    const { lookup, parts } = prepare(schema);
    for (const part of parts) {
      const issue = keywords.safeParse(part).error?.issues[0];
      if (issue) return `is not a valid JSON Schema: check \`${issue.path.join(".")}\``;
      if (part.$ref && lookup[part.__absolute_ref__ ?? part.$ref] === undefined) {
        return `has a \`$ref\` that leads nowhere: ${part.$ref}`;
      }
      const fault = typeof part.pattern === "string" && regexFault(part.pattern);
      if (fault) return `has a \`pattern\` that ${fault}`;
    }
    return undefined;
  } catch (error) {
    return `is not a valid JSON Schema: ${error instanceof Error ? error.message : error}`;
  }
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
