// Builds OTLP exports by hand. test/frameworks/traces.test.ts covers the real exporters.
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

let made = 0;

/** A span in the form that `encodeJson` and `encodeProtobuf` take. Times are in milliseconds. */
export function span(name, attributes = {}, more = {}) {
  const id = (++made).toString(16).padStart(16, "0");
  return { id, name, attributes, scope: "test", kind: 1, start: 1000 + made, end: 1000 + made, ...more };
}

export const serverSpan = (more) => span("POST /chat", {}, { kind: 2, start: 1000, ...more });

export const chatSpan = (attributes = {}, more = {}) =>
  span(
    "chat m",
    {
      "gen_ai.operation.name": "chat",
      "gen_ai.request.model": "m",
      "gen_ai.response.finish_reasons": ["stop"],
      "gen_ai.usage.input_tokens": 10,
      "gen_ai.usage.output_tokens": 5,
      ...attributes,
    },
    more,
  );

export const toolSpan = (name, args, result, more = {}) =>
  span(
    `execute_tool ${name}`,
    {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": name,
      "gen_ai.tool.call.arguments": JSON.stringify(args),
      "gen_ai.tool.call.result": JSON.stringify(result),
    },
    more,
  );

/** Puts spans under a server span that continues a `traceparent`. Children come first, as they do from an exporter. */
export function traceOf(traceparent, spans) {
  const [, traceId, parent] = traceparent.split("-");
  const server = serverSpan({ parent, end: Math.max(1000, ...spans.map(({ end }) => end)) });
  return [...spans.map((child) => ({ parent: server.id, ...child })), server].map((each) => ({ ...each, traceId }));
}

const nanoseconds = (ms) => BigInt(ms) * 1_000_000n;
const given = (attributes) => Object.entries(attributes).filter(([, value]) => value !== undefined);
const byScope = (spans) => [...Map.groupBy(spans, ({ scope }) => scope)];

function jsonValue(value) {
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  if (typeof value === "number") return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  if (Array.isArray(value)) return { arrayValue: { values: value.map(jsonValue) } };
  return { kvlistValue: { values: jsonPairs(value) } };
}

const jsonPairs = (attributes) => given(attributes).map(([key, value]) => ({ key, value: jsonValue(value) }));

export function encodeJson(spans) {
  const encode = ({ traceId, id, parent, name, kind, start, end, attributes, error, events = [] }) => ({
    traceId,
    spanId: id,
    parentSpanId: parent,
    name,
    kind,
    startTimeUnixNano: String(nanoseconds(start)),
    endTimeUnixNano: String(nanoseconds(end)),
    attributes: jsonPairs(attributes),
    events: events.map((event) => ({ name: event.name, attributes: jsonPairs(event.attributes) })),
    status: error === undefined ? undefined : { code: 2, message: error },
  });
  const scopeSpans = byScope(spans).map(([name, ofScope]) => ({ scope: { name }, spans: ofScope.map(encode) }));
  return new TextEncoder().encode(JSON.stringify({ resourceSpans: [{ scopeSpans }] }));
}

/** A message from `[number, kind, value]` fields. A nested message is `bytes`. */
function message(...fields) {
  const types = { int64: WireType.Varint, bool: WireType.Varint, fixed64: WireType.Bit64, double: WireType.Bit64 };
  const writer = new BinaryWriter();
  for (const [field, kind, value] of fields) writer.tag(field, types[kind] ?? WireType.LengthDelimited)[kind](value);
  return writer.finish();
}

function protobufValue(value) {
  if (typeof value === "string") return message([1, "string", value]);
  if (typeof value === "boolean") return message([2, "bool", value]);
  if (typeof value === "number") return message(Number.isInteger(value) ? [3, "int64", value] : [4, "double", value]);
  if (!Array.isArray(value)) return message([6, "bytes", message(...protobufPairs(1, value))]);
  return message([5, "bytes", message(...value.map((item) => [1, "bytes", protobufValue(item)]))]);
}

const protobufPairs = (field, attributes) =>
  given(attributes).map(([key, value]) => [
    field,
    "bytes",
    message([1, "string", key], [2, "bytes", protobufValue(value)]),
  ]);

export function encodeProtobuf(spans) {
  const encode = ({ traceId, id, parent = "", name, kind, start, end, attributes, error, events = [] }) =>
    message(
      [1, "bytes", Buffer.from(traceId, "hex")],
      [2, "bytes", Buffer.from(id, "hex")],
      [4, "bytes", Buffer.from(parent, "hex")],
      [5, "string", name],
      [6, "int64", kind],
      [7, "fixed64", nanoseconds(start)],
      [8, "fixed64", nanoseconds(end)],
      ...protobufPairs(9, attributes),
      ...events.map((event) => [
        11,
        "bytes",
        message([2, "string", event.name], ...protobufPairs(3, event.attributes)),
      ]),
      ...(error === undefined ? [] : [[15, "bytes", message([2, "string", error], [3, "int64", 2])]]),
    );
  const scopes = byScope(spans).map(([name, ofScope]) =>
    message([1, "bytes", message([1, "string", name])], ...ofScope.map((each) => [2, "bytes", encode(each)])),
  );
  return message([1, "bytes", message(...scopes.map((scope) => [2, "bytes", scope]))]);
}

export const ENCODINGS = {
  json: { type: "application/json", encode: encodeJson },
  protobuf: { type: "application/x-protobuf", encode: encodeProtobuf },
};

/** The request in which an exporter would send these spans. */
export function exportRequest(url, spans, { encoding = "protobuf", token } = {}) {
  const { type, encode } = ENCODINGS[encoding];
  const headers = { "content-type": type, ...(token && { authorization: `Bearer ${token}` }) };
  return new Request(url, { method: "POST", headers, body: encode(spans) });
}
