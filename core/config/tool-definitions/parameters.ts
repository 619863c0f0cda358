// Finds the schema of a tool's parameters. A tool that lost it would be offered to the model as taking none.
import { toValue } from "../../util/field-schemas.ts";
import { isObject, type Json, type JsonObject, tryParseJson } from "../../util/json.ts";
import { foldKey } from "../../util/text.ts";
import type { Problems } from "../problems.ts";
import type { Located } from "../yaml/located.ts";
import { fromApiSchema, toJsonSchema } from "./dialects.ts";

type Entry = [key: string, value: Located];

const keySet = (keys: string[]) => new Set(keys.map(foldKey));

/** OpenAI's, MCP's and Anthropic's, Gemini's and Pydantic AI's, the Agents SDK's, ElevenLabs' and Vapi's. */
const SCHEMA_KEYS = keySet([
  "parameters",
  "input_schema",
  "parameters_json_schema",
  "params_json_schema",
  "api_schema",
  "body",
]);

/** Keys that services export beside a schema, and that are known to hold no parameters. */
const OTHER_KEYS = keySet([
  ...["name", "description", "tags", "metadata", "meta", "annotations", "icons", "execution", "security_schemes"],
  ...["output_schema", "return_schema", "response", "response_json_schema", "input_examples"],
  ...["cache_control", "allowed_callers", "provider_options", "server", "headers", "messages", "destinations"],
  ...["backoff_plan", "rejection_plan", "variable_extraction_plan", "transfer_destination", "transfer_option"],
  ...["custom_sip_headers", "response_variables", "parameter_type", "dynamic_variables", "assignments"],
  ...["access_info", "usage_stats"],
]);

const SUGGESTS_SCHEMA = /param|schema|^arg|input|propert|field/i;

/** Returns the `parameters` of a tool with these entries, or undefined if they are refused. */
export function readParameters(
  tool: string,
  entries: Entry[],
  problems: Problems,
): { parameters?: JsonObject } | undefined {
  const given = entries.filter(([, value]) => value.isSet);
  const candidates = given.filter(([key]) => SCHEMA_KEYS.has(foldKey(key)));
  const schemas = candidates.map(([key, { value }]) => schemaOf(key, toValue(value) as Json));
  const parameters = schemas.find(hasProperties) ?? (schemas.includes(undefined) ? undefined : schemas[0]);
  if (parameters) return { parameters };

  const invalid = candidates[schemas.indexOf(undefined)];
  if (invalid) {
    const hint = "write it as { type: object, properties: { … } }";
    problems.at(invalid[1], `"${invalid[0]}" of the tool "${tool}" is not a JSON Schema that Tableread can read`, hint);
    return undefined;
  }
  const unknown = given.filter(mayHoldSchema);
  for (const [key, where] of unknown) {
    const hint = 'put its JSON Schema under "parameters"; if it takes none, add "parameters": {}';
    problems.at(where, `the tool "${tool}" has no "parameters", and Tableread does not read "${key}"`, hint);
  }
  return unknown.length > 0 ? undefined : { parameters: undefined };
}

function schemaOf(key: string, value: Json): JsonObject | undefined {
  if (foldKey(key) === "apischema") return fromApiSchema(value);
  // Bedrock puts the schema under `json`, and its speech models take it as text.
  const inner = isObject(value) && Object.keys(value).join() === "json" ? value.json : value;
  return toJsonSchema(typeof inner === "string" ? tryParseJson(inner) : inner);
}

function hasProperties(schema: JsonObject | undefined): boolean {
  return Object.keys(schema?.properties ?? {}).length > 0;
}

function mayHoldSchema([key, data]: Entry): boolean {
  // ElevenLabs keeps the settings of its own tools, such as `end_call`, under `params`.
  if (OTHER_KEYS.has(foldKey(key)) || data.at("system_tool_type").isSet) return false;
  if (typeof data.value === "string") return SUGGESTS_SCHEMA.test(key) || isObject(tryParseJson(data.value));
  if (data.isList) return data.items().some((item) => item.isMap || SUGGESTS_SCHEMA.test(key));
  return data.entries().length > 0;
}
