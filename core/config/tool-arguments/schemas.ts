import type { Path } from "../../match/difference.ts";
import { asList, isObject, type Json, type JsonObject, own } from "../../util/json.ts";

/** JSON Schema's types, and what messages call them. */
export const TYPE_NAMES = new Map([
  ["string", "text"],
  ["integer", "a whole number"],
  ["number", "a number"],
  ["boolean", "true or false"],
  ["array", "a list"],
  ["object", "a map"],
  ["null", "null"],
]);

/** Returns the JSON Schema types that a value belongs to. */
export function typesOf(value: Json): string[] {
  if (value === null) return ["null"];
  if (Array.isArray(value)) return ["array"];
  return Number.isInteger(value) ? ["integer", "number"] : [typeof value];
}

function declaredTypes(schema: JsonObject): string[] | undefined {
  const named = asList(schema.type).map(String);
  return named.length > 0 && named.every((type) => TYPE_NAMES.has(type)) ? named : undefined;
}

export function typesAllowedBy(schema: JsonObject): string[] {
  return declaredTypes(schema) ?? asList(schema.enum).flatMap(typesOf);
}

/** Returns the alternative schemas for the argument at `path`, or none if the tool's schema does not constrain it. */
export function argumentSchemas(root: JsonObject, path: Path): JsonObject[] {
  return schemasAt(root, path, root, []) ?? [];
}

/** Returns undefined if any value may be allowed. `refs` holds the references followed so far, to stop a cycle. */
function schemasAt(schema: Json | undefined, path: Path, root: JsonObject, refs: string[]): JsonObject[] | undefined {
  if (!isObject(schema)) return undefined;
  const within = (part: Json | undefined) => schemasAt(part, path, root, refs);
  const ofAny = (branches: Json | undefined) => {
    const each = asList(branches).map(within);
    return each.length > 0 && each.every((found) => found !== undefined) ? each.flat() : undefined;
  };
  const { $ref } = schema;
  const isNewRef = typeof $ref === "string" && !refs.includes($ref);
  // Older drafts ignore keywords next to a `$ref`.
  const found = $ref
    ? isNewRef
      ? schemasAt(resolve($ref, root), path, root, [...refs, $ref])
      : undefined
    : (ownSchemas(schema, path, root) ??
      ofAny(schema.anyOf) ??
      ofAny(schema.oneOf) ??
      asList(schema.allOf).map(within).find(Boolean));
  const isNullable = path.length === 0 && (schema.nullable === true || schema.default === null);
  return found && isNullable ? [...found, { type: "null" }] : found;
}

function ownSchemas(schema: JsonObject, [key, ...rest]: Path, root: JsonObject): JsonObject[] | undefined {
  const types = declaredTypes(schema);
  if (key === undefined) return types || Array.isArray(schema.enum) ? [schema] : undefined;
  // Nothing lies inside a value of another type, as in the null branch of an optional object.
  if (types && !types.includes(typeof key === "number" ? "array" : "object")) return [];
  if (typeof key === "number") return schemasAt(asList(schema.prefixItems)[key] ?? schema.items, rest, root, []);
  const declared = isObject(schema.properties) ? own(schema.properties, key) : undefined;
  return schemasAt(declared ?? (schema.patternProperties ? undefined : schema.additionalProperties), rest, root, []);
}

function resolve(ref: string, root: JsonObject): Json | undefined {
  const [start, ...steps] = ref.split("/");
  if (start !== "#") return undefined;
  return steps.reduce<Json | undefined>(
    (part, step) => (isObject(part) ? own(part, step.replaceAll("~1", "/").replaceAll("~0", "~")) : undefined),
    root,
  );
}
