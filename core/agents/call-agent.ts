import {
  AnswerTooLarge,
  DeadlineExceeded,
  retryAfterMs,
  shownUrl,
  textChunks,
  withDeadline,
  withQuery,
} from "../net/http.ts";
import type { HttpResponse, ResponseHeaders } from "../net/io.ts";
import { type Io, NetworkError } from "../net/io.ts";
import { Fault } from "../types/fault.ts";
import { type Json, tryParseJson } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import type { CommonConfig } from "./common-config.ts";

type Connection = Pick<CommonConfig, "timeout_seconds" | "headers" | "query">;

export interface AgentRequest {
  url: string;
  /** What messages call the other side, if it is not the agent itself. */
  who?: string;
  /** POST unless given. */
  method?: string;
  /** The protocol's own. The agent's `headers` override them. */
  headers?: Record<string, string>;
  body?: Json;
  timeoutMs: number;
}

/** A 2xx response. Reading `chunks` throws a `Fault` if the body is cut or too large. */
export interface AgentAnswer {
  /** "The agent at …", to begin a message with. */
  who: string;
  headers: ResponseHeaders;
  chunks: AsyncIterable<string>;
}

/** One request to an agent's service, with `read` inside its deadline. What goes wrong is a `Fault` that says whose. */
export async function callAgent<T>(
  config: Connection,
  request: AgentRequest,
  io: Io,
  read: (answer: AgentAnswer) => Promise<T>,
): Promise<T> {
  const who = request.who ?? `The agent at ${shownUrl(request.url)}`;
  try {
    return await withDeadline(io, request.timeoutMs, async (signal) => {
      const response = await io.transport.fetch(withQuery(request.url, config.query), {
        method: request.method ?? "POST",
        headers: headersFor(config, request),
        body: request.body === undefined ? undefined : JSON.stringify(request.body),
        signal,
      });
      const answer = { who, headers: response.headers, chunks: chunksOf(response, who) };
      if (!response.ok) throw await statusFault(response.status, answer, io.now());
      return read(answer);
    });
  } catch (error) {
    if (error instanceof NetworkError) throw networkFault(error, who);
    if (!(error instanceof DeadlineExceeded)) throw error;
    const message = `${who} did not finish its answer within ${config.timeout_seconds} s. If it needs longer, raise its \`timeout_seconds\`.`;
    throw new Fault("agent", message, { timedOut: true });
  }
}

export async function readJsonAnswer(answer: AgentAnswer): Promise<Json> {
  return parseJsonAnswer(await wholeText(answer), answer.who);
}

export function parseJsonAnswer(body: string, who: string): Json {
  const parsed = tryParseJson(body);
  if (parsed !== undefined) return parsed;
  if (tryParseJson(body, Number.POSITIVE_INFINITY) !== undefined)
    throw new Fault("agent", `${who} answered with JSON that is nested past the limit of ${LIMITS.jsonDepth} levels.`);
  const what = body.trim() === "" ? "an empty body" : isHtml(body) ? "an HTML page" : "text that is not valid JSON";
  const advice = "Check that its `url` is the endpoint that takes messages and answers in JSON.";
  throw new Fault("agent", `${who} answered with ${what}. ${advice}${quoted(body)}`);
}

export async function wholeText({ chunks }: AgentAnswer): Promise<string> {
  let text = "";
  for await (const chunk of chunks) text += chunk;
  return text;
}

function headersFor(config: Connection, request: AgentRequest): Record<string, string> {
  const all = {
    accept: "application/json",
    ...(request.body !== undefined && { "content-type": "application/json" }),
    ...request.headers,
  };
  const entries = [...Object.entries(all), ...Object.entries(config.headers ?? {})];
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
}

async function* chunksOf(response: HttpResponse, who: string): AsyncGenerator<string> {
  try {
    yield* textChunks(response);
  } catch (error) {
    if (error instanceof Fault) throw error;
    if (error instanceof AnswerTooLarge) {
      throw new Fault(
        "agent",
        `${who} sent too much: ${error.message}. Check that its \`url\` answers one turn and ends.`,
      );
    }
    const cause = error instanceof Error ? error.message : String(error);
    throw new Fault(
      "agent",
      `${who} cut its answer short (${cause}). Check its log, and any proxy before its \`url\`.`,
    );
  }
}

function networkFault({ message, delivered }: NetworkError, who: string): Fault {
  const what = delivered ? "gave no response" : "could not be reached";
  const advice = "Check its `url`, and that it is running or has a `start` command.";
  return new Fault("agent_connection", `${who} ${what}: ${message}. ${advice}`, { transient: !delivered });
}

async function statusFault(status: number, answer: AgentAnswer, now: number): Promise<Fault> {
  // The status is the finding, so a body that cannot be read must not hide it.
  const body = await wholeText(answer).catch(() => "");
  const wait = retryAfterMs(answer.headers, now);
  const throttled = status === 429 || (status === 503 && wait !== undefined);
  const page = isHtml(body) ? " with an HTML page" : "";
  return new Fault(
    status >= 500 ? "agent" : "agent_connection",
    `${answer.who} answered HTTP ${status}${page}. ${adviceFor(status, throttled)}${quoted(body)}`,
    throttled ? { transient: true, throttled, retryAfterMs: wait } : status === 503 ? { throttled: true } : {},
  );
}

function adviceFor(status: number, throttled: boolean): string {
  if (throttled) return "It asks for fewer requests: lower `parallelism`, or raise its own limit.";
  if (status >= 500) return "Its service failed: look in its log.";
  if (status === 401 || status === 403) return "It refused the credentials: check its `headers` and `query`.";
  if (status < 400) return "That redirect was not followed: set its `url` to the final address.";
  if (status === 404 || status === 405) return "Check the path in its `url`.";
  return "It refused the request: check its `url` and `headers`, and the body that it expects.";
}

export function isHtml(body: string): boolean {
  return /^\s*<(!doctype html|html|head|body|h1)\b/i.test(body);
}

/** It goes last in a message, so that clipping costs the quote and not the advice. */
function quoted(body: string): string {
  return body.trim() === "" ? "" : ` It sent: ${body.trim()}`;
}
