import { createParser, type EventSourceMessage } from "eventsource-parser";
import { AnswerTooLarge, readText, textChunks, withDeadline } from "../net/http.ts";
import type { Io } from "../net/io.ts";
import { type Json, type JsonObject, tryParseJson } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { SpeechTimer } from "../util/thinking.ts";
import { errorIn } from "./api-error.ts";
import { chat } from "./apis/chat.ts";
import { type Completion, DONE, type ModelApi, type ModelRequest } from "./apis/model-api.ts";
import { responses } from "./apis/responses.ts";
import { connect } from "./client.ts";
import { type ModelConfig, OPENAI_BASE_URL } from "./config.ts";
import {
  ApiErrorFault,
  apiErrorFault,
  type ModelInRole,
  notJsonFault,
  providerFault,
  settingName,
  toProviderFault,
} from "./provider-errors.ts";
import { type BodyChange, changesFor, plainBody, withChanges } from "./refusals.ts";

/** The size limit of a stream. It is larger than an answer's, since each word comes in an event of some 300 bytes. */
const STREAM_BYTES = 8 * LIMITS.answerBytes;
const OPENAI_HOST = /^https?:\/\/([\w-]+\.)*api\.openai\.com(:\d+)?(\/|$)/i;

/** The API that a model is called with: the one in its config, else Responses at OpenAI and Chat Completions elsewhere. */
export function apiOf({ api, base_url = OPENAI_BASE_URL }: ModelConfig): ModelApi {
  if (api) return api === "chat" ? chat : responses;
  return OPENAI_HOST.test(base_url) ? responses : chat;
}

/** By model, the changes without which it was seen to refuse a request. */
const neededChanges = new Map<string, BodyChange[]>();

/** Identifies a model at one provider, for remembering what it refuses. */
export function modelIdentity(config: ModelConfig): string {
  return `${config.base_url} ${apiOf(config).path} ${config.model}`;
}

/** Asks a model for one answer, and does not retry. Any failure is thrown as a `Fault` of the provider. */
export async function complete(
  model: ModelInRole,
  request: ModelRequest,
  io: Io,
  timeoutMs = model.config.timeout_seconds * 1000,
): Promise<Completion> {
  const { config } = model;
  if (/[^\x20-\x7e]/.test(config.api_key?.trim() ?? "")) {
    const why = `${settingName(model, "api_key")} holds a line break or another character that no key has.`;
    throw providerFault(model, `was not called: ${why}`, { endsRun: true });
  }
  const api = apiOf(config);
  const body = { ...api.body(request, config.options ?? {}, config.stream ?? false), model: config.model };
  const identity = modelIdentity(config);
  const known = neededChanges.get(identity) ?? [];
  for (let changes = known; ; ) {
    const changed = withChanges(body, changes);
    try {
      const completion = await send(model, changed, request, io, timeoutMs);
      if (changes !== known) neededChanges.set(identity, changes);
      return completion;
    } catch (fault) {
      if (!(fault instanceof ApiErrorFault)) throw fault;
      const { cause, message } = fault.error;
      if (cause === "filtered") return { texts: [], calls: [], items: [], stopped: "content_filter" };
      if (cause !== "request" || api !== chat) throw fault;
      const asked = changesFor(message, changed, config.options ?? {});
      const untried = asked.filter(({ name }) => !changes.some((change) => change.name === name));
      changes = [...changes, ...untried];
      if (untried.length > 0) continue;
      // The refusal names nothing, so this is a guess. It is not remembered, and a refusal of it is not the one to show.
      const plain = plainBody(changed);
      if (!plain) throw fault;
      return send(model, plain, request, io, timeoutMs).catch((next) => {
        throw next instanceof ApiErrorFault && !next.traits.transient ? fault : next;
      });
    }
  }
}

async function send(model: ModelInRole, body: JsonObject, request: ModelRequest, io: Io, timeoutMs: number) {
  const api = apiOf(model.config);
  const post = await connect(model.config, io.transport);
  try {
    return await withDeadline(io, timeoutMs, async (signal): Promise<Completion> => {
      const { answer, firstOutputAt } = await readAnswer(model, api, await post(api.path, body, signal), io);
      return { ...api.read(answer, request), firstOutputAt };
    });
  } catch (error) {
    io.signal.throwIfAborted();
    throw toProviderFault(model, error, io);
  }
}

/** Reads a streamed or a plain answer. It goes by the content type, since a server may ignore `stream`. */
async function readAnswer(model: ModelInRole, api: ModelApi, response: Response, io: Io) {
  function parse(text: string, eventName?: string): Json {
    const value = tryParseJson(text) ?? text;
    if (eventName === "error" || errorIn(value)) throw apiErrorFault(model, response, value, io.now());
    return value;
  }

  if (!response.headers.get("content-type")?.includes("text/event-stream")) {
    const answer = parse(await readText(response));
    if (typeof answer !== "string") return { answer };
    throw notJsonFault(model, answer);
  }

  const timer = new SpeechTimer();
  const answer = await api.joinStream(streamEvents(response, parse), (text) => timer.add(text, io.now()));
  if (!answer) throw providerFault(model, "ended its stream before the answer was whole.", { transient: true });
  if (JSON.stringify(answer).length > LIMITS.answerBytes) throw new AnswerTooLarge();
  return { answer, firstOutputAt: timer.firstSpeechAt() };
}

async function* streamEvents(response: Response, parse: (data: string, name?: string) => Json): AsyncGenerator<Json> {
  const arrived: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => event.data.trim() && arrived.push(event) });
  const take = () => arrived.splice(0).map(({ data, event }) => parse(data.trim(), event));
  for await (const chunk of textChunks(response, STREAM_BYTES)) {
    parser.feed(chunk);
    yield* take();
  }
  // Servers often close without the blank line that ends the last event.
  parser.feed("\n\n");
  yield* take().filter((event) => event === DONE || typeof event !== "string");
}
