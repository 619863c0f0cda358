// What a trial asks of the receiver of its agent's spans, which runs in its Runner or in the client.
// 1. Before a request to the agent, the trial opens a trace. The receiver keeps the spans of open traces only.
// 2. Later it collects its traces. The receiver waits until they are complete, answers, and forgets them.
import * as z from "zod";
import { tokens } from "../types/usage.ts";
import { parsedJson } from "../util/json.ts";

export const TRACES_PATH = "/v1/traces";
/** An exporter appends the path to an endpoint that may end in it already. */
export const EXPORT_PATHS = [TRACES_PATH, TRACES_PATH + TRACES_PATH];
/** OTLP's own port for HTTP, which exporters use unless they are told otherwise. */
export const DEFAULT_TRACES_PORT = 4318;

export const OPEN_TRACE_PATH = "/traces/open";
export const COLLECT_TRACES_PATH = "/traces/collect";

/** A tool call, as far as one span shows it. `arguments` is null if they were not recorded. */
const tracedCall = z.object({
  id: z.string().optional(),
  name: z.string(),
  arguments: parsedJson,
  result: parsedJson.optional(),
});
export type TracedCall = z.infer<typeof tracedCall>;

/** What a span stands for, whichever convention it follows. */
const meaning = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("model"),
    responseId: z.string().optional(),
    /** The name that was asked for, then the one that answered. */
    models: z.array(z.string()),
    tokens: tokens.optional(),
    /** The calls that the model asked for. Absent if the span does not tell. */
    requested: z.array(tracedCall).optional(),
    /** Set if it stopped in order to call tools. */
    wantsTools: z.boolean().optional(),
    /** The latest tool results that it was sent. */
    results: z.array(z.object({ id: z.string(), result: parsedJson })).optional(),
  }),
  z.object({ type: z.literal("tool"), call: tracedCall }),
  z.object({ type: z.literal("retrieval"), documents: z.array(parsedJson).optional() }),
  z.object({ type: z.literal("handoff"), target: z.string() }),
  /** A framework's span around its model calls and tools, whose tokens it may repeat. */
  z.object({
    type: z.literal("agent"),
    /** Set where the convention shows a handoff only as a change of this name. */
    name: z.string().optional(),
    models: z.array(z.string()).optional(),
    tokens: tokens.optional(),
  }),
]);
export type Meaning = z.infer<typeof meaning>;

/** A span without its attributes, of which only the meaning is kept. */
const tracedSpan = z.object({
  id: z.string(),
  parent: z.string(),
  name: z.string(),
  scope: z.string(),
  /** Whether it stands for a request that a service received. */
  isServer: z.boolean(),
  startMs: z.number(),
  endMs: z.number(),
  error: z.string().optional(),
  meaning: meaning.optional(),
});
export type TracedSpan = z.infer<typeof tracedSpan>;

export const openTraceRequest = z.object({ agent: z.string(), traceId: z.string(), spanId: z.string() });
export type OpenTraceRequest = z.infer<typeof openTraceRequest>;

export const collectRequest = z.object({
  agent: z.string(),
  traces: z.array(
    z.object({
      traceId: z.string(),
      /** How long the request took, and how long ago it ended. The two sides do not share a clock. */
      durationMs: z.number(),
      ageMs: z.number(),
      /** How long after the request's end its spans are waited for. */
      waitMs: z.number(),
    }),
  ),
});
export type CollectRequest = z.infer<typeof collectRequest>;

const collectedTrace = z.object({
  spans: z.array(tracedSpan),
  /**
   * `late`: some of its spans came. `skipped`: none did, but those of the agent's other turns have. `unjoined`: only
   * spans of unrelated traces have ever come. `silent`: none have.
   */
  status: z.enum(["complete", "late", "too_large", "skipped", "unjoined", "silent"]),
});
export type CollectedTrace = z.infer<typeof collectedTrace>;

export const collectResponse = z.object({
  /** In the request's order. */
  traces: z.array(collectedTrace),
  /** The client's URL for exports. Absent if the Worker receives them. */
  endpoint: z.string().optional(),
});
export type CollectResponse = z.infer<typeof collectResponse>;
