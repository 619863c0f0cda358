import { LIMITS, megabytes } from "../util/limits.ts";
import type { HttpResponse, Io, ResponseHeaders } from "./io.ts";

export class DeadlineExceeded extends Error {
  override name = "DeadlineExceeded";
}

export class AnswerTooLarge extends Error {
  override name = "AnswerTooLarge";
  override message = `the answer is larger than the limit of ${megabytes(LIMITS.answerBytes)}`;
}

/** Runs `work` with a signal that aborts at the deadline or when the run stops, and throws whichever came. */
export async function withDeadline<T>(io: Io, ms: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  io.signal.throwIfAborted();
  const controller = new AbortController();
  const stop = () => controller.abort(io.signal.reason);
  const timer = setTimeout(() => controller.abort(new DeadlineExceeded()), ms);
  io.signal.addEventListener("abort", stop);
  try {
    const result = await work(controller.signal);
    // Some readers end quietly on an abort, which would pass half an answer off as whole.
    controller.signal.throwIfAborted();
    return result;
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    clearTimeout(timer);
    io.signal.removeEventListener("abort", stop);
  }
}

/** A body's text as it arrives, up to `limit` bytes. */
export async function* textChunks(response: HttpResponse, limit: number = LIMITS.answerBytes): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.byteLength;
    if (bytes > limit) throw new AnswerTooLarge();
    yield decoder.decode(chunk, { stream: true });
  }
  yield decoder.decode();
}

/** A decoder for streams is costly to make, and a body that is read whole needs none. */
const wholeDecoder = new TextDecoder();

export async function readText(response: HttpResponse): Promise<string> {
  return wholeDecoder.decode(await readBytes(response, LIMITS.answerBytes));
}

export async function readBytes(response: HttpResponse, limit: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.byteLength;
    if (bytes > limit) throw new AnswerTooLarge();
    chunks.push(chunk);
  }
  if (chunks.length === 1 && chunks[0]) return chunks[0];
  return new Uint8Array(await new Blob(chunks as Uint8Array<ArrayBuffer>[]).arrayBuffer());
}

export function retryAfterMs(headers: ResponseHeaders, now: number): number | undefined {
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

/** A URL fit for a message: its credentials and query often hold secrets. */
export function shownUrl(url: string): string {
  const parsed = URL.parse(url);
  return parsed ? `${parsed.protocol}//${parsed.host}${parsed.pathname}` : url;
}

/** `Response` refuses a body with the other statuses. */
export function hasBody(status: number): boolean {
  return status !== 204 && status !== 205 && status !== 304;
}
