// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

/** The checks with which the fake model rejects a request, as OpenAI would. */

const SHARED_FIELDS = `model stream stream_options tools tool_choice parallel_tool_calls temperature top_p top_logprobs
  store metadata user service_tier safety_identifier prompt_cache_key prompt_cache_retention`;
const FIELDS = {
  chat: `${SHARED_FIELDS} messages response_format max_tokens max_completion_tokens reasoning_effort verbosity seed stop
    n frequency_penalty presence_penalty logit_bias logprobs modalities audio prediction`.split(/\s+/),
  responses: `${SHARED_FIELDS} input instructions text include reasoning max_output_tokens max_tool_calls truncation
    previous_response_id conversation background prompt`.split(/\s+/),
};
const PARTS = {
  chat: ["text", "refusal", "image_url", "input_audio", "file"],
  responses: ["input_text", "input_image", "input_file", "output_text", "refusal"],
};
const NOT_STRICT = ["oneOf", "allOf", "not", "if", "patternProperties", "propertyNames", "prefixItems", "uniqueItems"];

export function validationError(request, options) {
  if (options.apiKey && request.headers.authorization !== `Bearer ${options.apiKey}`) {
    return { status: 401, code: "invalid_api_key", message: "Incorrect API key provided." };
  }
  if (options.models && !options.models.includes(request.model)) {
    return { status: 404, code: "model_not_found", message: `The model \`${request.model}\` does not exist.` };
  }
  const { value: message } = requestProblems(request, options).next();
  return message && { status: 400, message };
}

function* requestProblems({ api, body, messages, system, tools }, options) {
  for (const field of Object.keys(body)) if (!FIELDS[api].includes(field)) yield `Unknown parameter: '${field}'.`;
  if (!body.model) yield "You must provide a model parameter.";
  if (messages.length === 0 && (api === "responses" || !system)) yield "The conversation is empty.";
  if (body.stream_options && !body.stream) yield "'stream_options' is only allowed when 'stream' is enabled.";
  if (api === "chat" && body.tools?.length === 0) yield "Invalid 'tools': empty array.";
  for (const name of tools) if (!/^[\w-]{1,64}$/.test(name ?? "")) yield `Invalid tool name '${name}'.`;
  if (new Set(tools).size < tools.length) yield "Tool names must be unique.";

  const format = api === "chat" ? body.response_format : body.text?.format;
  if (format && options.rejectResponseFormat) yield "'response_format' is not supported with this model.";
  for (const holder of [format?.json_schema ?? format, ...(body.tools ?? []).map((tool) => tool.function ?? tool)]) {
    if (!holder?.strict) continue;
    const schema = holder.schema ?? holder.parameters;
    if (schema?.type !== "object") yield "Invalid schema: the root must be an object.";
    yield* strictSchemaProblems(schema);
  }

  for (const item of [body.messages ?? body.input].flat()) yield* itemProblems(item, api, body);
  yield* toolResultProblems(messages);
}

function* itemProblems(item, api, body) {
  if (item.type === "reasoning" && body.store === false && !item.encrypted_content) {
    yield `Item with id '${item.id}' not found. Items are not persisted when 'store' is false.`;
  }
  if (item.role && item.content == null && !item.tool_calls) yield "Invalid 'content': expected a string, got null.";
  if (item.tool_calls?.length === 0) yield "Invalid 'tool_calls': empty array.";
  for (const part of item.role && Array.isArray(item.content) ? item.content : []) {
    if (!PARTS[api].includes(part.type)) yield `Invalid content type '${part.type}'.`;
  }
}

function* toolResultProblems(messages) {
  let waiting = new Set();
  for (const message of [...messages, { role: "end" }]) {
    if (message.role === "tool") {
      if (!waiting.delete(message.id)) yield `No tool call found for the result '${message.id}'.`;
      continue;
    }
    if (waiting.size > 0) yield `No result found for the tool call '${[...waiting][0]}'.`;
    waiting = new Set(message.toolCalls?.map((call) => call.id));
  }
}

function* strictSchemaProblems(schema) {
  for (const keyword of NOT_STRICT) if (keyword in schema) yield `Invalid schema: '${keyword}' is not permitted.`;
  const properties = schema.properties ?? {};
  if (schema.type === "object" && schema.additionalProperties !== false) {
    yield "Invalid schema: 'additionalProperties' must be false.";
  }
  for (const name of Object.keys(properties)) {
    if (!schema.required?.includes(name)) yield `Invalid schema: 'required' is missing '${name}'.`;
  }
  for (const inner of [...Object.values(properties), ...(schema.anyOf ?? []), schema.items]) {
    if (inner) yield* strictSchemaProblems(inner);
  }
}
