export interface HttpRequest {
  method: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
  signal: AbortSignal;
  /** The caller follows redirects itself. */
  redirect?: "manual";
}

export interface ResponseHeaders extends Iterable<[string, string]> {
  get(name: string): string | null;
  getSetCookie(): string[];
}

/** As much of a web `Response` as is read here, so that a host can give something cheaper. */
export interface HttpResponse {
  status: number;
  ok: boolean;
  headers: ResponseHeaders;
  body: (AsyncIterable<Uint8Array> & { cancel(): Promise<void> }) | null;
}

/** The way out. It throws a `NetworkError` when no response arrives. */
export interface Transport {
  fetch(url: string, request: HttpRequest): Promise<HttpResponse>;
}

export class NetworkError extends Error {
  override name = "NetworkError";
  /** False only when the request certainly never reached the other side. */
  readonly delivered: boolean;

  constructor(message: string, delivered: boolean) {
    super(message);
    this.delivered = delivered;
  }
}

/** All that `core` needs from its host. */
export interface Io {
  transport: Transport;
  /** Milliseconds since 1970. */
  now(): number;
  /** An unguessable id. */
  uniqueId(): string;
  /** Rejects as soon as `signal` aborts. */
  sleep(ms: number): Promise<void>;
  /** Names the trial that this is lent to. It stays the same when the trial begins again on another Runner. */
  trialKey?: string;
  /** Aborts when the run is stopped. */
  signal: AbortSignal;
}
