import {
  type CallToolResult,
  Client,
  type FetchLike,
  ProtocolError,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { hasBody, textChunks } from "../net/http.ts";
import type { HttpResponse } from "../net/io.ts";
import { type Io, NetworkError } from "../net/io.ts";
import { Fault } from "../types/fault.ts";
import { isObject, type Json } from "../util/json.ts";
import { type LiveAnswer, type LiveCall, statusFault } from "./live.ts";

/** Longer than any `timeout_seconds`, so that the signal alone ends a call. */
const NO_TIMEOUT_MS = 3_600_000;

interface Connection {
  url: string;
  headers: Record<string, string>;
  who: string;
  signal: AbortSignal;
}

/** Calls one tool of a real MCP server, over a connection of its own, in whichever protocol the server speaks. */
export async function callMcp(connection: Connection, call: LiveCall, io: Io): Promise<LiveAnswer> {
  if (!isObject(call.arguments)) return { error: "the arguments must be a JSON object" };
  const { url, headers, who } = connection;
  const wire = new Wire(connection, io);
  const options = { signal: wire.signal, timeout: NO_TIMEOUT_MS };
  const transport = new StreamableHTTPClientTransport(new URL(url), { fetch: wire.fetch, requestInit: { headers } });
  const client = new Client({ name: "tableread", version: "1" }, { versionNegotiation: { mode: "auto" } });
  try {
    await client.connect(transport, options);
    wire.refusal = undefined;
    return answerOf(await client.callTool({ name: call.name, arguments: call.arguments }, options));
  } catch (error) {
    if (error instanceof ProtocolError && error.code === ProtocolErrorCode.InvalidParams && wire.hasCalled)
      return { error: error.message };
    if (wire.signal.aborted) throw wire.signal.reason;
    const cause = error instanceof Error ? error.message : String(error);
    throw wire.refusal ?? new Fault("mock", `${who} failed. Check that its \`mcp\` is an MCP endpoint. ${cause}`);
  } finally {
    // The answer stands whether or not the server lets its session be ended.
    await transport.terminateSession().catch(() => {});
    await client.close();
  }
}

/** The client's `fetch`. It keeps the causes that the client would reword or wait out. */
class Wire {
  readonly signal: AbortSignal;
  refusal: Fault | undefined;
  hasCalled = false;
  readonly #broken = new AbortController();
  readonly #who: string;
  readonly #io: Io;

  constructor({ who, signal }: Connection, io: Io) {
    this.signal = AbortSignal.any([signal, this.#broken.signal]);
    this.#who = who;
    this.#io = io;
  }

  readonly fetch: FetchLike = async (url, { method = "GET", headers, body, signal } = {}) => {
    // Nothing here listens for notifications, and their stream would hold a connection open.
    if (method === "GET") return new Response(null, { status: 405 });
    const request = {
      method,
      headers: Object.fromEntries(new Headers(headers)),
      body: typeof body === "string" ? body : undefined,
      signal: signal ? AbortSignal.any([signal, this.signal]) : this.signal,
    };
    this.hasCalled ||= request.body !== undefined && JSON.parse(request.body).method === "tools/call";
    const fail = (error: unknown): never => {
      // The client may drop a request of its own accord, which breaks nothing.
      if (!signal?.aborted) this.#break(error);
      throw error;
    };
    const response = await this.#io.transport.fetch(String(url), request).catch(fail);
    this.refusal = response.ok ? undefined : statusFault(response, this.#who, this.#io.now());
    const { status, body: sent } = response;
    return new Response(sent && hasBody(status) ? this.#limited(response, fail) : null, {
      status,
      headers: [...response.headers],
    });
  };

  #limited(response: HttpResponse, fail: (error: unknown) => never): ReadableStream<Uint8Array> {
    const chunks = textChunks(response);
    const encoder = new TextEncoder();
    return new ReadableStream({
      pull: async (controller) => {
        const next = await chunks.next().catch(fail);
        if (next.done) controller.close();
        else controller.enqueue(encoder.encode(next.value));
      },
    });
  }

  #break(error: unknown): void {
    const isHarmless = error instanceof NetworkError && !this.hasCalled;
    this.#broken.abort(isHarmless ? new NetworkError(error.message, false) : error);
  }
}

function answerOf({ content, structuredContent, isError }: CallToolResult): LiveAnswer {
  const texts = content.flatMap((part) => (part.type === "text" ? [part.text] : []));
  if (isError) return { error: texts.join("\n") || "the tool failed" };
  if (structuredContent !== undefined) return { result: structuredContent as Json };
  return { result: texts.length === content.length ? texts.join("\n") : (content as Json) };
}
