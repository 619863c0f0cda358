import type { ErrorSource, PlayingErrorCode } from "./trial.ts";

export interface FaultTraits {
  /** Sending the same request again is safe and may work. */
  transient?: boolean;
  /** The other side asked for fewer requests (429, 503). */
  throttled?: boolean;
  /** With `throttled`: it is short of capacity (503), so there is no limit whose end could be waited for. */
  overloaded?: boolean;
  retryAfterMs?: number;
  timedOut?: boolean;
  /** Every other trial would meet it too: a bad key, a spent quota, an unknown model. */
  endsRun?: boolean;
  code?: PlayingErrorCode;
}

/** A request or step that went wrong. If `blame` is `agent` the trial fails, and otherwise it is errored. */
export class Fault extends Error {
  override name = "Fault";
  readonly blame: ErrorSource | "agent";
  readonly traits: FaultTraits;

  /** The message may quote an answer at any length: it is clipped later, once secrets are out of it. */
  constructor(blame: ErrorSource | "agent", message: string, traits: FaultTraits = {}) {
    super(message);
    this.blame = blame;
    this.traits = traits;
  }
}

/** A provider's failure in the middle of a turn that cannot be repeated. The whole trial may still be played again. */
export class MidTurnFault extends Fault {
  /** The traits of the request that failed. */
  readonly requestTraits: FaultTraits;

  constructor(message: string, requestTraits: FaultTraits, throttled?: boolean) {
    super("provider", message, { endsRun: requestTraits.endsRun, throttled });
    this.requestTraits = requestTraits;
  }
}

/** What a trial's error names as its source, when this fault keeps it from having a verdict. */
export function sourceOf({ blame }: Fault): ErrorSource {
  return blame === "agent" ? "agent_connection" : blame;
}

/** Whatever was thrown, as a `Fault`. Anything else is a mistake in Tableread. */
export function faultOf(error: unknown): Fault {
  return error instanceof Fault ? error : new Fault("engine", `Tableread itself failed: ${String(error)}`);
}
