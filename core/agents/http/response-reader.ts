import { Fault } from "../../types/fault.ts";
import { isObject, type Json, tryParseJson } from "../../util/json.ts";
import { SpeechTimer } from "../../util/thinking.ts";
import { type AgentReply, IncompleteReply } from "../agent-type.ts";
import { type AgentResponse, isEventStream, isHtml, parseJsonBody, type SseEvent, sseEvents } from "../response.ts";
import { parseDefaultFormat } from "./default-format.ts";
import { MappedResponse, type MappingConfig } from "./mapped-response.ts";
import { type Payload, type ResponseMapping, selectorOf, selectValues } from "./mapping.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what tells binary data from text
const BINARY = /[\0-\x08\ufffd]/;
const LOOKS_LIKE_JSON = /^\s*(\[\s*)?\{\s*"/;
/** Keys which show that an event is about one step or tool call, and not about the reply as a whole. */
const STEP_KEY = /^(type|event|kind)$|tool|call/i;

/** Reads an `http` agent's response to one turn, whether it is JSON, plain text or server-sent events. */
export class ResponseReader {
  readonly #config: MappingConfig;
  readonly #memory: Json | undefined;
  readonly #now: () => number;
  readonly #timer = new SpeechTimer();
  /** Set while a stream is being read. */
  #stream: { mapped: MappedResponse; text: string } | undefined;

  constructor(config: MappingConfig, memory: Json | undefined, now: () => number) {
    this.#config = config;
    this.#memory = memory;
    this.#now = now;
  }

  read(response: AgentResponse): Promise<AgentReply> {
    return isEventStream(response) ? this.#readStream(response) : this.#readBody(response);
  }

  /** If a stream failed partway through, adds to the error the text and tool calls that had arrived. */
  withPartialReply(error: unknown): unknown {
    if (!(error instanceof Fault) || !this.#stream) return error;
    const advice = error.traits.timedOut ? " If its stream stays open, `response.done` must match its last event." : "";
    const fault = new Fault(error.blame, error.message + advice, error.traits);
    return new IncompleteReply(fault, [this.#stream.text], this.#stream.mapped.toolCallsSoFar());
  }

  async #readBody({ chunks, headers, who }: AgentResponse): Promise<AgentReply> {
    let body = "";
    for await (const chunk of chunks) {
      this.#timer.add(chunk, this.#now());
      body += chunk;
    }
    const isText = this.#isPlainText(body, headers.get("content-type") ?? "");
    const value = isText ? body : parseJsonBody(body, who);
    if (!isText && !this.#config.response) return parseDefaultFormat(value, who);
    const mapped = new MappedResponse(this.#config, this.#memory, who, "body");
    mapped.add({ value, json: isText ? undefined : body });
    return { ...mapped.toReply(), ...(isText && { firstOutputAt: this.#timer.firstSpeechAt() }) };
  }

  #isPlainText(body: string, contentType: string): boolean {
    const { reply } = this.#config.response ?? {};
    const expectsText = reply !== undefined && (selectorOf(reply).path ?? "$") === "$" && !/json/i.test(contentType);
    if (!expectsText && !/^text\/(plain|markdown)\b/i.test(contentType)) return false;
    const isJson = typeof tryParseJson(body) === "object" || LOOKS_LIKE_JSON.test(body);
    return body.trim() !== "" && !isJson && !isHtml(body) && !BINARY.test(body);
  }

  async #readStream(response: AgentResponse): Promise<AgentReply> {
    const { who } = response;
    const { done } = this.#config.response ?? {};
    const payloads: Payload[] = [];
    const stream = { mapped: new MappedResponse(this.#config, this.#memory, who, "stream"), text: "" };
    this.#stream = stream;
    let isDone = false;
    for await (const event of sseEvents(response)) {
      const payload = parseEvent(event, who);
      isDone = done === event.data || (done !== undefined && isFinalEvent(done, payload));
      // `[DONE]` always stops the reading, but it does not count as the `done` event that the config asks for.
      if (event.data === done || event.data === "[DONE]") break;
      const { text, hasToolCall } = stream.mapped.add(payload);
      if (!hasToolCall && reportsError(payload)) throw streamErrorFault(event.data, who);
      this.#timer.add(text, this.#now());
      stream.text += text;
      payloads.push(payload);
      if (isDone) break;
    }
    if (payloads.length === 0)
      throw new Fault("agent", `${who} sent a stream with no answer. Check its \`url\` and its log.`);
    if (done !== undefined && !isDone) {
      const advice = "Check its log, and that `response.done` matches its last event.";
      throw new Fault("agent", `${who} cut its answer short: the stream closed before its end. ${advice}`);
    }
    this.#stream = undefined;
    const mapped = this.#rereadAsPlainText(payloads, who) ?? stream.mapped;
    return { ...mapped.toReply(), firstOutputAt: this.#timer.firstSpeechAt() };
  }

  /**
   * Reads a stream of plain text again if some of its tokens, such as `"no"` or `[]`, were mistaken for JSON. Only the
   * whole stream shows that it is plain text, so this cannot be decided as the events arrive.
   */
  #rereadAsPlainText(payloads: Payload[], who: string): MappedResponse | undefined {
    const textEvents = new Set(payloads.filter(isPlainToken).map(({ event }) => event));
    const wasMisread = ({ event, json, value }: Payload) =>
      json !== undefined && textEvents.has(event) && !hasFields(value);
    if (!payloads.some(wasMisread)) return undefined;
    const mapped = new MappedResponse(this.#config, this.#memory, who, "stream");
    for (const payload of payloads)
      mapped.add(wasMisread(payload) ? { event: payload.event, value: payload.json ?? "" } : payload);
    return mapped;
  }
}

/** Reads an event as JSON or as plain text. Throws if it is broken JSON or an error event. */
function parseEvent({ event = "message", data }: SseEvent, who: string): Payload {
  const parsed = tryParseJson(data);
  if (parsed === undefined && LOOKS_LIKE_JSON.test(data)) {
    const advice = "Check its log, and any proxy in front of its `url`.";
    throw new Fault("agent", `${who} sent an event that is not valid JSON. ${advice} It sent: ${data}`);
  }
  const hasErrorType = isObject(parsed) && (parsed.type === "error" || parsed.event === "error");
  if (event === "error" || (hasErrorType && event === "message")) throw streamErrorFault(data, who);
  // `12` and `[1]` are valid JSON, but in a stream they are tokens of text.
  const isJson =
    isObject(parsed) || typeof parsed === "string" || (Array.isArray(parsed) && typeof parsed[0] !== "number");
  return isJson ? { event, value: parsed, json: data } : { event, value: data };
}

/** Whether an event is text that could not have been JSON. */
function isPlainToken({ value, json }: Payload): boolean {
  return json === undefined && typeof value === "string" && value !== "" && tryParseJson(value) === undefined;
}

function hasFields(value: Json): boolean {
  return [value].flat().some((item) => isObject(item) && Object.keys(item).length > 0);
}

/** Whether an event's `error` is about the whole reply. One tool or step may fail while the reply goes on. */
function reportsError({ event, value }: Payload): boolean {
  return (
    event === "message" && isObject(value) && !!value.error && !Object.keys(value).some((key) => STEP_KEY.test(key))
  );
}

function streamErrorFault(data: string, who: string): Fault {
  return new Fault("agent", `${who} reported an error in its stream. Look in its log. It sent: ${data}`);
}

function isFinalEvent(done: NonNullable<ResponseMapping["done"]>, payload: Payload): boolean {
  if (typeof done === "string" && !done.startsWith("$")) return payload.event === done;
  const selector = selectorOf(done);
  return selectValues(payload, selector).some((value) => selector.path === undefined || [value].flat().some(Boolean));
}
