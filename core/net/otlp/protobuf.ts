// Reads OTLP's protobuf encoding by field number. A reflective decoder would need `eval`, which workerd forbids.
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { Json, JsonObject } from "../../util/json.ts";
import { type EncodedSpan, type OtlpSpan, VALUE_DEPTH } from "./span.ts";

/** Calls `visit` for each field of a message, until it returns true. A field that it does not read is skipped. */
function eachField(message: Uint8Array, visit: (field: number, reader: BinaryReader) => unknown): void {
  const reader = new BinaryReader(message);
  while (reader.pos < reader.len) {
    const [field, type] = reader.tag();
    if (type === WireType.StartGroup) throw new Error("OTLP has no groups");
    const start = reader.pos;
    if (visit(field, reader) === true) return;
    if (reader.pos === start) reader.skip(type);
  }
}

/** Every value of a field that holds messages, text or bytes. */
function valuesOf(message: Uint8Array, wanted: number): Uint8Array[] {
  const values: Uint8Array[] = [];
  eachField(message, (field, reader) => field === wanted && values.push(reader.bytes()));
  return values;
}

/** The first value of such a field. It reads no further, since a span's trace id comes before its long attributes. */
function firstOf(message: Uint8Array, wanted: number): Uint8Array {
  let value: Uint8Array = new Uint8Array();
  eachField(message, (field, reader) => {
    if (field === wanted) value = reader.bytes();
    return field === wanted;
  });
  return value;
}

const decoder = new TextDecoder();
const textOf = (message: Uint8Array, field: number) => decoder.decode(firstOf(message, field));

/** Splits an `ExportTraceServiceRequest` into its spans. Throws if it is malformed. */
export function splitProtobuf(request: Uint8Array): EncodedSpan[] {
  const scopes = valuesOf(request, 1).flatMap((resourceSpans) => valuesOf(resourceSpans, 2));
  return scopes.flatMap((scopeSpans) => {
    const scope = textOf(firstOf(scopeSpans, 1), 1);
    return valuesOf(scopeSpans, 2).map((protobuf) => ({ traceId: bytesToHex(firstOf(protobuf, 1)), scope, protobuf }));
  });
}

/** Reads a `Span`. Throws if it is malformed. */
export function readProtobufSpan(message: Uint8Array): OtlpSpan {
  const status = firstOf(message, 15);
  const span: OtlpSpan = {
    id: bytesToHex(firstOf(message, 2)),
    parent: bytesToHex(firstOf(message, 4)),
    name: textOf(message, 5),
    kind: 0,
    startMs: 0,
    endMs: 0,
    attributes: attributesOf(message, 9, 0),
    events: valuesOf(message, 11).map((event) => ({ name: textOf(event, 2), attributes: attributesOf(event, 3, 0) })),
    status: { code: 0, message: textOf(status, 2) },
  };
  eachField(message, (field, reader) => {
    if (field === 6) span.kind = reader.int32();
    if (field === 7) span.startMs = Number(reader.fixed64()) / 1e6;
    if (field === 8) span.endMs = Number(reader.fixed64()) / 1e6;
  });
  eachField(status, (field, reader) => {
    if (field === 3) span.status.code = reader.int32();
  });
  return span;
}

/** Reads a field that is a list of `KeyValue`s. */
function attributesOf(message: Uint8Array, field: number, depth: number): JsonObject {
  return Object.fromEntries(
    valuesOf(message, field).map((pair) => [textOf(pair, 1), anyValue(firstOf(pair, 2), depth)]),
  );
}

/** Reads an `AnyValue`. Bytes become null, since no convention keeps evidence in them. */
function anyValue(message: Uint8Array, depth: number): Json {
  let value: Json = null;
  if (depth > VALUE_DEPTH) return value;
  eachField(message, (field, reader) => {
    if (field === 1) value = decoder.decode(reader.bytes());
    if (field === 2) value = reader.bool();
    if (field === 3) value = Number(reader.int64());
    if (field === 4) value = [reader.double()].find(Number.isFinite) ?? null;
    if (field === 5) value = valuesOf(reader.bytes(), 1).map((item) => anyValue(item, depth + 1));
    if (field === 6) value = attributesOf(reader.bytes(), 1, depth + 1);
  });
  return value;
}
