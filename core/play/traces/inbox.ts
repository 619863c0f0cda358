import { sleep } from "../../net/host-io.ts";
import { decodeSpan } from "../../net/otlp/export.ts";
import type { EncodedSpan } from "../../net/otlp/span.ts";
import type { CollectedTrace, CollectRequest, OpenTraceRequest } from "../../net/traces-protocol.ts";
import { interpret } from "./conventions/index.ts";
import { OpenTrace } from "./open-trace.ts";

/** A trace that is likely to be complete is taken to be so once nothing has come for it for this long. */
const QUIET_MS = 200;
/** How many collected traces are remembered, in order to notice spans that come after their wait. */
const REMEMBERED_TRACES = 2000;

/** What has been learnt of an agent's exporter. */
interface Exporter {
  /** Whether a span has ever come for one of its turns. */
  hasJoined: boolean;
  /** Whether a whole wait has ever brought nothing. Later waits are then short, unless it `isSlow`. */
  hasWaitedInVain: boolean;
  /** Whether a span has ever come long after its turn, so that a short wait would miss some. */
  isSlow: boolean;
}

interface Expected {
  trace: OpenTrace;
  exporter: Exporter;
  /** Ends the present wait for it early. */
  onExport?: () => void;
}

/** Keeps the spans of the traces that trials have opened, and waits for them. It lives in memory only. */
export class SpanInbox {
  readonly #open = new Map<string, Expected>();
  readonly #collected = new Map<string, Exporter>();
  readonly #exporters = new Map<string, Exporter>();
  #hasUnrelatedSpans = false;

  open({ agent, traceId, spanId }: OpenTraceRequest): void {
    const exporter = this.#exporters.get(agent) ?? { hasJoined: false, hasWaitedInVain: false, isSlow: false };
    this.#exporters.set(agent, exporter);
    this.#open.set(traceId, { trace: new OpenTrace(spanId), exporter });
  }

  /** Takes the spans of one export. Only those of open traces are decoded. */
  receive(exported: EncodedSpan[]): void {
    for (const [traceId, spans] of Map.groupBy(exported, (span) => span.traceId)) {
      const expected = this.#open.get(traceId);
      const missed = this.#collected.get(traceId);
      if (missed) Object.assign(missed, { hasJoined: true, isSlow: true });
      else if (!expected) this.#hasUnrelatedSpans = true;
      if (!expected) continue;
      for (const encoded of spans) {
        const span = decodeSpan(encoded);
        if (span) expected.trace.add(interpret(span, encoded.scope));
      }
      expected.trace.lastExport = { at: Date.now(), spans: spans.length };
      expected.exporter.hasJoined = true;
      expected.onExport?.();
    }
  }

  /** Waits until each trace is complete or its time is up, and then forgets it. `signal` ends the wait. */
  collect({ traces }: CollectRequest, signal: AbortSignal): Promise<CollectedTrace[]> {
    return Promise.all(
      traces.map(async (wanted): Promise<CollectedTrace> => {
        const expected = this.#open.get(wanted.traceId);
        if (!expected) return { spans: [], status: "silent" };
        const isComplete = await waitFor(expected, wanted, signal);
        this.#forget(wanted.traceId, expected.exporter);
        return { spans: [...expected.trace.spans.values()], status: this.#statusOf(expected, isComplete) };
      }),
    );
  }

  #forget(traceId: string, exporter: Exporter): void {
    this.#open.delete(traceId);
    this.#collected.set(traceId, exporter);
    const [oldest = ""] = this.#collected.keys();
    if (this.#collected.size > REMEMBERED_TRACES) this.#collected.delete(oldest);
  }

  #statusOf({ trace, exporter }: Expected, isComplete: boolean): CollectedTrace["status"] {
    if (trace.isTooLarge) return "too_large";
    if (trace.spans.size > 0) return isComplete ? "complete" : "late";
    if (exporter.hasJoined) return "skipped";
    return this.#hasUnrelatedSpans ? "unjoined" : "silent";
  }
}

/** Waits for a trace for as long as more of it may come, and returns whether it is complete. */
async function waitFor(
  expected: Expected,
  { ageMs, durationMs, waitMs }: CollectRequest["traces"][number],
  signal: AbortSignal,
): Promise<boolean> {
  const { trace, exporter } = expected;
  const endedAt = Date.now() - ageMs;
  const deadline = endedAt + waitMs;
  while (!signal.aborted && !trace.isTooLarge) {
    const completeness = trace.completeness({ endedAt, durationMs });
    exporter.isSlow ||= trace.lastExport.at > endedAt + QUIET_MS;
    if (completeness === "certain") return true;
    const mayBeAll = completeness === "possible" || !exporter.hasJoined;
    const isShort = completeness === "likely" || (mayBeAll && exporter.hasWaitedInVain && !exporter.isSlow);
    const quietUntil = Math.max(endedAt, trace.lastExport.at) + QUIET_MS;
    const left = (isShort ? Math.min(quietUntil, deadline) : deadline) - Date.now();
    if (left <= 0) {
      // A trial that waits for nothing has learnt nothing.
      if (waitMs === 0) return completeness === "likely";
      exporter.hasWaitedInVain ||= mayBeAll;
      return completeness !== "no";
    }
    const exported = new AbortController();
    expected.onExport = () => exported.abort();
    await sleep(left, AbortSignal.any([signal, exported.signal])).catch(() => {});
  }
  return false;
}
