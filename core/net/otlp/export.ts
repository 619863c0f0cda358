// The receiving end of OTLP over HTTP, for the Worker and the client alike.
import { LIMITS, megabytes } from "../../util/limits.ts";
import { AnswerTooLarge, readBytes } from "../http.ts";
import { readJsonSpan, splitJson } from "./json.ts";
import { readProtobufSpan, splitProtobuf } from "./protobuf.ts";
import type { EncodedSpan, OtlpSpan } from "./span.ts";

const ENCODINGS = [
  { type: "application/x-protobuf", split: splitProtobuf, accepted: "" },
  { type: "application/json", split: splitJson, accepted: "{}" },
];

const refusal = (status: number, error: string) => Response.json({ error }, { status });

/** Reads an exporter's request, hands its spans to `deliver`, and gives the response that OTLP asks for. */
export async function answerExport(
  { headers, body }: Request,
  deliver: (spans: EncodedSpan[]) => void | Promise<void>,
): Promise<Response> {
  const encoding = ENCODINGS.find(({ type }) => headers.get("content-type")?.toLowerCase().startsWith(type));
  const compression = headers.get("content-encoding")?.toLowerCase() ?? "identity";
  if (!encoding) return refusal(415, "Send OTLP as application/x-protobuf or application/json.");
  if (compression !== "gzip" && compression !== "identity") return refusal(415, "Compress with gzip, or not at all.");
  let spans: EncodedSpan[];
  try {
    const sent = await readBytes(new Response(body), LIMITS.traceExportBytes);
    spans = encoding.split(compression === "gzip" ? await gunzip(sent) : sent);
  } catch (error) {
    if (!(error instanceof AnswerTooLarge)) return refusal(400, `The body is not an OTLP export in ${encoding.type}.`);
    const limit = megabytes(LIMITS.traceExportBytes);
    return refusal(413, `The export is over the limit of ${limit}. Lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE.`);
  }
  await deliver(spans);
  return new Response(encoding.accepted, { headers: { "content-type": encoding.type } });
}

/** A piece of this size inflates to about 4 MB at most. A decompressor may inflate all that it is given at once. */
const GZIP_PIECE = 4096;

function gunzip(bytes: Uint8Array): Promise<Uint8Array> {
  const { readable, writable } = new DecompressionStream("gzip");
  const writer = writable.getWriter();
  const write = async () => {
    for (let at = 0; at < bytes.length; at += GZIP_PIECE) await writer.write(bytes.slice(at, at + GZIP_PIECE));
    await writer.close();
  };
  // The reader meets the same error.
  write().catch(() => {});
  return readBytes(new Response(readable), LIMITS.traceExportBytes);
}

/** Reads the whole of a span. It gives nothing for one that is malformed or has no id. */
export function decodeSpan(encoded: EncodedSpan): OtlpSpan | undefined {
  try {
    const span = "json" in encoded ? readJsonSpan(encoded.json) : readProtobufSpan(encoded.protobuf);
    return /^[0-9a-f]{16}$/.test(span.id) ? span : undefined;
  } catch {
    return undefined;
  }
}
