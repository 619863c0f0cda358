// The gateway's response to one model request of the agent's. It may be made of several answers of the model.
import type { ServerResponse } from "node:http";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { errorIn } from "../../core/llm/api-error.ts";
import { readBytes } from "../../core/net/http.ts";
import { isObject, type Json, type JsonObject, tryParseJson } from "../../core/util/json.ts";
import { LIMITS } from "../../core/util/limits.ts";
import type { ModelApi, Round, StreamEditor } from "./apis/model-api.ts";
import type { ReadRequest } from "./exchange.ts";
import { write, writeHead } from "./forward.ts";
import { ProviderFailure } from "./provider.ts";

export interface Reply {
  /** Whether the agent gets the words and reasoning of every answer, and not only of the last. */
  readonly showsAll: boolean;
  /**
   * Reads one answer, and gives it in the form of one that was not streamed. No tool call reaches the agent meanwhile.
   * Throws a `ProviderFailure` if the answer is an error.
   */
  read(response: Response, number: number): Promise<Json>;
  /** Sends on what the agent is to get of that answer, and ends the response unless the model is asked again. */
  send(round: Round): Promise<void>;
}

export function replyTo(to: ServerResponse, first: Response, request: ReadRequest): Reply {
  const type = first.headers.get("content-type") ?? "";
  const isStreamed = type.includes("event-stream") || (request.json.stream === true && !type.includes("json"));
  return isStreamed ? new StreamedReply(to, request) : new WholeReply(to, request.api);
}

/** The agent gets only the last answer. */
class WholeReply implements Reply {
  readonly showsAll = false;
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
      body === undefined ? ProviderFailure.broken("did not answer in JSON") : ProviderFailure.within(response, body);
    // The agent never gets an answer that was not read, since a more lenient parser might find a tool call in it.
    if (failure) throw failure;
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
  readonly showsAll: boolean;
  readonly #to: ServerResponse;
  readonly #api: ModelApi;
  readonly #edit: StreamEditor;
  readonly #signal: AbortSignal;
  #held: StreamEvent[] = [];

  constructor(to: ServerResponse, { api, json, model, signal }: ReadRequest) {
    // Words before a mocked call would make a structured answer unreadable.
    this.showsAll = !(model.wantsJson && (model.tools.length > 0 || !model.listsAllTools));
    this.#to = to;
    this.#api = api;
    this.#edit = api.editStream(json);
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
      if (!event.json && event.data.trimStart().startsWith("{"))
        throw ProviderFailure.broken("sent an event that is not JSON");
      const failure = ProviderFailure.within(response, event.json ?? event.data, event.name);
      if (failure) {
        const found = errorIn(event.json) ?? event.json ?? event.data;
        const error = isObject(found) ? found : { message: found };
        this.#to.end(
          frameOf({
            name: event.name && "error",
            data: JSON.stringify({ ...error, type: "error", error }),
          }),
        );
        throw failure;
      }
      const kind = event.json ? reader.add(event.json) : event.data.trim() === "[DONE]" ? "last" : "content";
      if (kind === "content" && this.showsAll && this.#held.length === 0)
        await this.#write(event, { number, isKept: [], goesOn: false });
      else this.#held.push(event);
      isWhole ||= kind !== "content";
      if (kind === "last") break;
    }
    if (!isWhole) throw ProviderFailure.broken("ended its stream before the answer was whole");
    return reader.answer();
  }

  async send(round: Round): Promise<void> {
    const held = this.#held.splice(0);
    if (round.goesOn && !this.showsAll) return;
    for (const event of held) await this.#write(event, this.showsAll ? round : { ...round, number: 0 });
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
