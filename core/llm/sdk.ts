import { OpenAI } from "openai/client";
import type { HttpResponse } from "../net/io.ts";
import { OPENAI_BASE_URL } from "./config.ts";

export interface Call {
  url: string;
  query?: Record<string, string>;
  /** Bytes go as they are, anything else as JSON. */
  body: object;
  signal: AbortSignal;
  send(url: string, body: string | Uint8Array): Promise<HttpResponse>;
}

type Options = Parameters<OpenAI["buildRequest"]>[0];
type Built = Awaited<ReturnType<OpenAI["buildRequest"]>>;
type Carried = { send: Call["send"] };

/**
 * The SDK over our transport. Each call brings its own address, key and way out, so one client serves them all and
 * holds no secret. Its own headers and deadline would be replaced, and are a third of a call's cost, so it makes none.
 */
class ModelSdk extends OpenAI {
  readonly #noHeaders = new Headers();

  override async buildRequest({ method, path, query, body, signal, __metadata }: Options): Promise<Built> {
    const sent = body instanceof Uint8Array ? (body as Uint8Array<ArrayBuffer>) : JSON.stringify(body);
    const req = { method, headers: this.#noHeaders, body: sent, signal, send: __metadata?.send };
    return { url: query ? this.buildURL(path, query as Call["query"]) : path, timeout: this.timeout, req };
  }

  override fetchWithTimeout(url: unknown, init: RequestInit | undefined): Promise<Response> {
    const { send, body } = init as RequestInit & Carried;
    // Of an answer that is taken raw, the SDK reads only the status and the headers.
    return send(String(url), body as string | Uint8Array) as Promise<Response>;
  }
}

let sdk: ModelSdk | undefined;

export function post({ url, query, body, signal, send }: Call): Promise<HttpResponse> {
  // Every option that the SDK would read from the environment is given.
  sdk ??= new ModelSdk({
    baseURL: OPENAI_BASE_URL,
    apiKey: "sent-by-the-transport",
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    logLevel: "off",
    maxRetries: 0,
  });
  return sdk
    .post(url, { query, body, signal, __metadata: { send } })
    .asResponse()
    .catch((error: Error) => Promise.reject(error.cause ?? error));
}
