import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { splitProtobuf } from "../../../../core/net/otlp/protobuf.ts";
import { SpanInbox } from "../../../../core/play/traces/inbox.ts";
import { LIMITS } from "../../../../core/util/limits.ts";
import { chatSpan, encodeProtobuf, serverSpan, span, traceOf } from "../../../fakes/otlp.ts";

const WAIT_MS = 10_000;
const spanId = "ee".repeat(8);
let inbox: SpanInbox;
let turns = 0;

beforeEach(() => {
  vi.useFakeTimers();
  inbox = new SpanInbox();
});
afterEach(() => vi.useRealTimers());

const send = (spans) => inbox.receive(splitProtobuf(encodeProtobuf(spans)));

/** Plays a turn that has just been answered. `exports` gives its batches, by when they come after the answer. */
async function turn(exports = () => ({}), { waitMs = WAIT_MS, signal = new AbortController().signal } = {}) {
  const traceId = (++turns).toString(16).padStart(32, "0");
  inbox.open({ agent: "bot", traceId, spanId });
  const whole = traceOf(`00-${traceId}-${spanId}-01`, [chatSpan(), chatSpan()]);
  for (const [ms, spans] of Object.entries(exports(whole))) {
    const batch = spans.map((each) => ({ traceId, ...each }));
    if (ms === "before") send(batch);
    else setTimeout(() => send(batch), Number(ms));
  }
  const startedAt = Date.now();
  const collected = inbox
    .collect({ agent: "bot", traces: [{ traceId, durationMs: 100, ageMs: 0, waitMs }] }, signal)
    .then(([{ status, spans }]) => ({ status, spans: spans.length, waited: Date.now() - startedAt }));
  await vi.runAllTimersAsync();
  return collected;
}

test("the wait ends with the export that completes the trace", async () => {
  expect(await turn((whole) => ({ before: whole }))).toEqual({ status: "complete", spans: 3, waited: 0 });
  expect(await turn(([a, b, server]) => ({ 40: [a], 5000: [a, b, server] }))).toEqual({
    status: "complete",
    spans: 3,
    waited: 5000,
  });
});

test("a span whose parent is missing keeps the trace open, even after the server's span", async () => {
  const exports = ([a, b, server]) => ({ 10: [{ ...a, parent: b.id }, server], 900: [b, server] });
  expect(await turn(exports)).toEqual({ status: "complete", spans: 3, waited: 900 });
});

test("a server span that came alone may have overtaken another", async () => {
  expect(await turn(([a, , server]) => ({ 10: [server], 20: [a] }))).toEqual({
    status: "complete",
    spans: 2,
    waited: 220,
  });
});

test("without a server span, the first export after the answer completes the trace", async () => {
  const top = () => chatSpan({}, { parent: spanId });
  expect(await turn(() => ({ before: [top()], 3000: [top()] }))).toEqual({
    status: "complete",
    spans: 2,
    waited: 3200,
  });
});

test.each([
  ["exports before it answers, with no server span", () => chatSpan({}, { parent: spanId })],
  ["is behind a proxy that adds a span", () => serverSpan({ parent: "99".repeat(8), start: 0, end: 90 })],
])("an agent that %s costs the whole wait only once", async (_, top) => {
  expect(await turn(() => ({ before: [top()] }))).toMatchObject({ status: "complete", waited: WAIT_MS });
  expect(await turn(() => ({ before: [top()] }))).toMatchObject({ status: "complete", waited: 200 });
});

test("an exporter that has been slow once always gets the whole wait", async () => {
  const top = () => chatSpan({}, { parent: spanId });
  await turn(() => ({ 3000: [top()] }));
  await turn(() => ({ before: [top()] }));
  expect(await turn(() => ({ before: [top()], 3000: [top()] }))).toMatchObject({ status: "complete", spans: 2 });
});

test("a trace that never becomes complete is late, and always gets the whole wait", async () => {
  for (const _ of [1, 2])
    expect(await turn(([a]) => ({ 10: [a] }))).toEqual({ status: "late", spans: 1, waited: WAIT_MS });
});

test("an agent that never joins costs the whole wait only once", async () => {
  expect(await turn()).toMatchObject({ status: "silent", waited: WAIT_MS });
  const unrelated = () => ({ 10: [span("x", {}, { traceId: "77".repeat(16) })] });
  expect(await turn(unrelated)).toMatchObject({ status: "unjoined", waited: 200 });
});

test("a span that comes after its wait brings the whole wait back", async () => {
  expect(await turn((whole) => ({ 12000: whole }))).toMatchObject({ status: "silent" });
  expect(await turn((whole) => ({ 9000: whole }))).toMatchObject({ status: "complete", waited: 9000 });
  expect(await turn()).toMatchObject({ status: "skipped", waited: WAIT_MS });
});

test("a trial that needs nothing does not wait, and does not shorten the wait of the next", async () => {
  expect(await turn(undefined, { waitMs: 0 })).toMatchObject({ status: "silent", waited: 0 });
  expect(await turn((whole) => ({ 5000: whole }))).toMatchObject({ status: "complete" });
});

test("stopping the run ends the wait", async () => {
  const stop = new AbortController();
  setTimeout(() => stop.abort(), 30);
  expect(await turn(undefined, { signal: stop.signal })).toMatchObject({ waited: 30 });
});

test.each([
  ["spans", () => Array.from({ length: LIMITS.spansPerTrace }, () => span("x"))],
  ["characters", () => [span("x".repeat(LIMITS.traceCharacters))]],
])("a trace with too many %s is not taken for complete", async (_, more) => {
  expect(await turn((whole) => ({ before: [...whole, ...more()] }))).toMatchObject({ status: "too_large", waited: 0 });
});
