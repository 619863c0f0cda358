import { Fault } from "../fault.ts";
import { isObject, type Json, tryParseJson } from "../json.ts";
import type { Reply } from "./agent-type.ts";
import { type AgentAnswer, isHtml, parseJsonAnswer } from "./call-agent.ts";
import { MappedAnswer } from "./http-mapped.ts";
import { type Piece, type ResponseMapping, selectorOf, valuesIn } from "./http-mapping.ts";
import { readReply } from "./http-reply.ts";
import { isEventStream, type SseEvent, sseEvents } from "./sse.ts";

const LOOKS_LIKE_JSON = /^\s*(\[\s*)?\{\s*"/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells bytes from text
const NOT_TEXT = /[\0-\x08\ufffd]/;

type Reading = { response?: ResponseMapping; reports?: string[] };

/** Reads one turn's answer as JSON, plain text or server-sent events. */
export class AnswerReader {
  readonly #config: Reading;
  readonly #memory: Json | undefined;
  readonly #now: () => number;
  #firstOutputAt: number | undefined;
  #streamedText: string | undefined;

  constructor(config: Reading, memory: Json | undefined, now: () => number) {
    this.#config = config;
    this.#memory = memory;
    this.#now = now;
  }

  read(answer: AgentAnswer): Promise<Reply> {
    return isEventStream(answer) ? this.#readStream(answer) : this.#readBody(answer);
  }

  /** Adds to a stream's fault what had arrived by then. */
  explain(error: unknown): unknown {
    if (!(error instanceof Fault) || this.#streamedText === undefined) return error;
    const advice = error.traits.timedOut ? " If its stream stays open, `response.done` must match its last event." : "";
    const said = this.#streamedText && ` Its words so far: ${this.#streamedText}`;
    return new Fault(error.blame, error.message + advice + said, error.traits);
  }

  async #readBody(answer: AgentAnswer): Promise<Reply> {
    let body = "";
    for await (const chunk of answer.chunks) {
      this.#noteOutput(chunk);
      body += chunk;
    }
    const isText = this.#isPlainText(body, answer.headers.get("content-type") ?? "");
    const value = isText ? body : parseJsonAnswer(body, answer.who);
    if (!isText && !this.#config.response) return readReply(value, answer.who);
    const mapped = new MappedAnswer(this.#config, answer.who, false);
    mapped.take({ value });
    return { ...mapped.finish(this.#memory), ...(isText && { firstOutputAt: this.#firstOutputAt }) };
  }

  #isPlainText(body: string, contentType: string): boolean {
    const { reply } = this.#config.response ?? {};
    const isAskedFor = reply !== undefined && (selectorOf(reply).path ?? "$") === "$" && !/json/i.test(contentType);
    if (!isAskedFor && !/^text\/(plain|markdown)\b/i.test(contentType)) return false;
    const isData = typeof tryParseJson(body) === "object" || LOOKS_LIKE_JSON.test(body);
    return body.trim() !== "" && !isData && !isHtml(body) && !NOT_TEXT.test(body);
  }

  async #readStream(answer: AgentAnswer): Promise<Reply> {
    const { done } = this.#config.response ?? {};
    const mapped = new MappedAnswer(this.#config, answer.who, true);
    let [isDone, isEmpty] = [false, true];
    this.#streamedText = "";
    for await (const event of sseEvents(answer)) {
      isDone = event.data === "[DONE]" || done === event.data;
      if (isDone) break;
      const piece = pieceOf(event, answer.who);
      const words = mapped.take(piece);
      this.#noteOutput(words);
      this.#streamedText += words;
      isEmpty = false;
      isDone = done !== undefined && marksEnd(done, piece);
      if (isDone) break;
    }
    if (isEmpty) throw new Fault("agent", `${answer.who} sent a stream with no answer. Check its \`url\` and its log.`);
    if (done !== undefined && !isDone) {
      const advice = "Check its log, and that `response.done` matches its last event.";
      throw new Fault("agent", `${answer.who} cut its answer short: the stream closed before its end. ${advice}`);
    }
    this.#streamedText = undefined;
    return { ...mapped.finish(this.#memory), firstOutputAt: this.#firstOutputAt };
  }

  #noteOutput(text: string): void {
    if (text.trim() !== "") this.#firstOutputAt ??= this.#now();
  }
}

function pieceOf({ event = "message", data }: SseEvent, who: string): Piece {
  const parsed = tryParseJson(data);
  if (parsed === undefined && LOOKS_LIKE_JSON.test(data)) {
    const advice = "Check its log, and any proxy before its `url`.";
    throw new Fault("agent", `${who} sent an event that is not valid JSON. ${advice} It sent: ${data}`);
  }
  const isError = isObject(parsed) && (parsed.type === "error" || (parsed.error && Object.keys(parsed).length === 1));
  if (event === "error" || (isError && event === "message")) {
    throw new Fault("agent", `${who} reported an error in its stream. Look in its log. It sent: ${data}`);
  }
  // In a stream of bare words, `12` and `[1]` are words too.
  const isData =
    isObject(parsed) || typeof parsed === "string" || (Array.isArray(parsed) && typeof parsed[0] !== "number");
  return { event, value: isData ? parsed : data };
}

function marksEnd(done: NonNullable<ResponseMapping["done"]>, piece: Piece): boolean {
  if (typeof done === "string" && !done.startsWith("$")) return piece.event === done;
  const selector = selectorOf(done);
  return valuesIn(piece, selector).some((value) => selector.path === undefined || [value].flat().some(Boolean));
}
