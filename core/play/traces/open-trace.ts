import type { TracedSpan } from "../../net/traces-protocol.ts";
import { LIMITS } from "../../util/limits.ts";

/**
 * How sure it is that no span of a trace is still to come.
 * - `certain`: the span for Tableread's request has come, with the parents of all others. It is the last one to end.
 * - `likely`: all has been exported, but a span that was sent at the same moment may still be on its way.
 * - `possible`: every span has its parent, but the agent may export another at the top with its next batch.
 */
export type Completeness = "certain" | "likely" | "possible" | "no";

/** The spans that have come for one request to the agent. */
export class OpenTrace {
  /** By id, so that a span that is exported twice counts once. */
  readonly spans = new Map<string, TracedSpan>();
  /** Set once a span has been left out, because it was over a limit. */
  isTooLarge = false;
  lastExport = { at: 0, spans: 0 };
  /** The id that the `traceparent` header gave as the parent. */
  readonly #spanId: string;
  #characters = 0;

  constructor(spanId: string) {
    this.#spanId = spanId;
  }

  add(span: TracedSpan): void {
    if (this.spans.has(span.id) || this.isTooLarge) return;
    this.#characters += JSON.stringify(span).length;
    this.isTooLarge = this.spans.size >= LIMITS.spansPerTrace || this.#characters > LIMITS.traceCharacters;
    if (!this.isTooLarge) this.spans.set(span.id, span);
  }

  completeness(request: { endedAt: number; durationMs: number }): Completeness {
    const tops = [...this.spans.values()].filter(({ parent }) => !this.spans.has(parent));
    const [top] = tops;
    if (!top) return "no";
    const hasJoined = tops.every(({ parent }) => parent === this.#spanId);
    // An exporter without batches sends each span in a request of its own, and those can overtake each other.
    if (hasJoined && tops.some(({ isServer }) => isServer)) return this.lastExport.spans > 1 ? "certain" : "likely";
    // A load balancer may put a span of its own between Tableread's and the agent's, and export it elsewhere.
    const coversRequest = tops.length === 1 && top.isServer && top.endMs - top.startMs >= request.durationMs / 2;
    if (!hasJoined && !coversRequest) return "no";
    // A batch holds all that had ended by then.
    return this.lastExport.at > request.endedAt ? "likely" : "possible";
  }
}
