import { expect, test } from "vitest";
import { CONFIG, compile, problemsOf } from "../../../support/compile.ts";

const files = (tools) => ({
  "tableread.yaml": CONFIG.replace(" }", ", tools_file: tools.json }"),
  "tools.json": JSON.stringify(tools, null, 2),
});
const toolsOf = (tools) => compile(files(tools)).plan.agents.desk.tools;

const named = { name: "book", description: "Books a table." };
const guests = { type: "integer", description: "How many." };
const schema = { type: "object", properties: { guests }, required: ["guests"] };
const inCapitals = { ...schema, type: "OBJECT", properties: { guests: { ...guests, type: "INTEGER" } } };
const fromModel = { dynamic_variable: "", constant_value: "", enum: null, is_system_provided: false };
const listed = [{ id: "guests", ...guests, ...fromModel, value_type: "llm_prompt", required: true }];
const webhook = (parts) => ({ type: "webhook", ...named, api_schema: { url: "https://shop.example", ...parts } });

test.each([
  ["Chat Completions", [{ type: "function", function: { ...named, parameters: schema } }]],
  ["Responses", [{ type: "function", ...named, parameters: schema }]],
  ["the Agents SDK", [{ ...named, params_json_schema: schema }]],
  ["Anthropic", [{ ...named, input_schema: schema, cache_control: { type: "ephemeral" } }]],
  ["MCP", { tools: [{ ...named, inputSchema: schema, outputSchema: { type: "object" } }] }],
  ["Pydantic AI", [{ ...named, parameters_json_schema: schema, outer_typed_dict_key: null, kind: "function" }]],
  ["Gemini", { tools: [{ functionDeclarations: [{ ...named, parameters: inCapitals }] }] }],
  ["ADK", { function_declarations: [{ ...named, parameters: null, parametersJsonSchema: schema }] }],
  ["Bedrock", { tools: [{ toolSpec: { ...named, inputSchema: { json: schema } } }] }],
  ["Bedrock, as text", [{ toolSpec: { ...named, inputSchema: { json: JSON.stringify(schema) } } }]],
  ["a map of parameters", [{ ...named, parameters: { guests: { ...guests, required: true } } }]],
  ["Vapi", [{ type: "apiRequest", ...named, body: schema, function: { name: "api_request_tool" } }]],
  ["Retell", { general_tools: [{ type: "custom", ...named, parameters: schema, headers: { a: "b" } }] }],
  ["ElevenLabs' body", [webhook({ query_params_schema: null, request_body_schema: schema })]],
  ["ElevenLabs' query", [webhook({ query_params_schema: { properties: { guests }, required: ["guests"] } })]],
  ["ElevenLabs' path", { tools: [{ id: "tool_1", tool_config: webhook({ path_params_schema: { guests } }) }] }],
  ["ElevenLabs' editor", [webhook({ request_body_schema: { id: "body", type: "object", properties: listed } })]],
  ["ElevenLabs' client", [{ type: "client", ...named, parameters: listed }]],
  ["a schema beside its function", [{ type: "function", function: named, parameters: schema }]],
])("a definition from %s keeps its parameters", (_, tools) => {
  expect(toolsOf(tools)).toEqual([{ ...named, parameters: schema }]);
});

test("a parameter that ElevenLabs fills in by itself is not offered to the model", () => {
  const properties = { guests, caller: { type: "string", dynamic_variable: "system__caller_id" } };
  const request_body_schema = { type: "object", properties, required: ["guests", "caller"] };
  expect(toolsOf([webhook({ request_body_schema })])[0].parameters).toEqual(schema);
});

test("JSON Schema is passed on as it was written", () => {
  const parameters = {
    $defs: { day: { type: "string" } },
    type: "object",
    properties: { type: { enum: ["A"], default: null }, id: { anyOf: [{ $ref: "#/$defs/day" }, true] }, required: {} },
    additionalProperties: false,
  };
  expect(JSON.stringify(toolsOf([{ ...named, parameters }])[0].parameters)).toBe(JSON.stringify(parameters));
});

test.each([
  ["args_schema", schema],
  ["paramters", schema],
  ["spec", JSON.stringify(schema)],
  ["schema", "book.json"],
  ["parameter_definitions", { guests }],
  ["arguments", [{ name: "guests" }]],
  ["args", ["guests"]],
  ["properties", { guests }],
  ["parameters", { guests: "integer" }],
  ["parameters", { type: "object", guests }],
  ["api_schema", { url: "https://shop.example", request_body_schema: "guests" }],
])("parameters under %s, as %j, are refused by that name", (key, value) => {
  expect(problemsOf(files([{ ...named, [key]: value }]))).toEqual([
    expect.stringMatching(new RegExp(`^tools.json:5:5 .*"${key}"`)),
  ]);
});

test.each([
  [{ annotations: { readOnlyHint: true }, _meta: { a: 1 }, title: "Book" }, undefined],
  [{ type: "system", params: { system_tool_type: "end_call" } }, undefined],
  [{ roles: ["admin"], examples: ["Book it"] }, undefined],
  [{ parameters: {}, settings: { a: 1 } }, {}],
])("a tool with %j takes no parameters", (more, parameters) => {
  expect(toolsOf([{ ...named, ...more }])).toEqual([{ ...named, parameters }]);
});
