import { Fault } from "../../types/fault.ts";
import { type Json, tryParseJson } from "../../util/json.ts";
import type { Reply } from "../agent-type.ts";
import { BrokenTurn } from "../broken-turn.ts";
import { type AgentAnswer, isHtml, parseJsonAnswer } from "../call-agent.ts";
import { isEventStream, sseEvents } from "../sse.ts";
import { errorFault, hasFields, holdsError, isBare, LOOKS_LIKE_JSON, marksEnd, pieceOf } from "./events.ts";
import { MappedAnswer, type Reading } from "./mapped.ts";
import { type Piece, selectorOf } from "./mapping.ts";
import { readReply } from "./reply.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells bytes from text
const NOT_TEXT = /[\0-\x08\ufffd]/;

/** Reads one turn's answer as JSON, plain text or server-sent events. */
export class AnswerReader {
  readonly #config: Reading;
  readonly #memory: Json | undefined;
  readonly #now: () => number;
  #firstOutputAt: number | undefined;
  /** Set while a stream is being read. */
  #stream: { mapped: MappedAnswer; words: string } | undefined;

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
    if (!(error instanceof Fault) || !this.#stream) return error;
    const advice = error.traits.timedOut ? " If its stream stays open, `response.done` must match its last event." : "";
    const fault = new Fault(error.blame, error.message + advice, error.traits);
    return new BrokenTurn(fault, [this.#stream.words], this.#stream.mapped.callsSoFar());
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
    const mapped = new MappedAnswer(this.#config, this.#memory, answer.who, false);
    mapped.take({ value, source: isText ? undefined : body });
    return { ...mapped.finish(), ...(isText && { firstOutputAt: this.#firstOutputAt }) };
  }

  #isPlainText(body: string, contentType: string): boolean {
    const { reply } = this.#config.response ?? {};
    const isAskedFor = reply !== undefined && (selectorOf(reply).path ?? "$") === "$" && !/json/i.test(contentType);
    if (!isAskedFor && !/^text\/(plain|markdown)\b/i.test(contentType)) return false;
    const isData = typeof tryParseJson(body) === "object" || LOOKS_LIKE_JSON.test(body);
    return body.trim() !== "" && !isData && !isHtml(body) && !NOT_TEXT.test(body);
  }

  async #readStream(answer: AgentAnswer): Promise<Reply> {
    const { who } = answer;
    const { done } = this.#config.response ?? {};
    const pieces: Piece[] = [];
    const stream = { mapped: new MappedAnswer(this.#config, this.#memory, who, true), words: "" };
    this.#stream = stream;
    let isDone = false;
    for await (const event of sseEvents(answer)) {
      const piece = pieceOf(event, who);
      isDone = done === event.data || (done !== undefined && marksEnd(done, piece));
      // `[DONE]` stops the reading, but does not stand in for an end that never came.
      if (event.data === done || event.data === "[DONE]") break;
      const { words, isOfTool } = stream.mapped.take(piece);
      if (!isOfTool && holdsError(piece)) throw errorFault(event, who);
      this.#noteOutput(words);
      stream.words += words;
      pieces.push(piece);
      if (isDone) break;
    }
    if (pieces.length === 0)
      throw new Fault("agent", `${who} sent a stream with no answer. Check its \`url\` and its log.`);
    if (done !== undefined && !isDone) {
      const advice = "Check its log, and that `response.done` matches its last event.";
      throw new Fault("agent", `${who} cut its answer short: the stream closed before its end. ${advice}`);
    }
    this.#stream = undefined;
    return { ...this.#withBareWords(pieces, stream.mapped, who).finish(), firstOutputAt: this.#firstOutputAt };
  }

  /** Among bare words, `"no"` and `[]` are words too. Only the whole stream tells whether it is one of bare words. */
  #withBareWords(pieces: Piece[], asRead: MappedAnswer, who: string): MappedAnswer {
    const bare = new Set(pieces.filter(isBare).map(({ event }) => event));
    const isWord = ({ event, source, value }: Piece) => source !== undefined && bare.has(event) && !hasFields(value);
    if (!pieces.some(isWord)) return asRead;
    const mapped = new MappedAnswer(this.#config, this.#memory, who, true);
    for (const piece of pieces) mapped.take(isWord(piece) ? { event: piece.event, value: piece.source ?? "" } : piece);
    return mapped;
  }

  #noteOutput(text: string): void {
    if (text.trim() !== "") this.#firstOutputAt ??= this.#now();
  }
}
