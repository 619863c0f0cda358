import { TRACES_PATH } from "../../core/net/traces-protocol.ts";

/**
 * The variables that make a started agent export its spans to `origin`, soon and with their content. They replace what
 * the agent would inherit, but not what its `start.env` sets.
 */
export function exporterVariables(origin: string, chosen: Record<string, string> = {}): Record<string, string> {
  const variables = {
    OTEL_SDK_DISABLED: "false",
    OTEL_TRACES_EXPORTER: "otlp",
    OTEL_TRACES_SAMPLER: "parentbased_always_on",
    OTEL_EXPORTER_OTLP_ENDPOINT: origin,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: origin + TRACES_PATH,
    // Python's default is gRPC.
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/protobuf",
    OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "http/protobuf",
    OTEL_BSP_SCHEDULE_DELAY: "50",
    OTEL_METRICS_EXPORTER: "none",
    OTEL_LOGS_EXPORTER: "none",
    // Node's default detectors call the metadata services of several clouds.
    OTEL_NODE_RESOURCE_DETECTORS: "none",
    OTEL_SEMCONV_STABILITY_OPT_IN: "gen_ai_latest_experimental",
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "SPAN_ONLY",
    TRACELOOP_BASE_URL: origin,
  };
  // A variable for traces alone would take precedence over the general one that `start.env` sets.
  const isChosen = (name: string) => name in chosen || name.replace("_OTLP_TRACES_", "_OTLP_") in chosen;
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !isChosen(name)));
}
