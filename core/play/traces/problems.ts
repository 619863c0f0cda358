// Says why a turn's trace is no evidence, and what to do about it.
import { type CollectedTrace, TRACES_PATH } from "../../net/traces-protocol.ts";
import type { Capability } from "../../types/trial.ts";
import { LIMITS } from "../../util/limits.ts";

/** Something that a trace does not show, and why. */
export interface Gap {
  capabilities: Capability[];
  cause: Exclude<CollectedTrace["status"], "complete"> | "not_awaited" | "no_model" | "no_content" | "no_documents";
}

export interface Circumstances {
  turn: number;
  spans: number;
  waitSeconds: number;
  /** The client's URL for exports, unless the Worker receives them. */
  endpoint?: string;
}

const CONTINUE_TRACE = "continue the trace in the request's `traceparent` header, as HTTP server instrumentation does";
const WAIT_LONGER = "lower the agent's OTEL_BSP_SCHEDULE_DELAY, or raise `traces_wait_seconds`";

/** The start of a sentence, in lower case, and the sentences that follow it. The last has no full stop. */
export function describeGap(cause: Gap["cause"], { turn, spans, waitSeconds, endpoint }: Circumstances): string {
  const trace = `the trace of turn ${turn}`;
  switch (cause) {
    case "late":
      return `${trace} is late: ${spans} of its spans came, but it was not complete after ${waitSeconds} s. Have the agent end every span of the request, and ${WAIT_LONGER}`;
    case "skipped":
      return `no span of turn ${turn} came in time, although those of other turns have come. Have the agent sample every request whose \`traceparent\` asks for it, and ${WAIT_LONGER}`;
    case "unjoined":
      return `the agent never joined ${trace}: its spans arrive, but under other trace ids. Have it ${CONTINUE_TRACE}`;
    case "silent":
      // A Worker drops the spans of unrelated traces before any Runner could learn of them.
      return endpoint
        ? `no span has arrived at ${endpoint}. Have the agent export OTLP over HTTP to that URL. If it does, ${WAIT_LONGER}`
        : `no span of turn ${turn} reached the Worker. If \`wrangler tail\` shows no POST ${TRACES_PATH} with status 200, have the agent export there, with the Worker's TABLEREAD_TRACES_TOKEN. If it shows some, the agent never joined the trace: have it ${CONTINUE_TRACE}`;
    case "too_large":
      return `${trace} is over the limit of ${LIMITS.spansPerTrace} spans or ${LIMITS.traceCharacters} characters. Switch off the instrumentations that you do not need`;
    case "no_model":
      return `${trace} has no span of a model call. Instrument the agent's framework or model client. If you have, and some turns need no model, add \`reports: [tool_calls, handoff, usage]\` to the agent`;
    case "no_content":
      return `${trace} has no span of a tool, and its model spans do not say which tools were called. Instrument the agent's tools, or switch on the capture of message content`;
    case "no_documents":
      return `a retrieval in ${trace} does not list its documents. Switch on the capture of content in the agent's instrumentation`;
    case "not_awaited":
      return `${trace} was not waited for, since the conversation broke down or no check needed it then`;
  }
}
