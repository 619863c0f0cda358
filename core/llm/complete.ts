import { createParser } from "eventsource-parser";
import { AnswerTooLarge, readText, textChunks, withDeadline } from "../net/http.ts";
import type { Io } from "../net/io.ts";
import { type Json, tryParseJson } from "../util/json.ts";
import { LIMITS } from "../util/limits.ts";
import { SpeechTimer } from "../util/thinking.ts";
import { chat } from "./apis/chat.ts";
import type { Completion, ModelApi, ModelRequest } from "./apis/model-api.ts";
import { responses } from "./apis/responses.ts";
import { connect } from "./client.ts";
import { type ModelConfig, OPENAI_BASE_URL } from "./config.ts";
import {
  ApiErrorFault,
  apiErrorFault,
  errorIn,
  type ModelInRole,
  providerFault,
  settingName,
  toProviderFault,
} from "./provider-errors.ts";

/** The size limit of a stream. It is larger than an answer's, since each word comes in an event of some 300 bytes. */
const STREAM_BYTES = 8 * LIMITS.answerBytes;
const OPENAI_HOST = /^https?:\/\/([\w-]+\.)*api\.openai\.com(:\d+)?(\/|$)/i;

/** The API that a model is called with: the one in its config, else Responses at OpenAI and Chat Completions elsewhere. */
export function apiOf({ api, base_url = OPENAI_BASE_URL }: ModelConfig): ModelApi {
  if (api) return api === "chat" ? chat : responses;
  return OPENAI_HOST.test(base_url) ? responses : chat;
}

/** Sends exactly one request to a model. Any failure is thrown as a `Fault` of the provider. */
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
  const post = await connect(config, io.transport);
  try {
    return await withDeadline(io, timeoutMs, async (signal) => {
      const { answer, firstOutputAt } = await readAnswer(model, api, await post(api.path, body, signal), io);
      return { ...api.read(answer, request), firstOutputAt };
    });
  } catch (error) {
    io.signal.throwIfAborted();
    const fault = toProviderFault(model, error, io);
    if (fault instanceof ApiErrorFault && fault.filtered)
      return { texts: [], calls: [], items: [], stopped: "content_filter" };
    throw fault;
  }
}

/** Reads a streamed or a plain answer. It goes by the content type, since a server may ignore `stream`. */
async function readAnswer(model: ModelInRole, api: ModelApi, response: Response, io: Io) {
  function parse(text: string): Json {
    const value = tryParseJson(text) ?? text;
    if (errorIn(value)) throw apiErrorFault(model, response, value, io.now());
    return value;
  }

  if (!response.headers.get("content-type")?.includes("text/event-stream")) {
    const answer = parse(await readText(response));
    if (typeof answer !== "string") return { answer };
    if (answer.trim() === "") throw providerFault(model, "sent an empty answer.", { transient: true });
    throw providerFault(model, `did not answer in JSON. Check ${settingName(model, "base_url")}. It said: ${answer}`);
  }

  const timer = new SpeechTimer();
  const answer = await api.joinStream(streamEvents(response, parse), (text) => timer.add(text, io.now()));
  if (!answer) throw providerFault(model, "ended its stream before the answer was whole.", { transient: true });
  if (JSON.stringify(answer).length > LIMITS.answerBytes) throw new AnswerTooLarge();
  return { answer, firstOutputAt: timer.firstSpeechAt() };
}

async function* streamEvents(response: Response, parse: (data: string) => Json): AsyncGenerator<Json> {
  const arrived: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => data.trim() && arrived.push(data.trim()) });
  for await (const chunk of textChunks(response, STREAM_BYTES)) {
    parser.feed(chunk);
    for (const data of arrived.splice(0)) yield parse(data);
  }
}
