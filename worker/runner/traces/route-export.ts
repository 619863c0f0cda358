import { answerExport } from "../../../core/net/otlp/export.ts";
import type { EncodedSpan } from "../../../core/net/otlp/span.ts";
import { LIMITS } from "../../../core/util/limits.ts";
import type { Host } from "../../host.ts";
import { HttpError } from "../../http-error.ts";
import { secretKeyOf } from "../../storage/sealing.ts";
import type { RunnerIdentity } from "../play-trial.ts";
import { TraceIds } from "./trace-id.ts";

/** Answers an exporter, and sends each Runner its spans in one call. The Runners decode them, and the rest is dropped. */
export function routeExport(request: Request, host: Pick<Host, "settings" | "runner" | "report">): Promise<Response> {
  const ids = new TraceIds(secretKeyOf(host.settings));
  return answerExport(request, async (exported) => {
    const deliveries = new Map<string, RunnerIdentity & { spans: EncodedSpan[] }>();
    for (const [traceId, spans] of Map.groupBy(exported, (span) => span.traceId)) {
      const runner = ids.runnerOf(traceId);
      if (!runner) continue;
      const key = `${runner.runId}-${runner.index}`;
      deliveries.set(key, { ...runner, spans: (deliveries.get(key)?.spans ?? []).concat(spans.map(detached)) });
    }
    if (deliveries.size > LIMITS.runnersPerExport)
      throw new HttpError(413, "The export has spans for too many Runners. Lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE.");
    const calls = [...deliveries.values()].map(({ runId, index, spans }) => host.runner(runId, index).addSpans(spans));
    const failed = (await Promise.allSettled(calls)).find((call) => call.status === "rejected");
    if (!failed) return;
    host.report(failed.reason);
    // Exporters retry after a 503, and a span that comes twice counts once.
    throw new HttpError(503, "Some spans could not be delivered. Send them again.");
  });
}

/** A span's bytes are a view of the whole export, all of which a call to another object would copy. */
function detached(span: EncodedSpan): EncodedSpan {
  return "protobuf" in span ? { ...span, protobuf: span.protobuf.slice() } : span;
}
