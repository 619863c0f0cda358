import type * as z from "zod";
import type { HttpRequest, Transport } from "../core/net/io.ts";

type Handler = (body: unknown, signal: AbortSignal) => Promise<object>;

/** Answers the engine's requests for what runs inside the client. They are JSON, posted to a path on `CLIENT_ORIGIN`. */
export class ClientServices implements Transport {
  readonly #handlers = new Map<string, Handler>();

  add<T>(path: string, schema: z.ZodType<T>, handle: (request: T, signal: AbortSignal) => Promise<object>): void {
    this.#handlers.set(path, (body, signal) => handle(schema.parse(body), signal));
  }

  async fetch(url: string, { body, signal }: HttpRequest): Promise<Response> {
    const { pathname } = new URL(url);
    const handle = this.#handlers.get(pathname);
    if (!handle) return new Response(`this client does not serve ${pathname}`, { status: 404 });
    try {
      const text = typeof body === "string" ? body : new TextDecoder().decode(body);
      return Response.json(await handle(JSON.parse(text), signal));
    } catch (error) {
      signal.throwIfAborted();
      return new Response(error instanceof Error ? error.message : String(error), { status: 500 });
    }
  }
}
