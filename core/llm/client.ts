import { readText } from "../net/http.ts";
import type { HttpResponse, Transport } from "../net/io.ts";
import { type ModelConfig, OPENAI_BASE_URL } from "./config.ts";

/** An answer with a status other than 2xx. */
export class ErrorStatus extends Error {
  readonly response: HttpResponse;
  readonly text: string;

  constructor(response: HttpResponse, text: string) {
    super(`status ${response.status}`);
    this.response = response;
    this.text = text;
  }
}

/** The module itself, not its promise: on Cloudflare a promise belongs to the request that made it. */
let sdk: typeof import("./sdk.ts") | undefined;

/** Gives a function that sends one request. It throws an `ErrorStatus`, or whatever the transport threw. */
export async function connect(config: ModelConfig, transport: Transport) {
  sdk ??= await import("./sdk.ts");
  const { post } = sdk;
  const base = (config.base_url ?? OPENAI_BASE_URL).replace(/\/$/, "");
  return async (path: string, content: object, signal: AbortSignal): Promise<HttpResponse> => {
    const { body, type } = isForm(content) ? await multipart(content) : { body: content, type: "application/json" };
    async function send(url: string, sent: string | Uint8Array): Promise<HttpResponse> {
      const headers = headersOf(config, type);
      const response = await transport.fetch(url, { method: "POST", headers, body: sent, signal });
      // The SDK would read an error's body at any length.
      if (!response.ok) throw new ErrorStatus(response, await readText(response).catch(() => ""));
      return response;
    }
    return post({ url: base + path, query: config.query, body, signal, send });
  };
}

/** Not `instanceof`: in Node the first mention of `FormData` loads all of `fetch`, which most runs never need. */
function isForm(content: object): content is FormData {
  return Symbol.iterator in content;
}

/** As bytes, which every transport carries. */
async function multipart(form: FormData): Promise<{ body: Uint8Array; type: string }> {
  const encoded = new Response(form);
  const type = encoded.headers.get("content-type") ?? "";
  return { body: new Uint8Array(await encoded.arrayBuffer()), type };
}

/** In place of the SDK's own, which describe this machine and take in OPENAI_CUSTOM_HEADERS. */
function headersOf({ api_key, headers = {} }: ModelConfig, type: string): Record<string, string> {
  const key = api_key?.trim();
  return {
    accept: "application/json",
    "content-type": type,
    "user-agent": "tableread",
    ...(key && { authorization: `Bearer ${key}` }),
    ...Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
  };
}
