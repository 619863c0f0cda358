// Turns the ways in which services describe a tool's parameters into JSON Schema. One that already is stays as it is.
import { asList, isObject, type Json, type JsonObject } from "../../util/json.ts";

/** With one of these, a map is a schema, and not a map of parameters by name. */
const SCHEMA_KEYWORDS = [
  "properties",
  "$ref",
  "$schema",
  "anyOf",
  "oneOf",
  "allOf",
  "additionalProperties",
  "patternProperties",
];
const BRANCH_KEYWORDS = ["items", "anyOf", "oneOf", "allOf"];

/** ElevenLabs' keys that say where a parameter's value comes from. With one of the first four, not from the model. */
const SUPPLIED_KEYS = ["dynamic_variable", "constant_value", "is_system_provided", "is_omitted"];
const SOURCE_KEYS = [...SUPPLIED_KEYS, "value_type", "allowed_values_dynamic_variable"];

/** Returns undefined if `value` describes the parameters in no known way. */
export function toJsonSchema(value: Json | undefined): JsonObject | undefined {
  if (Array.isArray(value)) return toJsonSchema({ type: "object", properties: value });
  if (!isObject(value)) return undefined;
  if (typeof value.type !== "string" && !SCHEMA_KEYWORDS.some((key) => key in value)) {
    const parts = Object.values(value);
    if (parts.length === 0) return value;
    return parts.every(isObject) ? toJsonSchema({ type: "object", properties: value }) : undefined;
  }
  const { properties } = value;
  const hasNames = Array.isArray(properties) ? properties.every(isNamed) : isObject(properties ?? {});
  // Parameters that are written beside `type: object`, with no `properties` around them, would be ignored.
  const hasStrays = !properties && Object.entries(value).some(([key, part]) => isStrayParameter(key, part));
  return hasNames && !hasStrays ? converted(value) : undefined;
}

/** ElevenLabs has a schema each for a webhook's path, query and body. Their parameters are joined into one. */
export function fromApiSchema(api: Json): JsonObject | undefined {
  if (!isObject(api)) return undefined;
  const keys = ["path_params_schema", "query_params_schema", "request_body_schema"];
  if (!["url", ...keys].some((key) => key in api)) return toJsonSchema(api);
  const parts = keys.map((key) => toJsonSchema(api[key] ?? {}));
  if (parts.includes(undefined)) return undefined;
  const inPath = Object.keys(parts[0]?.properties ?? {});
  return {
    type: "object",
    properties: Object.assign({}, ...parts.map((part) => part?.properties)),
    required: [...new Set([...inPath, ...parts.flatMap((part) => asList(part?.required ?? []))])],
  };
}

function converted(schema: JsonObject): JsonObject {
  const hasSources = SOURCE_KEYS.some((key) => key in schema);
  const isKept = ([key, value]: [string, Json]) =>
    !(key === "required" && typeof value === "boolean") &&
    !(hasSources && (SOURCE_KEYS.includes(key) || key === "id" || value === null));
  const result = Object.fromEntries(Object.entries(schema).filter(isKept));
  // Gemini writes types in capitals.
  if (typeof result.type === "string") result.type = result.type.toLowerCase();
  for (const key of BRANCH_KEYWORDS) if (result[key]) result[key] = convertedPart(result[key]);
  return result.properties ? { ...result, ...convertedProperties(result) } : result;
}

function convertedPart(part: Json): Json {
  return Array.isArray(part) ? part.map(convertedPart) : isObject(part) ? converted(part) : part;
}

/** Properties may be a list of named items, and each may say for itself whether it is required. */
function convertedProperties({ properties, required }: JsonObject): JsonObject {
  const all: [string, Json][] = Array.isArray(properties)
    ? properties.filter(isObject).map(({ id, name, ...part }) => [String(id ?? name), part])
    : Object.entries(properties ?? {});
  const supplied = new Set(all.filter(([, part]) => isSupplied(part)).map(([name]) => name));
  const marked = all.filter(([, part]) => isObject(part) && part.required === true).map(([name]) => name);
  const names = [...new Set([...asList(required ?? []), ...marked])].filter((name) => !supplied.has(String(name)));
  const offered = all.filter(([name]) => !supplied.has(name));
  return {
    properties: Object.fromEntries(offered.map(([name, part]) => [name, convertedPart(part)])),
    ...((required || names.length > 0) && { required: names }),
  };
}

function isNamed(item: Json): boolean {
  return isObject(item) && typeof (item.id ?? item.name) === "string";
}

function isSupplied(part: Json): boolean {
  if (!isObject(part)) return false;
  const isSet = (key: string) =>
    part[key] !== "" && part[key] != null && (key === "constant_value" || part[key] !== false);
  return SUPPLIED_KEYS.some(isSet);
}

function isStrayParameter(key: string, part: Json): boolean {
  return isObject(part) && typeof part.type === "string" && !/^(\$|x-|not$)|properties|^propertyNames$/i.test(key);
}
