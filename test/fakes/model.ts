// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

import { listen, readJson } from "../support/server.ts";
import { chatAnswer, chatEvents, responsesAnswer, responsesEvents } from "./model-answers.ts";
import { validationError } from "./model-validation.ts";

export interface ModelRequest {
  api: "chat" | "responses";
  model: string;
  role: "agent" | "judge" | "simulator";
  system: string;
  /** Without the system prompt, and in the same form for both APIs. */
  messages: { role: "user" | "assistant" | "tool"; content: string; toolCalls?: SeenCall[]; id?: string }[];
  lastUser: string;
  /** The results that end the conversation: empty unless the model is being told what its calls returned. */
  toolResults: { id: string; name: string; content: string }[];
  /** The names of the tools on offer, as the provider sees them. */
  tools: string[];
  body;
  headers;
  path: string;
  /** Why the server refused this request, if it did. */
  refused?: string;
}

interface SeenCall {
  id: string;
  name: string;
  arguments: string;
}

export interface ModelAnswer {
  text?: string;
  /** A string in `arguments` is sent as it is, so it can be invalid JSON. */
  toolCalls?: { name: string; arguments?: unknown; id?: string }[];
  refusal?: string;
  finish?: "length" | "content_filter";
  /** By default 10 in and 5 out; null reports none. */
  usage?: { input: number; output: number } | null;
}

export type ModelFault =
  | { status: number; headers?: Record<string, string>; body?: unknown }
  /** A stream of exactly these events. */
  | { events: unknown[] }
  /** `true` acts before the headers, "body" half-way through the answer. */
  | { stall: true | "body" }
  | { cut: true | "body" };

type Outcome = string | ModelAnswer | ModelFault;

export interface ModelOptions {
  /** When set, any other key gets 401. */
  apiKey?: string;
  /** When set, any other model gets 404. */
  models?: string[];
  /** Plays a server that has no structured output. */
  rejectResponseFormat?: boolean;
}

/** An OpenAI-compatible server on loopback: Chat Completions and Responses, streamed or not. */
export async function startModel(
  respond: (request: ModelRequest) => Outcome | Promise<Outcome>,
  options: ModelOptions = {},
) {
  const requests: ModelRequest[] = [];

  async function outcomeOf(incoming): Promise<[Outcome, ModelRequest?]> {
    const api = { "/v1/chat/completions": "chat", "/v1/responses": "responses" }[incoming.url.split("?")[0]];
    if (!api || incoming.method !== "POST") return [apiError(404, `Invalid URL (${incoming.method} ${incoming.url})`)];
    const request = normalise(api, await readJson(incoming), incoming);
    requests.push(request);
    const invalid = validationError(request, options);
    if (!invalid) return [await respond(request), request];
    request.refused = invalid.message;
    return [apiError(invalid.status, invalid.message, invalid.code)];
  }

  const { url, close } = await listen(async (incoming, response) => {
    const [outcome, request] = await outcomeOf(incoming).catch((error) => [
      apiError(400, `The fake model threw: ${error.stack}`),
    ]);
    send(response, typeof outcome === "string" ? { text: outcome } : outcome, request);
  });
  return { url: `${url}/v1`, requests, close };
}

/** An error in OpenAI's form, for `respond` to return. */
export function apiError(status: number, message: string, code?: string, headers?: Record<string, string>) {
  const type = code === "insufficient_quota" ? code : status >= 500 ? "server_error" : "invalid_request_error";
  return { status, headers, body: { error: { message, type, param: null, code: code ?? null } } };
}

/** What the judge was asked: `{ now, criteria: [{ id, criterion }], transcript: [{ turn, role, text }] }`. */
export function judgeCase(request: ModelRequest) {
  return JSON.parse(request.messages[0].content);
}

/**
 * Answers as a judge that quotes the agent's last words. `decide(criterionText, transcript)` gives a boolean, a
 * verdict, or fields of the answer to replace. By default everything passes.
 */
export function judgeAnswer(request: ModelRequest, decide = (_criterion, _transcript) => true): string {
  const { criteria, transcript } = judgeCase(request);
  const answers = criteria.map(({ id, criterion, turns }) => {
    const decision = decide(criterion, transcript);
    const verdict = typeof decision === "boolean" ? (decision ? "pass" : "fail") : decision;
    const fields = typeof verdict === "string" ? { verdict } : { verdict: "pass", ...verdict };
    const said = transcript.findLast(
      (item) => item.role === "agent" && item.text && (turns?.includes(item.turn) ?? true),
    );
    const passed = fields.verdict === "pass";
    return {
      id,
      evidence: said ? [{ turn: said.turn, quote: said.text }] : [],
      reason: passed ? "The agent did this." : "The agent did not do this.",
      score: passed ? 1 : 0,
      ...fields,
    };
  });
  return JSON.stringify({ criteria: answers });
}

function send(response, outcome, request) {
  if (outcome.stall === true) return;
  if (outcome.cut === true) return response.destroy();
  const broken = outcome.stall || outcome.cut;
  const { status, headers, text } = render(broken ? { text: "This answer never arrives whole." } : outcome, request);
  response.writeHead(status, headers);
  if (broken) response.write(text.slice(0, text.length / 2), () => outcome.cut && response.destroy());
  else response.end(text);
}

function render(outcome, request) {
  const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  if (outcome.status) {
    const headers = { "content-type": "application/json", ...outcome.headers };
    return { status: outcome.status, headers, text: asText(outcome.body ?? "") };
  }
  const [answer, stream] = request.api === "chat" ? [chatAnswer, chatEvents] : [responsesAnswer, responsesEvents];
  if (!outcome.events && !request.body.stream) return render({ status: 200, body: answer(outcome, request.body) });
  const frames = (outcome.events ?? stream(outcome, request.body)).map(
    (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${asText(event)}\n\n`,
  );
  return { status: 200, headers: { "content-type": "text/event-stream" }, text: frames.join("") };
}

function normalise(api, body, { headers, url }): ModelRequest {
  const all = api === "chat" ? (body.messages ?? []).map(chatMessage) : responsesMessages(body);
  const isSystem = ({ role }) => role === "system" || role === "developer";
  const system = all.flatMap((message) => (isSystem(message) ? [message.content] : [])).join("\n");
  const messages = all.filter((message) => !isSystem(message));
  const asked = messages.findLastIndex(({ role }) => role !== "tool");
  const toolResults = messages.slice(asked + 1).map(({ id, content }) => {
    return { id, name: messages[asked]?.toolCalls?.find((call) => call.id === id)?.name, content };
  });
  const lastUser = messages.findLast(({ role }) => role === "user")?.content ?? "";
  const tools = (body.tools ?? []).map((tool) => (api === "chat" ? tool.function?.name : tool.name));
  const role = roleOf(system);
  return { api, model: body.model, role, system, messages, lastUser, toolResults, tools, body, headers, path: url };
}

/** Tableread's own prompts end with the JSON Schema of the answer that they want. */
function roleOf(system) {
  const schema = system.slice(system.lastIndexOf("\n") + 1);
  if (schema.includes('"criteria":{')) return "judge";
  return schema.includes('"done":{') ? "simulator" : "agent";
}

function textOf(content) {
  return Array.isArray(content)
    ? content.flatMap((part) => part.text ?? part.refusal ?? []).join("\n")
    : (content ?? "");
}

function chatMessage({ role, content, tool_calls, tool_call_id }) {
  return {
    role,
    content: textOf(content),
    ...(tool_calls && { toolCalls: tool_calls.map((call) => ({ id: call.id, ...call.function })) }),
    ...(tool_call_id && { id: tool_call_id }),
  };
}

function responsesMessages({ instructions, input = [] }) {
  const messages = instructions ? [{ role: "system", content: instructions }] : [];
  for (const item of typeof input === "string" ? [{ role: "user", content: input }] : input) {
    if (item.role) messages.push({ role: item.role, content: textOf(item.content) });
    if (item.type === "function_call_output") messages.push({ role: "tool", content: item.output, id: item.call_id });
    if (item.type !== "function_call") continue;
    if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", content: "" });
    const last = messages.at(-1);
    last.toolCalls = [...(last.toolCalls ?? []), { id: item.call_id, name: item.name, arguments: item.arguments }];
  }
  return messages;
}
