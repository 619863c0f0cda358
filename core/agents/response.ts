import { createParser } from "eventsource-parser";
import type * as z from "zod";
import { Fault } from "../types/fault.ts";
import { isObject, type Json, tryParseJson } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";

const SHAPE_DEPTH = 4;

/** An agent's HTTP response, whose body has not been read yet. */
export interface AgentResponse {
  /** "The agent at …", to begin an error message with. */
  who: string;
  headers: Headers;
  /** Reading this throws a `Fault` if the body is truncated or too large. */
  chunks: AsyncIterable<string>;
}

export interface SseEvent {
  event?: string;
  data: string;
}

export async function readTextBody({ chunks }: AgentResponse): Promise<string> {
  let text = "";
  for await (const chunk of chunks) text += chunk;
  return text;
}

export async function readJsonBody(response: AgentResponse): Promise<Json> {
  return parseJsonBody(await readTextBody(response), response.who);
}

/** Parses a body as JSON, or throws a `Fault` that says what the agent sent instead. */
export function parseJsonBody(body: string, who: string): Json {
  const parsed = tryParseJson(body);
  if (parsed !== undefined) return parsed;
  if (tryParseJson(body, Number.POSITIVE_INFINITY) !== undefined)
    throw new Fault("agent", `${who} answered with JSON that is nested past the limit of ${LIMITS.jsonDepth} levels.`);
  const what = body.trim() === "" ? "an empty body" : isHtml(body) ? "an HTML page" : "text that is not valid JSON";
  const advice = "Check that its `url` is the endpoint that takes messages and answers in JSON.";
  throw new Fault("agent", `${who} answered with ${what}. ${advice}${quoteBody(body)}`);
}

/** The fault for an answer that arrived, but not in the form that the config describes. Either may be the wrong one. */
export function unreadableAnswer(message: string): Fault {
  return new Fault("agent_connection", message, { code: "unreadable_answer" });
}

export function isEventStream({ headers }: AgentResponse): boolean {
  return /^\s*text\/event-stream\b/i.test(headers.get("content-type") ?? "");
}

/** Yields a response's server-sent events as they arrive. Leaving the loop early closes the connection. */
export async function* sseEvents(response: AgentResponse): AsyncIterable<SseEvent> {
  const arrived: SseEvent[] = [];
  const parser = createParser({ onEvent: ({ event, data }) => arrived.push({ event, data }) });
  for await (const chunk of response.chunks) {
    parser.feed(chunk);
    yield* arrived.splice(0);
  }
  // Servers often close without the final blank line. A browser drops that event, but here that would lose text.
  parser.feed("\n\n");
  yield* arrived;
}

/** Parses an event's data as JSON, or throws a `Fault` that quotes it. */
export function parseJsonEvent(data: string, who: string): Json {
  const value = tryParseJson(data);
  if (value !== undefined) return value;
  throw new Fault("agent", `${who} sent an event that is not JSON. Check its \`type\` and \`url\`. It sent: ${data}`);
}

/**
 * Validates what an agent sent, or throws a `Fault` that names the invalid field. `expected` is a phrase such as
 * "a valid AG-UI event".
 */
export function parseOrFault<T>(schema: z.ZodType<T>, value: Json, who: string, expected: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  const cause = [issue?.path.join("."), issue?.message].filter(Boolean).join(": ");
  const advice = "Check its `type` and `url`.";
  throw new Fault("agent", `${who} did not send ${expected} (${cause}). ${advice} It sent: ${JSON.stringify(value)}`);
}

export function isHtml(body: string): boolean {
  return /^\s*<(!doctype html|html|head|body|h1)\b/i.test(body);
}

/** Quotes a body for an error message. Put it last, so that truncating the message removes it and not the advice. */
export function quoteBody(body: string): string {
  return body.trim() === "" ? "" : ` It sent: ${body.trim()}`;
}

/**
 * Describes a value by its keys and types, such as `{ data: { text: string } }`. It shows a user where the reply really
 * is, without showing any values.
 */
export function shapeOf(value: Json, depth = SHAPE_DEPTH): string {
  if (Array.isArray(value)) {
    const [first] = value;
    return first === undefined ? "[]" : `[${depth ? shapeOf(first, depth - 1) : "…"}]`;
  }
  if (!isObject(value)) return value === null ? "null" : typeof value;
  const entries = Object.entries(value);
  if (entries.length === 0) return "{}";
  return depth ? `{ ${entries.map(([key, item]) => `${key}: ${shapeOf(item, depth - 1)}`).join(", ")} }` : "{ … }";
}
