import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { answerExport, decodeSpan } from "../../../../core/net/otlp/export.ts";
import { interpret } from "../../../../core/play/traces/conventions/index.ts";
import { LIMITS } from "../../../../core/util/limits.ts";
import { routeExport } from "../../../../worker/runner/traces/route-export.ts";
import { TraceIds } from "../../../../worker/runner/traces/trace-id.ts";
import { chatSpan, ENCODINGS, exportRequest, span, toolSpan } from "../../../fakes/otlp.ts";

const traceId = "ab".repeat(16);
const SEEDED = { seed: 13, numRuns: 400 };

async function post(body, type, headers = {}) {
  const delivered = [];
  const init = { method: "POST", body, duplex: "half", headers: { "content-type": type, ...headers } };
  const response = await answerExport(
    new Request("http://x/v1/traces", init),
    (spans) => void delivered.push(...spans),
  );
  const spans = delivered.flatMap((encoded) => decodeSpan(encoded) ?? []);
  return { response, status: response.status, delivered, spans };
}

describe.each(Object.entries(ENCODINGS))("%s", (_, { type, encode }) => {
  const attributes = { text: "é€", flag: false, count: -3, share: 0.5, list: [1, "a"], map: { inner: [true] } };
  const events = [{ name: "exception", attributes: { "exception.message": "boom" } }];
  const one = span("a", attributes, {
    traceId,
    parent: "0f".repeat(8),
    kind: 2,
    start: 5,
    end: 9,
    error: "no",
    events,
  });
  const body = encode([one]);

  test("a span is read whole, and the answer has the request's type", async () => {
    const { response, delivered, spans } = await post(body, `${type}; charset=utf-8`);
    expect([response.status, response.headers.get("content-type")]).toEqual([200, type]);
    expect(delivered).toMatchObject([{ traceId, scope: "test" }]);
    const status = { code: 2, message: "no" };
    expect(spans).toEqual([
      { id: one.id, parent: one.parent, name: "a", kind: 2, startMs: 5, endMs: 9, attributes, events, status },
    ]);
  });

  test("gzip is read, in chunks of any size", async () => {
    const chunks = ReadableStream.from([...gzipSync(body)].map((byte) => Uint8Array.of(byte)));
    expect((await post(chunks, type, { "content-encoding": "gzip" })).spans).toMatchObject([{ attributes }]);
  });

  test("the size limit holds before and after decompression", async () => {
    const large = new Uint8Array(LIMITS.traceExportBytes + 1);
    expect((await post(large, type)).status).toBe(413);
    expect((await post(gzipSync(large), type, { "content-encoding": "gzip" })).status).toBe(413);
  });

  test("a body that is cut short, or is not the gzip that it claims to be, gets 400", async () => {
    expect((await post(body.slice(0, -3), type)).status).toBe(400);
    expect((await post(body, type, { "content-encoding": "gzip" })).status).toBe(400);
    expect((await post(gzipSync(body).subarray(0, -9), type, { "content-encoding": "gzip" })).status).toBe(400);
  });

  test("a value that nests too deeply is cut off, and a key named __proto__ is a plain key", async () => {
    const deep = Array.from({ length: 200 }).reduce((inner) => [inner], "core");
    const { spans } = await post(encode([span("a", { deep, ["__proto__"]: { x: 1 } }, { traceId })]), type);
    expect(JSON.stringify(spans[0].attributes)).toMatch(/^{"deep":\[+null\]+,"__proto__":{"x":1}}$/);
  });

  test("garbage, and a real export with some bytes changed, is refused or read but never throws", async () => {
    const real = encode([chatSpan({}, { traceId }), toolSpan("t", { a: 1 }, "ok", { traceId }), one]);
    const changes = fc.array(fc.tuple(fc.nat(real.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
    const changed = changes.map((list) => list.reduce((bytes, [at, byte]) => bytes.with(at, byte), real));
    const check = async (bytes) => {
      const { status, spans } = await post(bytes, type);
      expect([200, 400]).toContain(status);
      for (const read of spans) expect(interpret(read, "").endMs).toBeGreaterThanOrEqual(read.startMs);
    };
    await fc.assert(fc.asyncProperty(fc.oneof(fc.uint8Array({ maxLength: 200 }), changed), check), SEEDED);
  });
});

test("JSON may have numbers as numbers, enums by name, upper-case ids and no optional field", async () => {
  const spans = [
    {
      traceId: traceId.toUpperCase(),
      spanId: "0A".repeat(8),
      kind: "SPAN_KIND_SERVER",
      attributes: [{ key: "n", value: { intValue: 7 } }],
      status: { code: "STATUS_CODE_ERROR" },
    },
    { traceId, name: "has no id" },
  ];
  const read = await post(JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }, {}] }), "application/json");
  expect(read.delivered.map((each) => each.traceId)).toEqual([traceId, traceId]);
  expect(read.spans).toMatchObject([{ id: "0a".repeat(8), kind: 2, attributes: { n: 7 }, status: { code: 2 } }]);
});

test("another content type or compression gets 415", async () => {
  expect((await post("{}", "application/grpc")).status).toBe(415);
  expect((await post("{}", "application/json", { "content-encoding": "zstd" })).status).toBe(415);
});

describe("a Worker's trace ids", () => {
  const runner = { runId: "0123456789abcdef0123", index: 199 };
  const ids = new TraceIds("key");

  test("differ from each other, and name their Runner to anyone with the key", () => {
    const made = Array.from({ length: 1000 }, () => ids.next(runner));
    expect(new Set(made).size).toBe(1000);
    expect(made[0]).toMatch(/^[0-9a-f]{32}$/);
    expect(new TraceIds("key").runnerOf(made[0])).toEqual(runner);
    expect(made.slice(0, 3).every((id) => new TraceIds("other").runnerOf(id))).toBe(false);
  });

  test("route an export to each Runner in one call, and unrelated spans to none", async () => {
    const calls = [];
    const addSpans = (runId, index) => async (spans) => {
      calls.push([runId, index, spans.length]);
      if (index === 0) throw new Error("reset");
    };
    const host = { settings: { secretKey: "key" }, runner: (...id) => ({ addSpans: addSpans(...id) }), report() {} };
    const route = (...traceIds) => {
      const spans = traceIds.map((id) => span("x", {}, { traceId: id }));
      return routeExport(exportRequest("http://x/v1/traces", spans), host);
    };
    expect((await route(ids.next(runner), traceId, ids.next(runner))).status).toBe(200);
    expect(calls).toEqual([[runner.runId, 199, 2]]);
    await expect(route(ids.next({ ...runner, index: 0 }))).rejects.toMatchObject({ status: 503 });
    const many = Array.from({ length: LIMITS.runnersPerExport + 1 }, (_, index) => ids.next({ ...runner, index }));
    await expect(route(...many)).rejects.toMatchObject({ status: 413 });
  });

  test("are not mistaken for other ids", async () => {
    const other = fc.oneof(fc.stringMatching(/^[0-9a-f]{32}$/), fc.string());
    await fc.assert(
      fc.property(other, (id) => void expect(ids.runnerOf(id)).toBeUndefined()),
      SEEDED,
    );
  });
});
