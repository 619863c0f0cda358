import {
  type CallToolResult,
  Client,
  type FetchLike,
  ProtocolError,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { hasBody, textChunks } from "../../net/http.ts";
import { type Io, NetworkError } from "../../net/io.ts";
import { Fault } from "../../types/fault.ts";
import { isObject, type Json } from "../../util/json.ts";
import { type LiveAnswer, type LiveCall, statusFault } from "./index.ts";

/** Longer than any `timeout_seconds`, so that only the abort signal ends a call. */
const NO_TIMEOUT_MS = 3_600_000;

interface Connection {
  url: string;
  headers: Record<string, string>;
  mockName: string;
  signal: AbortSignal;
}

/** Calls one tool of a real MCP server over a new connection, in whichever protocol version the server speaks. */
export async function callMcp(connection: Connection, call: LiveCall, io: Io): Promise<LiveAnswer> {
  if (!isObject(call.arguments)) return { error: "the arguments must be a JSON object" };
  const { url, headers, mockName } = connection;
  const fetcher = new McpFetcher(connection, io);
  const options = { signal: fetcher.signal, timeout: NO_TIMEOUT_MS };
  const transport = new StreamableHTTPClientTransport(new URL(url), { fetch: fetcher.fetch, requestInit: { headers } });
  const client = new Client({ name: "tableread", version: "1" }, { versionNegotiation: { mode: "auto" } });
  try {
    await client.connect(transport, options);
    fetcher.httpFault = undefined;
    return answerOf(await client.callTool({ name: call.name, arguments: call.arguments }, options));
  } catch (error) {
    if (error instanceof ProtocolError && error.code === ProtocolErrorCode.InvalidParams && fetcher.hasCalled)
      return { error: error.message };
    if (fetcher.signal.aborted) throw fetcher.signal.reason;
    const cause = error instanceof Error ? error.message : String(error);
    throw (
      fetcher.httpFault ?? new Fault("mock", `${mockName} failed. Check that its \`mcp\` is an MCP endpoint. ${cause}`)
    );
  } finally {
    // The answer is valid even if the server refuses to end the session.
    await transport.terminateSession().catch(() => {});
    await client.close();
  }
}

/**
 * Provides `fetch` to the MCP client, and records why a request failed. The client itself would reword that cause, or
 * wait until its timeout.
 */
class McpFetcher {
  readonly signal: AbortSignal;
  /** Set if the latest response had an error status. */
  httpFault: Fault | undefined;
  /** Whether `tools/call` has been sent. After that, a retry could repeat its side effects. */
  hasCalled = false;
  readonly #failure = new AbortController();
  readonly #mockName: string;
  readonly #io: Io;

  constructor({ mockName, signal }: Connection, io: Io) {
    this.signal = AbortSignal.any([signal, this.#failure.signal]);
    this.#mockName = mockName;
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
      // The client may cancel a request itself, which is not a failure.
      if (!signal?.aborted) this.#abort(error);
      throw error;
    };
    const response = await this.#io.transport.fetch(String(url), request).catch(fail);
    this.httpFault = response.ok ? undefined : statusFault(response, this.#mockName, this.#io.now());
    const { status, body: sent } = response;
    return new Response(sent && hasBody(status) ? this.#sizeLimitedBody(response, fail) : null, {
      status,
      headers: [...response.headers],
    });
  };

  #sizeLimitedBody(response: Response, fail: (error: unknown) => never): ReadableStream<Uint8Array> {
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

  #abort(error: unknown): void {
    const isSafeToRetry = error instanceof NetworkError && !this.hasCalled;
    this.#failure.abort(isSafeToRetry ? new NetworkError(error.message, false) : error);
  }
}

function answerOf({ content, structuredContent, isError }: CallToolResult): LiveAnswer {
  const texts = content.flatMap((part) => (part.type === "text" ? [part.text] : []));
  if (isError) return { error: texts.join("\n") || "the tool failed" };
  if (structuredContent !== undefined) return { result: structuredContent as Json };
  return { result: texts.length === content.length ? texts.join("\n") : (content as Json) };
}
