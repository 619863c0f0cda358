// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

/** The checks with which the fake model rejects a request, as the real services would. */

import { anthropicProblems } from "./model-validation-anthropic.ts";
import { threadProblems } from "./model-validation-responses.ts";

const SHARED_FIELDS = `model stream stream_options tools tool_choice parallel_tool_calls temperature top_p top_logprobs
  store metadata user service_tier safety_identifier prompt_cache_key prompt_cache_retention`;
const FIELDS = {
  chat: `${SHARED_FIELDS} messages response_format max_tokens max_completion_tokens reasoning_effort verbosity seed stop
    n frequency_penalty presence_penalty logit_bias logprobs modalities audio prediction`.split(/\s+/),
  responses: `${SHARED_FIELDS} input instructions text include reasoning max_output_tokens max_tool_calls truncation
    previous_response_id conversation background prompt`.split(/\s+/),
  anthropic:
    `model messages max_tokens system stream tools tool_choice thinking thread temperature top_p top_k stop_sequences
    metadata service_tier output_config cache_control context_management`.split(/\s+/),
};
const PARTS = {
  chat: ["text", "refusal", "image_url", "input_audio", "file"],
  responses: ["input_text", "input_image", "input_file", "output_text", "refusal"],
};
const NOT_STRICT = ["oneOf", "allOf", "not", "if", "patternProperties", "propertyNames", "prefixItems", "uniqueItems"];

export function validationError(request, options, history) {
  const key =
    (request.api === "anthropic" && request.headers["x-api-key"]) ||
    request.headers.authorization?.match(/^Bearer (.*)/)?.[1];
  if (options.apiKey && key !== options.apiKey) {
    return { status: 401, code: "invalid_api_key", message: "Incorrect API key provided." };
  }
  if (options.models && !options.models.includes(request.model)) {
    return { status: 404, code: "model_not_found", message: `The model \`${request.model}\` does not exist.` };
  }
  const { value: problem } = (options.profile ? profileProblems : requestProblems)(request, options, history).next();
  return typeof problem === "string" ? { status: 400, message: problem } : problem;
}

function* profileProblems(request, options, history) {
  const { profile } = options;
  if (!profile.isKeyless && !request.headers.authorization) yield { status: 401, message: "No API key was given." };
  yield* profile.problems(request, history.messages);
  if (profile.isAsStrictAsOpenAi) yield* requestProblems(request, options, history);
  else yield* toolResultProblems(request.messages, request.api, history);
}

function* requestProblems(request, options, history) {
  const { api, body, messages, system, tools } = request;
  for (const field of Object.keys(body)) if (!FIELDS[api].includes(field)) yield `Unknown parameter: '${field}'.`;
  if (!body.model) yield "You must provide a model parameter.";
  if (api === "responses") yield* threadProblems(body, history);
  if (messages.length === 0 && (api !== "chat" || !system)) yield "The conversation is empty.";
  if (body.stream_options && !body.stream) yield "'stream_options' is only allowed when 'stream' is enabled.";
  if (api === "chat" && body.tools?.length === 0) yield "Invalid 'tools': empty array.";
  for (const name of tools) if (!/^[\w-]{1,64}$/.test(name ?? "")) yield `Invalid tool name '${name}'.`;
  if (new Set(tools).size < tools.length) yield "Tool names must be unique.";
  yield* api === "anthropic" ? anthropicProblems(request, history) : openAiProblems(request, options);
  yield* toolResultProblems(messages, api, history);
}

function* openAiProblems({ api, body }, options) {
  const format = api === "chat" ? body.response_format : body.text?.format;
  if (format && options.rejectResponseFormat) yield "'response_format' is not supported with this model.";
  for (const holder of [format?.json_schema ?? format, ...(body.tools ?? []).map((tool) => tool.function ?? tool)]) {
    if (!holder?.strict) continue;
    const schema = holder.schema ?? holder.parameters;
    if (schema?.type !== "object") yield "Invalid schema: the root must be an object.";
    yield* strictSchemaProblems(schema);
  }

  for (const item of [body.messages ?? body.input ?? []].flat()) yield* itemProblems(item, api);
}

function* itemProblems(item, api) {
  if (item.role && item.content == null && !item.tool_calls) yield "Invalid 'content': expected a string, got null.";
  if (item.tool_calls?.length === 0) yield "Invalid 'tool_calls': empty array.";
  for (const part of item.role && Array.isArray(item.content) ? item.content : []) {
    if (!PARTS[api].includes(part.type)) yield `Invalid content type '${part.type}'.`;
  }
}

/** Results must come straight after their calls, except in Responses, which takes them anywhere later. */
function* toolResultProblems(messages, api, history) {
  const seen = new Map();
  const waiting = new Set();
  for (const message of [...messages, { role: "end" }]) {
    if (message.role === "tool") {
      if (!waiting.delete(message.id)) yield `No tool call found for the result '${message.id}'.`;
      continue;
    }
    if (waiting.size > 0 && (api !== "responses" || message.role === "end")) {
      yield `No result found for the tool call '${[...waiting][0]}'.`;
    }
    for (const { id } of message.toolCalls ?? []) {
      seen.set(id, (seen.get(id) ?? 0) + 1);
      if (seen.get(id) > (history.chosenCallIds.get(id) ?? 1)) yield `Duplicate tool call id '${id}'.`;
      waiting.add(id);
    }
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
