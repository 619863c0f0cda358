import type { OpenAI } from "openai/client";
import { readText } from "../net/http.ts";
import type { Transport } from "../net/io.ts";
import { type ModelConfig, OPENAI_BASE_URL } from "./config.ts";
import { HttpStatusError } from "./provider-errors.ts";

/** Posts JSON or a form to one path of a model's API. Throws an `HttpStatusError`, or whatever the transport threw. */
type Post = (path: string, body: object, signal: AbortSignal) => Promise<Response>;

/** What each request passes to the SDK's `fetch`, through `fetchOptions`. */
interface FetchOptions {
  transport: Transport;
  config: ModelConfig;
  /** Aborts the request. The SDK's own time limit is not used. */
  deadline: AbortSignal;
}

/**
 * One client serves every model, and holds no address or key: making one costs more than the rest of a call.
 * This is the client, not a promise of it, because on Cloudflare a promise belongs to the request that made it.
 */
let sdk: OpenAI | undefined;

/** Loads the `openai` SDK if it is not loaded yet, and returns a function that sends one request to the model. */
export async function connect(config: ModelConfig, transport: Transport): Promise<Post> {
  sdk ??= await createSdk();
  const client = sdk;
  const base = (config.base_url ?? OPENAI_BASE_URL).replace(/\/$/, "");
  return (path, body, deadline) => {
    const fetchOptions: FetchOptions = { transport, config, deadline };
    return (
      client
        .post(base + path, { query: config.query, body, fetchOptions: fetchOptions as object })
        .asResponse()
        // The SDK wraps what `fetch` throws in an error of its own.
        .catch((error: Error) => Promise.reject(error.cause ?? error))
    );
  };
}

async function createSdk(): Promise<OpenAI> {
  const { OpenAI } = await import("openai/client");
  class Client extends OpenAI {
    /** Leaves out the SDK's headers, which describe this machine, include OPENAI_CUSTOM_HEADERS, and are slow to make. */
    override async buildRequest({ path, query, body, fetchOptions }: Parameters<OpenAI["buildRequest"]>[0]) {
      const encoded = body instanceof FormData ? body : JSON.stringify(body);
      const req = { ...(fetchOptions as object), method: "POST", headers: new Headers(), body: encoded };
      return { req, url: this.buildURL(path, query as ModelConfig["query"]), timeout: this.timeout };
    }
  }
  // Every option that the SDK would otherwise read from the environment is given.
  return new Client({
    baseURL: OPENAI_BASE_URL,
    apiKey: "never-sent",
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    logLevel: "off",
    maxRetries: 0,
    fetch: (url, init) => sendOverTransport(String(url), init as RequestInit & FetchOptions),
  });
}

async function sendOverTransport(url: string, init: RequestInit & FetchOptions): Promise<Response> {
  const { body, type } = await encodeBody(init.body);
  const headers = headersFor(init.config, type);
  const response = await init.transport.fetch(url, { method: "POST", headers, body, signal: init.deadline });
  // The SDK would read an error's body with no limit on its size.
  if (!response.ok) throw new HttpStatusError(response, await readText(response).catch(() => ""));
  return response;
}

/** A form becomes bytes, which every transport can carry. */
async function encodeBody(body: RequestInit["body"]): Promise<{ body: string | Uint8Array; type: string }> {
  if (typeof body === "string") return { body, type: "application/json" };
  const encoded = new Response(body);
  const type = encoded.headers.get("content-type") ?? "";
  return { body: new Uint8Array(await encoded.arrayBuffer()), type };
}

function headersFor({ api_key, headers = {} }: ModelConfig, type: string): Record<string, string> {
  const key = api_key?.trim();
  return {
    accept: "application/json",
    "content-type": type,
    "user-agent": "tableread",
    ...(key && { authorization: `Bearer ${key}` }),
    ...Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
  };
}
