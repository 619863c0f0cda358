import type { TracedSpan } from "../../net/traces-protocol.ts";
import type { TraceStep } from "../../types/trial.ts";
import type { SpanTree } from "./tree.ts";

export type Placement = Required<Pick<TraceStep, "start_ms" | "duration_ms" | "depth">> & Pick<TraceStep, "fault">;

/**
 * Places spans in the trial's timeline, in order of start. The agent's clock may be off, so only the spans' distances
 * are kept: they are centred in the request that caused them, and none starts before its parent.
 */
export function placeSpans(tree: SpanTree, request: { startMs: number; durationMs: number }) {
  const tops = tree.spans.filter((span) => tree.depthOf(span) === 0);
  const first = tops[0]?.startMs ?? 0;
  const extent = Math.max(first, ...tops.map(({ endMs }) => endMs)) - first;
  const shift = request.startMs + Math.max(0, request.durationMs - extent) / 2 - first;
  const latest = Math.max(extent, request.durationMs);
  const place = (span: TracedSpan): Placement => {
    const startMs = Math.max(span.startMs, ...tree.ancestorsOf(span).map((above) => above.startMs));
    return {
      start_ms: Math.round(Math.min(startMs, first + latest) + shift),
      duration_ms: Math.round(span.endMs - span.startMs),
      depth: tree.depthOf(span) + 1,
      fault: span.error,
    };
  };
  return tree.spans.map((span) => ({ span, placement: place(span) }));
}

/** Chooses at most `room` spans to show: first those that failed or mean something, then those nearest the top. */
export function spansToShow(tree: SpanTree, spans: TracedSpan[], room: number): Set<TracedSpan> {
  const rank = (span: TracedSpan) => (span.meaning || span.error !== undefined ? -1 : tree.depthOf(span));
  return new Set(spans.toSorted((a, b) => rank(a) - rank(b)).slice(0, Math.max(0, room)));
}
