import { BAGGAGE_KEY } from "../net/gateway-protocol.ts";
import type { Trial } from "./state.ts";

/** The W3C trace context of one request to the agent. */
export interface TraceContext {
  traceId: string;
  spanId: string;
}

const randomHex = ({ io }: Trial) => io.uniqueId().replaceAll("-", "");

/** A new context, if anything will look for it. */
export function newTraceContext(trial: Trial): TraceContext | undefined {
  if (!trial.gateway && !trial.traces) return undefined;
  return { traceId: trial.traces?.receiver.newTraceId?.() ?? randomHex(trial), spanId: randomHex(trial).slice(0, 16) };
}

export function traceHeaders({ traceId, spanId }: TraceContext): Record<string, string> {
  return { traceparent: `00-${traceId}-${spanId}-01`, baggage: `${BAGGAGE_KEY}=${traceId}` };
}
