import type { Diagnostic } from "../core/result/diagnostic.ts";

type Status = 400 | 401 | 403 | 404 | 409 | 410 | 413 | 422 | 429 | 503 | 507;

/** A request that is not carried out, with the answer to give. */
export class Refusal extends Error {
  override name = "Refusal";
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

/** By name, since an error that crossed from another object is no longer an instance of its class. */
export function isRefusal(error: unknown): error is Refusal {
  return error instanceof Error && error.name === "Refusal";
}
