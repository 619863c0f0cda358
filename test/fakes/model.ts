// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

import { listen, readJson } from "../support/server.ts";
import { anthropicAnswer, chatAnswer, responsesAnswer, tokensOf } from "./model-answers.ts";
import { ModelHistory } from "./model-history.ts";
import { readRequest } from "./model-requests.ts";
import { anthropicStream, chatStream, isTextDelta, responsesStream } from "./model-streams.ts";
import { validationError } from "./model-validation.ts";
import type { Profile } from "./providers/profile.ts";

export interface ModelRequest {
  api: "chat" | "responses" | "anthropic";
  model: string;
  role: "agent" | "judge" | "simulator";
  system: string;
  /** Without the system prompt, and in the same form for every API. It includes what Responses has stored. */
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
  /**
   * Becomes `reasoning_content`, a signed `thinking` block, or a `reasoning` item, which is encrypted only if the
   * request's `include` asks. By default Responses gives an encrypted item with no summary; null gives none.
   */
  reasoning?: string | null;
  /** A string in `arguments` is sent as it is, so for OpenAI's APIs it can be invalid JSON. */
  toolCalls?: { name: string; arguments?: unknown; id?: string }[];
  refusal?: string;
  finish?: "length" | "content_filter";
  /** By default 10 in and 5 out; null reports none. */
  usage?: { input: number; output: number } | null;
  /** A stream waits for `until` after the first event that `after` accepts: by default, the first piece of text. */
  pause?: { until: Promise<unknown>; after?: (event) => boolean };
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
  /** Plays one provider: see providers/index.ts. */
  profile?: Profile;
}

const APIS = {
  chat: { path: "/chat/completions", answer: chatAnswer, stream: chatStream },
  responses: { path: "/responses", answer: responsesAnswer, stream: responsesStream },
  anthropic: { path: "/messages", answer: anthropicAnswer, stream: anthropicStream },
};

/**
 * A model server on loopback: Chat Completions, Responses and Anthropic Messages, streamed or not. `url` is the base URL
 * for OpenAI's clients, and `origin` for Anthropic's. `usage` holds the running totals of its answers' tokens.
 */
export async function startModel(
  respond: (request: ModelRequest) => Outcome | Promise<Outcome>,
  options: ModelOptions = {},
) {
  const requests: ModelRequest[] = [];
  const usage = { input: 0, output: 0 };
  const history = new ModelHistory();
  const { profile } = options;
  const basePath = profile?.basePath ?? "/v1";
  const served = profile ? ["chat", ...(profile.hasResponsesApi ? ["responses"] : [])] : Object.keys(APIS);

  async function outcomeOf(api, incoming): Promise<[Outcome, ModelRequest?]> {
    if (!api || incoming.method !== "POST") return [apiError(404, `Invalid URL (${incoming.method} ${incoming.url})`)];
    const request = readRequest(api, history.withMessageThread(await readJson(incoming)), incoming, history);
    requests.push(request);
    const invalid = validationError(request, options, history);
    if (!invalid) return [await respond(request), request];
    request.refused = invalid.message;
    const { status, message, code } = invalid;
    return [
      profile?.errorBody ? { status, body: profile.errorBody(status, message) } : apiError(status, message, code),
    ];
  }

  /** Builds and records an answer, as a body or as events. */
  function issue(answer, request) {
    const api = APIS[request.api];
    const whole = api.answer(answer, request.body);
    const [choice] = whole.choices ?? [];
    if (choice && profile?.message) choice.message = profile.message(choice.message, request);
    history.record(request, answer, whole);
    usage.input += tokensOf(answer)?.input ?? 0;
    usage.output += tokensOf(answer)?.output ?? 0;
    return request.body.stream
      ? { events: api.stream(whole, request.body, profile), pause: answer.pause }
      : { status: 200, body: whole };
  }

  const { url, close } = await listen(async (incoming, response) => {
    const api = served.find((name) => basePath + APIS[name].path === incoming.url.split("?")[0]);
    const [given, request] = await outcomeOf(api, incoming).catch((error) => [
      apiError(400, `The fake model threw: ${error.stack}`),
    ]);
    const outcome = typeof given === "string" ? { text: given } : given;
    if (outcome.stall === true) return;
    if (outcome.cut === true) return response.destroy();
    if (outcome.stall || outcome.cut) {
      const { status, headers, parts } = render(issue({ text: "This answer never arrives whole." }, request), api);
      const text = parts.join("");
      return response
        .writeHead(status, headers)
        .write(text.slice(0, text.length / 2), () => outcome.cut && response.destroy());
    }
    await send(response, outcome.status || outcome.events ? outcome : issue(outcome, request), api);
  });
  return { url: url + basePath, origin: url, requests, usage, close };
}

/** An error in OpenAI's form, for `respond` to return. An Anthropic request gets it in Anthropic's form. */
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

async function send(response, reply, api) {
  const { status, headers, parts } = render(reply, api);
  const pauseAt = reply.pause ? reply.events.findIndex(reply.pause.after ?? isTextDelta) + 1 : 0;
  if (reply.pause && pauseAt === 0) throw new Error("The stream has no event to pause after");
  response.writeHead(status, headers);
  if (reply.pause) {
    response.write(parts.slice(0, pauseAt).join(""));
    await reply.pause.until;
  }
  response.end(parts.slice(pauseAt).join(""));
}

function render({ status, headers, body, events }, api) {
  const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  if (events) {
    const parts = events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${asText(event)}\n\n`);
    return { status: 200, headers: { "content-type": "text/event-stream" }, parts };
  }
  const sent = api === "anthropic" && body?.error && !body.type ? anthropicError(status, body.error) : body;
  return { status, headers: { "content-type": "application/json", ...headers }, parts: [asText(sent ?? "")] };
}

function anthropicError(status, { message }) {
  const known = { 401: "authentication", 404: "not_found", 429: "rate_limit", 529: "overloaded" }[status];
  return { type: "error", error: { type: `${known ?? (status >= 500 ? "api" : "invalid_request")}_error`, message } };
}
