// The gateway's response to one model request of the agent's. It may be made of several answers of the model.
import type { ServerResponse } from "node:http";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { readBytes } from "../../core/net/http.ts";
import { isObject, type Json, type JsonObject, tryParseJson } from "../../core/util/json.ts";
import { LIMITS } from "../../core/util/limits.ts";
import type { ModelApi, Round, StreamEditor } from "./apis/model-api.ts";
import { write, writeHead } from "./forward.ts";
import { ProviderFailure } from "./provider.ts";

export interface Reply {
  readonly isStreamed: boolean;
  /**
   * Reads one answer, and gives it in the form of one that was not streamed. No tool call reaches the agent meanwhile.
   * Throws a `ProviderFailure` if the answer is an error.
   */
  read(response: Response, number: number): Promise<Json>;
  /** Sends on what the agent is to get of that answer, and ends the response unless the model is asked again. */
  send(round: Round): Promise<void>;
}

export function replyTo(
  to: ServerResponse,
  first: Response,
  api: ModelApi,
  request: JsonObject,
  signal: AbortSignal,
): Reply {
  const type = first.headers.get("content-type") ?? "";
  const isStreamed = type.includes("event-stream") || (request.stream === true && !type.includes("json"));
  return isStreamed ? new StreamedReply(to, api, request, signal) : new WholeReply(to, api);
}

/** The agent gets only the last answer. */
class WholeReply implements Reply {
  readonly isStreamed = false;
  readonly #to: ServerResponse;
  readonly #api: ModelApi;
  #last: { response: Response; bytes: Uint8Array; body: Json } | undefined;

  constructor(to: ServerResponse, api: ModelApi) {
    this.#to = to;
    this.#api = api;
  }

  async read(response: Response): Promise<Json> {
    const bytes = await readBytes(response, LIMITS.modelRequestBytes);
    const body = tryParseJson(new TextDecoder().decode(bytes));
    const failure =
      body === undefined ? new ProviderFailure(502, "did not answer in JSON") : ProviderFailure.within(body);
    if (failure) throw new ProviderFailure(failure.status, failure.message, new Response(Buffer.from(bytes), response));
    this.#last = { response, bytes, body: body ?? null };
    return this.#last.body;
  }

  async send({ isKept, goesOn }: Round): Promise<void> {
    if (goesOn || !this.#last) return;
    const { response, bytes, body } = this.#last;
    writeHead(this.#to, response);
    this.#to.end(isKept.includes(false) && isObject(body) ? JSON.stringify(this.#api.keepCalls(body, isKept)) : bytes);
  }
}

interface StreamEvent {
  name?: string;
  data: string;
  json?: JsonObject;
}

/** The agent gets words and reasoning as they come, and the answers read as one. */
class StreamedReply implements Reply {
  readonly isStreamed = true;
  readonly #to: ServerResponse;
  readonly #api: ModelApi;
  readonly #edit: StreamEditor;
  readonly #signal: AbortSignal;
  #held: StreamEvent[] = [];

  constructor(to: ServerResponse, api: ModelApi, request: JsonObject, signal: AbortSignal) {
    this.#to = to;
    this.#api = api;
    this.#edit = api.editStream(request);
    this.#signal = signal;
  }

  async read(response: Response, number: number): Promise<Json> {
    if (!this.#to.headersSent) {
      writeHead(this.#to, response);
      this.#to.flushHeaders();
    }
    const reader = this.#api.readStream();
    let isWhole = false;
    for await (const event of eventsOf(response)) {
      const failure = ProviderFailure.within(event.json);
      if (failure) {
        this.#to.end(frameOf(event));
        throw failure;
      }
      const kind = event.json ? reader.add(event.json) : event.data.trim() === "[DONE]" ? "last" : "content";
      if (kind === "content" && this.#held.length === 0)
        await this.#write(event, { number, isKept: [], goesOn: false });
      else this.#held.push(event);
      isWhole ||= kind === "ending" || kind === "last";
      if (kind === "last") break;
    }
    if (!isWhole && this.#held.length === 0)
      throw new ProviderFailure(502, "ended its stream before the answer was whole");
    return reader.answer();
  }

  async send(round: Round): Promise<void> {
    for (const event of this.#held.splice(0)) await this.#write(event, round);
    if (!round.goesOn) this.#to.end();
  }

  async #write(event: StreamEvent, round: Round): Promise<void> {
    const edited = event.json && this.#edit(event.json, round);
    if (event.json ? !edited : round.goesOn) return;
    await write(this.#to, frameOf({ ...event, data: edited ? JSON.stringify(edited) : event.data }), this.#signal);
  }
}

async function* eventsOf({ body }: Response): AsyncGenerator<StreamEvent> {
  // Servers often close without the blank line that ends the last event.
  const ended = new TransformStream<string, string>({ flush: (controller) => controller.enqueue("\n\n") });
  const events = body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(ended)
    .pipeThrough(new EventSourceParserStream());
  for await (const { event, data } of events ?? []) {
    const json = tryParseJson(data, Number.POSITIVE_INFINITY);
    yield { name: event, data, json: isObject(json) ? json : undefined };
  }
}

function frameOf({ name, data }: StreamEvent): string {
  return `${name ? `event: ${name}\n` : ""}data: ${data.replaceAll("\n", "\ndata: ")}\n\n`;
}
