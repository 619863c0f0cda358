// OTLP's spans, as far as Tableread reads them. github.com/open-telemetry/opentelemetry-proto defines the messages.
import type { JsonObject } from "../../util/json.ts";

export const SERVER_KIND = 2;
export const ERROR_STATUS = 2;
/** How deeply an attribute's value may nest. */
export const VALUE_DEPTH = 32;

/** One span, whichever encoding it came in. Ids are lower-case hex. */
export interface OtlpSpan {
  id: string;
  /** Empty for the root of a trace. */
  parent: string;
  name: string;
  kind: number;
  /** Milliseconds since 1970, on the agent's clock. */
  startMs: number;
  endMs: number;
  attributes: JsonObject;
  events: { name: string; attributes: JsonObject }[];
  status: { code: number; message: string };
}

/** A span of which only the trace is known so far, so that one of an unrelated trace costs little. It is plain data. */
export type EncodedSpan = {
  traceId: string;
  /** The name of the instrumentation that made it. */
  scope: string;
} & ({ protobuf: Uint8Array } | { json: JsonObject });
