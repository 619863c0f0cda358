import type { Diagnostic } from "../core/types/diagnostic.ts";

type Status = 400 | 401 | 403 | 404 | 409 | 410 | 413 | 422 | 429 | 503 | 507;

/** An error that becomes an HTTP response with this status and message. */
export class HttpError extends Error {
  override name = "HttpError";
  readonly status: Status;
  readonly diagnostics?: Diagnostic[];
  /** Set where the same request may soon succeed. */
  retryAfterSeconds?: number;

  constructor(status: Status, message: string, diagnostics?: Diagnostic[]) {
    super(message);
    this.status = status;
    this.diagnostics = diagnostics;
  }
}

/**
 * Recognizes an `HttpError` by its name, since one that came from another object is no longer an instance of the class.
 */
export function isHttpError(error: unknown): error is HttpError {
  return error instanceof Error && error.name === "HttpError";
}
