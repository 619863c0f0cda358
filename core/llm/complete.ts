import { createParser } from "eventsource-parser";
import * as z from "zod";
import { AnswerTooLarge, DeadlineExceeded, readText, textChunks, withDeadline } from "../net/http.ts";
import type { HttpResponse, Io } from "../net/io.ts";
import { Fault } from "../types/fault.ts";
import { type Json, tryParseJson } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { chat } from "./chat.ts";
import { connect, ErrorStatus } from "./client.ts";
import { type ModelConfig, OPENAI_BASE_URL } from "./config.ts";
import type { Completion, Dialect, ModelRequest } from "./dialect.ts";
import { type Callee, errorIn, providerFault, Rejection, rejection, setting } from "./provider-errors.ts";
import { responses } from "./responses.ts";

/** A stream wraps each word in some 300 bytes. */
const STREAM_BYTES = 8 * LIMITS.answerBytes;
const OPENAI_HOST = /^https?:\/\/([\w-]+\.)*api\.openai\.com(:\d+)?(\/|$)/i;

export function dialectOf({ api, base_url = OPENAI_BASE_URL }: ModelConfig): Dialect {
  if (api) return api === "chat" ? chat : responses;
  return OPENAI_HOST.test(base_url) ? responses : chat;
}

/** Exactly one request to a model. What goes wrong is thrown as a `Fault` of the provider. */
export async function complete(
  callee: Callee,
  request: ModelRequest,
  io: Io,
  timeoutMs = callee.config.timeout_seconds * 1000,
): Promise<Completion> {
  const { config } = callee;
  if (/[^\x20-\x7e]/.test(config.api_key?.trim() ?? "")) {
    const why = `${setting(callee, "api_key")} holds a line break or another character that no key has.`;
    throw providerFault(callee, `was not called: ${why}`, { endsRun: true });
  }
  const dialect = dialectOf(config);
  const body = { ...dialect.body(request, config.options ?? {}, config.stream ?? false), model: config.model };
  const post = await connect(config, io.transport);
  try {
    return await withDeadline(io, timeoutMs, async (signal) => {
      const { answer, firstOutputAt } = await receive(callee, dialect, await post(dialect.path, body, signal), io);
      return { ...dialect.read(answer, request), firstOutputAt };
    });
  } catch (error) {
    io.signal.throwIfAborted();
    const fault = faultOf(callee, error, io);
    if (fault instanceof Rejection && fault.filtered)
      return { texts: [], calls: [], items: [], stopped: "content_filter" };
    throw fault;
  }
}

/** Goes by what came, not by what was asked for: a server may ignore `stream`. */
async function receive(callee: Callee, dialect: Dialect, response: HttpResponse, io: Io) {
  function parse(text: string): Json {
    const value = tryParseJson(text) ?? text;
    if (errorIn(value)) throw rejection(callee, response, value, io.now());
    return value;
  }

  if (!response.headers.get("content-type")?.includes("text/event-stream")) {
    const answer = parse(await readText(response));
    if (typeof answer !== "string") return { answer };
    if (answer.trim() === "") throw providerFault(callee, "sent an empty answer.", { transient: true });
    throw providerFault(callee, `did not answer in JSON. Check ${setting(callee, "base_url")}. It said: ${answer}`);
  }

  let firstOutputAt: number | undefined;
  const answer = await dialect.joinStream(events(response, parse), () => {
    firstOutputAt ??= io.now();
  });
  if (!answer) throw providerFault(callee, "ended its stream before the answer was whole.", { transient: true });
  if (JSON.stringify(answer).length > LIMITS.answerBytes) throw new AnswerTooLarge();
  return { answer, firstOutputAt };
}

async function* events(response: HttpResponse, parse: (data: string) => Json): AsyncGenerator<Json> {
  const arrived: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => data.trim() && arrived.push(data.trim()) });
  for await (const chunk of textChunks(response, STREAM_BYTES)) {
    parser.feed(chunk);
    for (const data of arrived.splice(0)) yield parse(data);
  }
}

export function faultOf(callee: Callee, error: unknown, io: Io): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof ErrorStatus)
    return rejection(callee, error.response, tryParseJson(error.text) ?? error.text, io.now());
  if (error instanceof DeadlineExceeded) {
    const limit = `${callee.config.timeout_seconds} s (${setting(callee, "timeout_seconds")})`;
    return providerFault(callee, `did not answer within ${limit}.`, { transient: true, timedOut: true });
  }
  if (error instanceof AnswerTooLarge) return providerFault(callee, `could not be read: ${error.message}.`);
  if (error instanceof z.ZodError) {
    const issues = error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || "answer"}: ${message}`);
    return providerFault(callee, `sent an answer that is not in the form of OpenAI's API (${issues.join("; ")}).`);
  }
  // Each host has errors of its own for a connection that breaks in the middle of a body.
  const cause = error instanceof Error ? error.message : String(error);
  return providerFault(callee, `could not be reached, or the connection broke: ${cause}`, { transient: true });
}
