// Reads OTLP's JSON encoding. It leaves out any field that has its default, and may write a number as text.
import * as z from "zod";
import { isObject, type Json, type JsonObject, listOf } from "../../util/json.ts";
import { type EncodedSpan, ERROR_STATUS, type OtlpSpan, SERVER_KIND, VALUE_DEPTH } from "./span.ts";

const objectsIn = (list: unknown) => (Array.isArray(list) ? list.filter(isObject) : []);
const text = z.string().catch("");
const id = text.transform((hex) => hex.toLowerCase());
const numeric = z.union([z.number(), z.string()]).pipe(z.coerce.number());
const milliseconds = numeric.catch(0).transform((nanoseconds) => nanoseconds / 1e6);
/** Protobuf's own JSON writers give an enum's name in place of its number. */
const enumWith = (name: string, value: number) =>
  z.union([z.number(), z.literal(name).transform(() => value)]).catch(0);
const attributes = z
  .unknown()
  .optional()
  .transform((pairs) => attributesOf(pairs, 0));

/** It does not look inside the spans, most of which may belong to unrelated traces. */
const request = z.object({
  resourceSpans: listOf(
    z.object({
      scopeSpans: listOf(
        z.object({ scope: z.object({ name: text }).nullish(), spans: z.unknown().optional().transform(objectsIn) }),
      ),
    }),
  ),
});

const span = z.object({
  spanId: id,
  parentSpanId: id,
  name: text,
  kind: enumWith("SPAN_KIND_SERVER", SERVER_KIND),
  startTimeUnixNano: milliseconds,
  endTimeUnixNano: milliseconds,
  attributes,
  events: listOf(z.object({ name: text, attributes })),
  status: z.object({ code: enumWith("STATUS_CODE_ERROR", ERROR_STATUS), message: text }).nullish(),
});

/** Splits an `ExportTraceServiceRequest` into its spans. Throws if it is malformed. */
export function splitJson(body: Uint8Array): EncodedSpan[] {
  const { resourceSpans } = request.parse(JSON.parse(new TextDecoder().decode(body)));
  return resourceSpans
    .flatMap(({ scopeSpans }) => scopeSpans)
    .flatMap(({ scope, spans }) =>
      spans.map((json) => ({
        traceId: typeof json.traceId === "string" ? json.traceId.toLowerCase() : "",
        scope: scope?.name ?? "",
        json,
      })),
    );
}

/** Reads a `Span`. Throws if it is malformed. */
export function readJsonSpan(json: JsonObject): OtlpSpan {
  const { spanId, parentSpanId, startTimeUnixNano, endTimeUnixNano, status, ...rest } = span.parse(json);
  return {
    ...rest,
    id: spanId,
    parent: parentSpanId,
    startMs: startTimeUnixNano,
    endMs: endTimeUnixNano,
    status: status ?? { code: 0, message: "" },
  };
}

function attributesOf(pairs: unknown, depth: number): JsonObject {
  return Object.fromEntries(objectsIn(pairs).map(({ key, value }) => [text.parse(key), anyValue(value, depth)]));
}

/** Reads an `AnyValue`. Bytes become null, since no convention keeps evidence in them. */
function anyValue(value: Json | undefined, depth: number): Json {
  if (!isObject(value) || depth > VALUE_DEPTH) return null;
  const { stringValue, boolValue, intValue, doubleValue, arrayValue, kvlistValue } = value;
  if (typeof stringValue === "string") return stringValue;
  if (typeof boolValue === "boolean") return boolValue;
  if (isObject(arrayValue)) return objectsIn(arrayValue.values).map((item) => anyValue(item, depth + 1));
  if (isObject(kvlistValue)) return attributesOf(kvlistValue.values, depth + 1);
  return numeric.safeParse(intValue ?? doubleValue).data ?? null;
}
