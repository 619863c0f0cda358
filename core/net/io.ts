export interface HttpRequest {
  method: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
  signal: AbortSignal;
  /** Gives a redirect back as the response, and does not follow it. */
  redirect?: "manual";
}

/** Sends HTTP requests. It throws a `NetworkError` when no response arrives, and gives bodies decompressed. */
export interface Transport {
  fetch(url: string, request: HttpRequest): Promise<Response>;
}

/** A request got no response, or its connection broke. `delivered` tells whether it is safe to send again. */
export class NetworkError extends Error {
  override name = "NetworkError";
  /** False only when the request certainly never reached the other side. */
  readonly delivered: boolean;

  constructor(message: string, delivered: boolean) {
    super(message);
    this.delivered = delivered;
  }
}

/** The network, clock and ids that `core` gets from its host. */
export interface Io {
  transport: Transport;
  /** Milliseconds since 1970. */
  now(): number;
  /** An unguessable id. */
  uniqueId(): string;
  /** Rejects as soon as `signal` aborts. */
  sleep(ms: number): Promise<void>;
  /** Identifies the trial that uses this `Io`. It stays the same when the trial begins again on another Runner. */
  trialKey?: string;
  /** Aborts when the run is stopped. */
  signal: AbortSignal;
}
