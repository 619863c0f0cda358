import type { CloseTurnRequest } from "../../core/net/gateway-protocol.ts";

/** Real tools may run in each of these turns, so they are few. */
const MAX_TURNS = 3;
/** One scenario may fail this often in a row by itself, as the gate repeats it. */
const MAX_FAILED_TURNS = 5;

/**
 * Decides whether the agent bypasses the gateway. One answer with no model request does not show that, since some answers
 * are fixed. So a few waiting turns with other words are tried, and the first conversation waits for the outcome.
 */
export class BypassCheck {
  /** Set once the agent is known to bypass the gateway. */
  message: string | undefined;
  readonly #explain: (hasAnswered: boolean) => string;
  readonly #decided = Promise.withResolvers<void>();
  /** What the caller said in each turn that made no model request. */
  readonly #tried = new Set<string>();
  #hasAnswered = false;
  #turns = 0;
  #isReached = false;

  constructor(explain: (hasAnswered: boolean) => string) {
    this.#explain = explain;
  }

  /** Resolves when a request has arrived, or the check has failed. */
  get decided(): Promise<void> {
    return this.#decided.promise;
  }

  /** Whether an answer waits for the outcome. A turn on which the agent failed has its verdict either way. */
  get isInDoubt(): boolean {
    return this.#hasAnswered && !this.#isReached && this.message === undefined;
  }

  noteRequest(): void {
    this.#isReached = true;
    this.#decided.resolve();
  }

  /** A greeting proves nothing. A failed turn counts, since the agent may have run its tools before it failed. */
  noteClosedTurn(message: string, outcome: CloseTurnRequest["outcome"]): void {
    if (this.#isReached || message === "" || outcome === "refused") return;
    this.#hasAnswered ||= outcome === "answered";
    this.#tried.add(message);
    if (this.#tried.size >= MAX_TURNS || ++this.#turns >= MAX_FAILED_TURNS) this.fail();
  }

  /** Whether sending these words again would show nothing new. */
  hasTried(message: string): boolean {
    return this.isInDoubt && this.#tried.has(message);
  }

  fail(): void {
    if (!this.#isReached) this.message ??= this.#explain(this.#hasAnswered);
    this.#decided.resolve();
  }
}
