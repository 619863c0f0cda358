import type { Evidence } from "./attribution.ts";

const FIRST_MS = 250;
const LEAST_MS = 10;
export const LONGEST_LINGER_MS = 5000;

/**
 * How long a turn stays open after its answer. An agent may call its model then, say for a title, and without a header
 * that call could be taken for the next turn's. The first turn waits for long enough to notice such calls.
 */
export class Linger {
  #learnedMs = 0;

  after(evidence: Evidence | undefined, isFirstTurn: boolean): number {
    return Math.max(this.#learnedMs, evidence === "header" ? 0 : isFirstTurn ? FIRST_MS : LEAST_MS);
  }

  /** Later turns wait twice as long as the latest request came after its answer. */
  noteLateRequest(answeredAt: number): void {
    this.#learnedMs = Math.min(LONGEST_LINGER_MS, Math.max(this.#learnedMs, 2 * (performance.now() - answeredAt)));
  }
}
