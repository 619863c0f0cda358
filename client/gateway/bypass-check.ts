/** Real tools may run in each of these turns, so they are few. */
const MAX_TURNS = 3;

/**
 * Decides whether the agent bypasses the gateway. One answer with no model request does not show that, since some answers
 * are fixed. So a few waiting turns with other words are tried, and the first conversation waits for the outcome.
 */
export class BypassCheck {
  /** Set once the agent is known to bypass the gateway. */
  message: string | undefined;
  readonly #explain: () => string;
  readonly #decided = Promise.withResolvers<void>();
  /** What the caller said in each turn that made no model request. */
  readonly #tried = new Set<string>();
  #isReached = false;

  constructor(explain: () => string) {
    this.#explain = explain;
  }

  /** Resolves when a request has arrived, or the check has failed. */
  get decided(): Promise<void> {
    return this.#decided.promise;
  }

  get isInDoubt(): boolean {
    return this.#tried.size > 0 && !this.#isReached && this.message === undefined;
  }

  noteRequest(): void {
    this.#isReached = true;
    this.#decided.resolve();
  }

  /** A greeting proves nothing, and nor does a first turn on which the agent failed. */
  noteClosedTurn(message: string, wasAnswered: boolean): void {
    if (this.#isReached || message === "" || !(wasAnswered || this.isInDoubt)) return;
    this.#tried.add(message);
    if (this.#tried.size >= MAX_TURNS) this.fail();
  }

  /** Whether sending these words again would show nothing new. */
  hasTried(message: string): boolean {
    return this.isInDoubt && this.#tried.has(message);
  }

  fail(): void {
    if (this.isInDoubt) this.message = this.#explain();
    this.#decided.resolve();
  }
}
