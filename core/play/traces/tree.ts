import type { Meaning, TracedSpan } from "../../net/traces-protocol.ts";

/** A span whose meaning is of one of these types. */
export type SpanOf<Type extends Meaning["type"]> = TracedSpan & { meaning: Extract<Meaning, { type: Type }> };

/** A deeper chain of parents is a cycle, or as good as one. */
const DEEPEST = 64;
/** Two instrumentations may read different clocks, one of which counts whole milliseconds. */
const CLOCK_SLACK_MS = 2;

/** The spans of one trace, in order of start, and how they nest. */
export class SpanTree {
  readonly spans: TracedSpan[];
  readonly #ancestors = new Map<TracedSpan, TracedSpan[]>();

  constructor(spans: TracedSpan[]) {
    const byId = new Map(spans.map((span) => [span.id, span]));
    for (const span of spans) {
      const ancestors: TracedSpan[] = [];
      for (let above = byId.get(span.parent); above && ancestors.length < DEEPEST; above = byId.get(above.parent))
        ancestors.push(above);
      this.#ancestors.set(span, ancestors);
    }
    this.spans = spans.toSorted((a, b) => a.startMs - b.startMs || this.depthOf(a) - this.depthOf(b));
  }

  ofType<Type extends Meaning["type"]>(...types: Type[]): SpanOf<Type>[] {
    return this.spans.filter((span): span is SpanOf<Type> => types.some((type) => type === span.meaning?.type));
  }

  /** The nearest first. */
  ancestorsOf(span: TracedSpan): TracedSpan[] {
    return this.#ancestors.get(span) ?? [];
  }

  depthOf(span: TracedSpan): number {
    return this.ancestorsOf(span).length;
  }

  /**
   * Groups the spans that stand for one operation. Two do if they are `alike`, and either one is inside the other or
   * two instrumentations made them at the same time or for the same id. One instrumentation's siblings never do.
   */
  groupRepeats<T extends TracedSpan>(spans: T[], alike: (a: T, b: T) => boolean): [T, ...T[]][] {
    const groups: [T, ...T[]][] = [];
    const isNested = (a: T, b: T) => this.ancestorsOf(a).includes(b) || this.ancestorsOf(b).includes(a);
    const repeats = (a: T, b: T) =>
      (isNested(a, b) || (a.scope !== b.scope && (shareId(a, b) || overlap(a, b)))) && alike(a, b);
    for (const span of spans) {
      const group = groups.findLast((members) => members.every((member) => repeats(member, span)));
      if (group) group.push(span);
      else groups.push([span]);
    }
    return groups;
  }
}

function shareId(a: TracedSpan, b: TracedSpan): boolean {
  const idOf = ({ meaning }: TracedSpan) =>
    meaning?.type === "tool" ? meaning.call.id : meaning?.type === "model" ? meaning.responseId : undefined;
  return idOf(a) !== undefined && idOf(a) === idOf(b);
}

/** Whether the middle of one span lies within the other. Spans that only follow each other closely do not overlap. */
function overlap(a: TracedSpan, b: TracedSpan): boolean {
  const holdsMiddleOf = (outer: TracedSpan, { startMs, endMs }: TracedSpan) =>
    Math.abs(startMs + endMs - outer.startMs - outer.endMs) <= outer.endMs - outer.startMs + CLOCK_SLACK_MS;
  return holdsMiddleOf(a, b) || holdsMiddleOf(b, a);
}
