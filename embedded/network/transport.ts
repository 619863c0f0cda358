import { setImmediate as nextLoopTurn } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { DeadlineExceeded, hasBody } from "../../core/net/http.ts";
import type { HttpRequest, Transport } from "../../core/net/io.ts";
import { WholeResponse } from "../../core/net/whole-response.ts";
import type { ConnectionOptions, Connections, Route } from "./connections.ts";
import { networkError } from "./errors.ts";

/** The socket is paused while this many chunks of a body wait to be read. */
const BUFFERED_CHUNKS = 16;

/**
 * Sends HTTP requests from Node, on undici. It honours the proxy variables and decompresses answers.
 * It sends a request at most once, and follows no redirect: `followingRedirects` adds that.
 */
export class NodeTransport implements Transport {
  readonly #options: ConnectionOptions;
  #connections: Promise<Connections> | undefined;

  constructor(options: ConnectionOptions = {}) {
    this.#options = options;
  }

  readonly fetch = async (url: string, { method, headers, body, signal }: HttpRequest): Promise<Response> => {
    // undici loads with the first request, so that a command which makes none starts sooner.
    this.#connections ??= import("./connections.ts").then(({ Connections }) => new Connections(this.#options));
    const route = await (await this.#connections).route(new URL(url), headers);
    // undici frees a connection a loop turn after its answer. A request that follows at once would open another.
    await nextLoopTurn();
    signal.throwIfAborted();
    const handler = new ResponseHandler(route, signal);
    try {
      route.dispatcher.dispatch({ ...route.target, method, body }, handler);
    } catch (error) {
      // Only the dispatcher of a proxy throws. The others tell the handler.
      handler.onResponseError(undefined, error as Error);
    }
    return handler.response;
  };

  close(): void {
    this.#connections?.then((connections) => connections.close()).catch(() => {});
  }
}

/**
 * Builds a `Response` from undici's events for one request.
 * undici's `fetch` and `request` would not tell whether a request that failed had been sent.
 */
class ResponseHandler implements Dispatcher.DispatchHandler {
  readonly #route: Route;
  readonly #signal: AbortSignal;
  readonly #response = Promise.withResolvers<Response>();
  /** Set just before the request is written to a socket. */
  #request: Dispatcher.DispatchController | undefined;
  #body: ReadableStreamDefaultController<Uint8Array> | undefined;
  /** The chunks that came before the `Response` was made. */
  readonly #early: Uint8Array[] = [];
  #hasStarted = false;
  #failure: Error | undefined;
  #hasData = false;
  #isOver = false;

  constructor(route: Route, signal: AbortSignal) {
    this.#route = route;
    this.#signal = signal;
    signal.addEventListener("abort", this.#onAbort);
  }

  get response(): Promise<Response> {
    return this.#response.promise;
  }

  onRequestStart(request: Dispatcher.DispatchController): void {
    // A second start would be undici sending the request again.
    if (this.#isOver || this.#request) request.abort(new Error("the connection was closed"));
    else this.#request = request;
  }

  onResponseStart(
    request: Dispatcher.DispatchController,
    status: number,
    fields: Record<string, string | string[] | undefined>,
  ): void {
    if (status < 200) return;
    if (status > 599) throw new Error(`its status, ${status}, is not valid in HTTP`);
    this.#hasStarted = true;
    // What came with the headers is handled first. That is usually the whole body.
    queueMicrotask(() => {
      try {
        const response = this.#newResponse(request, status);
        for (const [name, values = []] of Object.entries(fields)) {
          for (const value of typeof values === "string" ? [values] : values) response.headers.append(name, value);
        }
        this.#response.resolve(response);
      } catch (error) {
        this.#response.reject(networkError(error as Error, true, this.#route.proxy));
        this.#fail(error as Error);
      }
    });
  }

  onResponseData(request: Dispatcher.DispatchController, chunk: Uint8Array): void {
    // Resuming may yield an empty chunk. Queuing it would pause the socket again, and so on for ever.
    if (this.#isOver || chunk.length === 0) return;
    this.#hasData = true;
    if (this.#body) this.#body.enqueue(chunk);
    else this.#early.push(chunk);
    if ((this.#body?.desiredSize ?? BUFFERED_CHUNKS - this.#early.length) <= 0) request.pause();
  }

  onResponseEnd(): void {
    if (!this.#isOver) this.#body?.close();
    this.#finish();
  }

  onResponseError(_request: unknown, error: NodeJS.ErrnoException): void {
    // Some servers label an empty body as compressed, and zlib then finds it cut short.
    if (error.code === "Z_BUF_ERROR" && !this.#hasData) this.onResponseEnd();
    else if (!this.#isOver) this.#fail(networkError(error, this.#request !== undefined, this.#route.proxy));
  }

  /** If time runs out before a proxy has let the request through, the server is not to blame. */
  readonly #onAbort = () => {
    const { reason } = this.#signal;
    const isProxysDelay = reason instanceof DeadlineExceeded && this.#route.proxy && !this.#request;
    this.#fail(isProxysDelay ? networkError(new Error("it did not answer in time"), false, this.#route.proxy) : reason);
  };

  #newResponse(request: Dispatcher.DispatchController, status: number): Response {
    if (!hasBody(status)) return new Response(null, { status });
    if (this.#isOver && !this.#failure) return new WholeResponse(Buffer.concat(this.#early), { status });
    return new Response(this.#openBody(request), { status });
  }

  #openBody(request: Dispatcher.DispatchController): ReadableStream<Uint8Array> {
    return new ReadableStream(
      {
        start: (body) => {
          this.#body = body;
          for (const chunk of this.#early.splice(0)) body.enqueue(chunk);
          if (this.#failure) body.error(this.#failure);
        },
        pull: () => request.resume(),
        cancel: () => this.#fail(new Error("the answer was not read to its end")),
      },
      { highWaterMark: BUFFERED_CHUNKS },
    );
  }

  #fail(error: Error): void {
    if (this.#isOver) return;
    this.#finish();
    this.#failure = error;
    if (!this.#hasStarted) this.#response.reject(error);
    this.#body?.error(error);
    this.#request?.abort(error);
  }

  #finish(): void {
    this.#isOver = true;
    this.#signal.removeEventListener("abort", this.#onAbort);
  }
}
