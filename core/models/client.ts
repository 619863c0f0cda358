import type { OpenAI } from "openai";
import { readText } from "../http.ts";
import type { Transport } from "../io.ts";
import { type ModelConfig, OPENAI_BASE_URL } from "./config.ts";

/** An answer with a status other than 2xx. */
export class ErrorStatus extends Error {
  readonly response: Response;
  readonly text: string;

  constructor(response: Response, text: string) {
    super(`status ${response.status}`);
    this.response = response;
    this.text = text;
  }
}

/** Weak, so that a key stays in memory no longer than its run. */
const clients = new WeakMap<ModelConfig, { transport: Transport; client: OpenAI }>();

/** Gives a function that sends one request. It throws an `ErrorStatus`, or whatever the transport threw. */
export async function connect(config: ModelConfig, transport: Transport) {
  let cached = clients.get(config);
  if (cached?.transport !== transport) {
    cached = { transport, client: await createClient(config, transport) };
    clients.set(config, cached);
  }
  const { client } = cached;
  return (path: string, body: object, signal: AbortSignal): Promise<Response> =>
    client
      .post(path, { body, signal })
      .asResponse()
      .catch((error: Error) => Promise.reject(error.cause ?? error));
}

async function createClient(config: ModelConfig, transport: Transport): Promise<OpenAI> {
  const sdk = await import("openai");
  const headers = headersOf(config);
  // Every option that the SDK would read from the environment is given.
  return new sdk.OpenAI({
    baseURL: config.base_url ?? OPENAI_BASE_URL,
    apiKey: "sent-by-headersOf",
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    logLevel: "off",
    maxRetries: 0,
    defaultQuery: config.query,
    fetch: async (url, init) => {
      const request = { method: "POST", headers, body: init?.body as string, signal: init?.signal as AbortSignal };
      const response = await transport.fetch(String(url), request);
      // The SDK would read an error's body at any length.
      if (!response.ok) throw new ErrorStatus(response, await readText(response).catch(() => ""));
      return response;
    },
  });
}

/** In place of the SDK's own, which describe this machine and take in OPENAI_CUSTOM_HEADERS. */
function headersOf({ api_key, headers = {} }: ModelConfig): Record<string, string> {
  const key = api_key?.trim();
  return {
    accept: "application/json",
    "content-type": "application/json",
    "user-agent": "tableread",
    ...(key && { authorization: `Bearer ${key}` }),
    ...Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
  };
}
