import { format } from "@cfworker/json-schema";
import * as z from "zod";
import { asList, isObject, type Json, type JsonObject } from "../util/json.ts";
import { nearest } from "../util/text.ts";

const typeName = z.enum(["string", "number", "integer", "boolean", "null", "array", "object"]);
const subschema = z.union([z.boolean(), z.looseObject({})]);
const names = z.array(z.string());

const ONE_SCHEMA = [
  "not",
  "if",
  "then",
  "else",
  "contains",
  "propertyNames",
  "contentSchema",
  "additionalProperties",
  "unevaluatedProperties",
  "additionalItems",
  "unevaluatedItems",
];
const SCHEMA_LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"];
const SCHEMA_MAPS = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];

const each = (shape: z.ZodType, keywords: string[]) => keywords.map((keyword) => [keyword, shape] as const);

/** The validator skips any other keyword, and skips or crashes on one of another shape. */
const SHAPES = new Map<string, z.ZodType>([
  ["type", z.union([typeName, z.array(typeName)])],
  ["required", names],
  ["enum", z.array(z.unknown())],
  ["items", z.union([subschema, z.array(subschema)])],
  ["multipleOf", z.number().positive()],
  ["dependentRequired", z.record(z.string(), names)],
  ["dependencies", z.record(z.string(), z.union([names, subschema]))],
  ...each(subschema, ONE_SCHEMA),
  ...each(z.array(subschema).min(1), SCHEMA_LISTS),
  ...each(z.record(z.string(), subschema), SCHEMA_MAPS),
  ...each(z.number(), ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]),
  ...each(z.int().min(0), ["minLength", "maxLength", "minItems", "maxItems"]),
  ...each(z.int().min(0), ["minContains", "maxContains", "minProperties", "maxProperties"]),
  ...each(z.boolean(), ["uniqueItems", "deprecated", "readOnly", "writeOnly"]),
  ...each(z.string(), ["$schema", "$id", "$ref", "$anchor", "$comment", "pattern", "format"]),
  ...each(z.string(), ["title", "description", "contentEncoding", "contentMediaType"]),
  ...each(z.unknown(), ["const", "default", "examples", "example", "discriminator"]),
]);

/** The schemas directly inside this one, under these keywords. */
export function subschemasOf(schema: JsonObject, keywords: string[]): JsonObject[] {
  return keywords
    .flatMap((keyword): Json[] => {
      const value = schema[keyword];
      const isMap = keyword === "dependencies" || SCHEMA_MAPS.includes(keyword);
      return isMap && isObject(value) ? Object.values(value) : asList(value);
    })
    .filter(isObject);
}

const NESTING = ["items", "dependencies", ...ONE_SCHEMA, ...SCHEMA_LISTS, ...SCHEMA_MAPS];

/** The first keyword, at any depth, that would not check what it seems to. */
export function keywordFault(schema: JsonObject): string | undefined {
  for (const [keyword, value] of Object.entries(schema)) {
    if (keyword.startsWith("x-")) continue;
    const shape = SHAPES.get(keyword);
    if (!shape) {
      const meant = nearest(keyword, SHAPES.keys());
      const advice = meant ? `did you mean \`${meant}\`?` : "the names of fields go under `properties`";
      return `has the unknown keyword \`${keyword}\`: ${advice}`;
    }
    const issue = shape.safeParse(value).error?.issues[0];
    if (issue) return `is not a valid JSON Schema: check \`${[keyword, ...issue.path].join(".")}\``;
  }
  // Other formats, such as int32, are only notes.
  const named = schema.format;
  const meant = typeof named === "string" && !Object.hasOwn(format, named) && nearest(named, Object.keys(format));
  if (meant) return `has the format \`${named}\`, which is not checked: did you mean \`${meant}\`?`;
  return subschemasOf(schema, NESTING).map(keywordFault).find(Boolean);
}
