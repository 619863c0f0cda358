import { LIMITS, megabytes } from "../util/limits.ts";
import { type Io, NetworkError } from "./io.ts";
import { WholeResponse } from "./whole-response.ts";

/** The time given to `withDeadline` ran out. */
export class DeadlineExceeded extends Error {
  override name = "DeadlineExceeded";
}

/** A response's body, once decompressed, is over the size limit. */
export class AnswerTooLarge extends Error {
  override name = "AnswerTooLarge";

  constructor(limit: number = LIMITS.answerBytes) {
    super(`the answer is larger than the limit of ${megabytes(limit)}`);
  }
}

/** Runs `work` with a signal that aborts at the deadline or when the run stops, and throws the reason. */
export async function withDeadline<T>(io: Io, ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  io.signal.throwIfAborted();
  const controller = new AbortController();
  const stop = () => controller.abort(io.signal.reason);
  const timer = setTimeout(() => controller.abort(new DeadlineExceeded()), ms);
  io.signal.addEventListener("abort", stop);
  try {
    const result = await work(controller.signal);
    // Some readers end quietly on an abort, and half an answer would then look complete.
    controller.signal.throwIfAborted();
    return result;
  } catch (error) {
    // A request that never left says more than the deadline does: the other side was not the slow one.
    const neverSent = error instanceof NetworkError && !error.delivered;
    throw controller.signal.aborted && !neverSent ? controller.signal.reason : error;
  } finally {
    clearTimeout(timer);
    io.signal.removeEventListener("abort", stop);
  }
}

/** A body's bytes, as they arrive. */
export function chunksOf(response: Response): AsyncIterable<Uint8Array> | Uint8Array[] {
  return response instanceof WholeResponse ? [response.content] : (response.body ?? []);
}

/** Yields a body's text as it arrives. Throws `AnswerTooLarge` past `limit` bytes. */
export async function* textChunks(response: Response, limit: number = LIMITS.answerBytes): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let bytes = 0;
  for await (const chunk of chunksOf(response)) {
    bytes += chunk.byteLength;
    if (bytes > limit) throw new AnswerTooLarge(limit);
    yield decoder.decode(chunk, { stream: true });
  }
  yield decoder.decode();
}

const utf8 = new TextDecoder();

/** Reads a whole body as text. Throws `AnswerTooLarge` past the limit for an answer. */
export async function readText(response: Response): Promise<string> {
  return utf8.decode(await readBytes(response, LIMITS.answerBytes));
}

/** Reads a whole body. Throws `AnswerTooLarge` past `limit` bytes. */
export async function readBytes(response: Response, limit: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of chunksOf(response)) {
    bytes += chunk.byteLength;
    if (bytes > limit) throw new AnswerTooLarge(limit);
    chunks.push(chunk);
  }
  if (chunks.length === 1 && chunks[0]) return chunks[0];
  return new Uint8Array(await new Blob(chunks as Uint8Array<ArrayBuffer>[]).arrayBuffer());
}

/** How long a response asks us to wait, from `Retry-After-Ms`, or `Retry-After` in seconds or as a date. */
export function retryAfterMs(headers: Headers, now: number): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const waits = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    Number(after || "x") * 1000,
    Date.parse(after) - now,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

export function withQuery(url: string, query: Record<string, string> | undefined): string {
  if (!query) return url;
  const full = new URL(url);
  for (const [name, value] of Object.entries(query)) full.searchParams.set(name, value);
  return full.href;
}

/** A URL without its credentials and query, which often hold secrets, for use in a message. */
export function shownUrl(url: string): string {
  const parsed = URL.parse(url);
  return parsed ? `${parsed.protocol}//${parsed.host}${parsed.pathname}` : url;
}

/** Whether a response with this status may have a body. `new Response` throws if it is given one that may not. */
export function hasBody(status: number): boolean {
  return status !== 204 && status !== 205 && status !== 304;
}

/** Whether a URL has one of the usual names of this machine, which all reach the same server. */
export function namesThisMachine({ hostname }: URL): boolean {
  return ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"].includes(hostname);
}
