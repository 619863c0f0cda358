import type { IncomingMessage } from "node:http";
import type { HttpResponse, ResponseHeaders } from "../../core/net/io.ts";

class NodeHeaders implements ResponseHeaders {
  readonly #message: IncomingMessage;

  constructor(message: IncomingMessage) {
    this.#message = message;
  }

  get(name: string): string | null {
    const value = this.#message.headers[name.toLowerCase()];
    return Array.isArray(value) ? value.join(", ") : (value ?? null);
  }

  getSetCookie(): string[] {
    return this.#message.headers["set-cookie"] ?? [];
  }

  *[Symbol.iterator](): Iterator<[string, string]> {
    for (const [name, values = []] of Object.entries(this.#message.headersDistinct))
      for (const value of values) yield [name, value];
  }
}

/** A web `Response` around a Node stream costs more than the request that it answers. */
export function responseOf(message: IncomingMessage): HttpResponse {
  const status = message.statusCode ?? 500;
  const cancel = async () => void message.destroy();
  return {
    status,
    ok: status >= 200 && status < 300,
    headers: new NodeHeaders(message),
    body: { cancel, [Symbol.asyncIterator]: () => chunksOf(message) },
  };
}

async function* chunksOf(message: IncomingMessage): AsyncGenerator<Uint8Array> {
  // Most answers have arrived whole by the time that they are read.
  if (!message.complete || message.destroyed) return yield* message;
  const whole: Buffer | null = message.read();
  message.resume();
  if (whole) yield whole;
}
