import { createOpenAI } from "@ai-sdk/openai";
import { convertToModelMessages, readUIMessageStream, stepCountIs, streamText, tool, validateUIMessages } from "ai";
import { afterAll, beforeAll, expect, test } from "vitest";
import * as z from "zod";
import { startChatRoute } from "../../../fakes/framework-servers.ts";
import { startModel } from "../../../fakes/model.ts";
import { orderModel } from "../../../fakes/order-model.ts";
import { erroredWith, failedWith, PASSED, testOrderAgent, trialOf } from "../../../support/framework-trials.ts";
import { onBothHosts, serving } from "../../../support/hosts.ts";
import { listen, readJson, sendJson } from "../../../support/server.ts";

const inputSchema = z.object({ order: z.string() });
const tools = {
  find_order: tool({ inputSchema, execute: ({ order }) => ({ order, status: "shipped" }) }),
  track_parcel: tool({ inputSchema, execute: () => Promise.reject(new Error("The carrier is offline")) }),
  cancel_order: tool({ inputSchema, needsApproval: true, execute: ({ order }) => ({ cancelled: order }) }),
  show_order: tool({ inputSchema }),
  transfer_to_Billing: tool({ inputSchema, execute: () => "Transferred" }),
};

/** A route on the real package. It reports usage after each step and again in total. */
async function startRoute(respond) {
  const model = await startModel(respond);
  const route = await listen(async (request, response) => {
    if (request.url !== "/api/chat") return sendJson(response, 404, {});
    const { messages, customer = "a guest" } = await readJson(request);
    const result = streamText({
      model: createOpenAI({ baseURL: model.url, apiKey: "test-key" }).chat("test-model"),
      system: `You help ${customer} with orders.`,
      messages: await convertToModelMessages(await validateUIMessages({ messages, tools })),
      tools,
      stopWhen: stepCountIs(5),
      onError: () => {},
    });
    result.pipeUIMessageStreamToResponse(response, {
      originalMessages: messages,
      onError: (error) => error.message ?? String(error),
      messageMetadata: ({ part }) =>
        part.type.startsWith("finish") ? { usage: part.totalUsage ?? part.usage } : undefined,
    });
  });
  const close = () => Promise.all([route.close(), model.close()]);
  return { agent: { type: "ai-sdk", url: `${route.url}/api/chat` }, model, close };
}

let real: Awaited<ReturnType<typeof startRoute>>;
beforeAll(async () => {
  real = await startRoute(orderModel);
});
afterAll(() => real.close());

onBothHosts("a useChat route", (host) => testOrderAgent(() => real, host));

test.each([
  [{ returns: "shown" }, "Result: shown"],
  [{ error: "No screen" }, expect.stringContaining("No screen")],
])("a tool with no execute gets the mock %j", async (mock, result) => {
  const scenario = { fixtures: { tools: { show_order: mock } }, script: ["Use show_order", "Thanks"] };
  expect(await trialOf(real.agent, scenario)).toMatchObject({
    ...PASSED,
    said: ["One moment.", result, expect.stringMatching(/Thanks$/)],
    calls: [{ name: "show_order", origin: "mocked" }],
    usage: { agent: { input_tokens: 30 } },
  });
});

test("a step may need both a mock and an approval", async () => {
  const toolCalls = ["show_order", "cancel_order"].map((name) => ({ name, arguments: { order: "A17" } }));
  const { agent } = await serving(startRoute(({ toolResults }) => (toolResults.length ? "Done" : { toolCalls })));
  const trial = await trialOf(agent, { fixtures: { tools: { show_order: { returns: 1 } } }, script: ["Go", "Yes"] });
  expect(trial).toMatchObject({
    ...PASSED,
    said: ["", "Done"],
    calls: [
      { turn: 1, name: "show_order", result: 1 },
      { turn: 2, name: "cancel_order", result: { cancelled: "A17" } },
    ],
  });
});

test("a transfer is a handoff unless its call fails", async () => {
  const script = ["Use transfer_to_Billing {}", "Use transfer_to_Billing"];
  const trial = await trialOf(real.agent, { script });
  expect(trial).toMatchObject({ ...PASSED, calls: [{ error: expect.any(String) }, { result: "Transferred" }] });
  expect(trial.transcript.filter(({ handoff }) => handoff)).toMatchObject([{ turn: 2, handoff: "Billing" }]);
});

test("the route gets back only what an interrupting caller heard", async () => {
  await trialOf(real.agent, { channel: "voice", script: ["Hello", { caller: "Stop", interrupt: true }] });
  expect(real.model.requests.at(-1).messages.map(({ content }) => content)).toEqual(["Hello", "You help a", "Stop"]);
});

test("a route that cannot speak first says why it failed", async () => {
  expect(await trialOf(real.agent, { first_turn: "agent" })).toMatchObject(failedWith("asked to speak first"));
});

const says = (text, id = "0") => [
  { type: "text-start", id },
  { type: "text-delta", id, delta: text },
  { type: "text-end", id },
];
const call = (toolCallId, toolName, more = {}) => ({
  type: "tool-input-available",
  toolCallId,
  toolName,
  input: {},
  ...more,
});
const STEP = { type: "start-step" };

async function playChunks(runs, scenario = {}, more = {}) {
  const route = await serving(startChatRoute(runs));
  return { ...(await trialOf({ type: "ai-sdk", url: route.url, ...more }, scenario)), requests: route.requests };
}

test("the route gets its message back as the package's own client would build it", async () => {
  const providerMetadata = { google: { thoughtSignature: "abc" } };
  const chunks = [
    { type: "start", messageId: "m1", messageMetadata: { a: { b: 1 } } },
    STEP,
    { type: "reasoning-start", id: "0", providerMetadata },
    { type: "reasoning-delta", id: "0", delta: "Hmm" },
    { type: "reasoning-end", id: "0" },
    ...says("Looking"),
    { type: "tool-input-start", toolCallId: "c", toolName: "search", dynamic: true },
    call("c", "search", { dynamic: true, providerMetadata }),
    { type: "tool-output-available", toolCallId: "c", output: "half", preliminary: true },
    { type: "tool-output-available", toolCallId: "c", output: "whole" },
    { type: "data-status", id: "s", data: 1 },
    { type: "data-status", id: "s", data: 2 },
    { type: "data-notice", data: 3, transient: true },
    STEP,
    ...says("Taken back"),
    { type: "reset-step" },
    call("c", "hours"),
    { type: "tool-output-error", toolCallId: "c", errorText: "closed" },
    ...says("Found it"),
    { type: "source-url", sourceId: "s1", url: "https://example.com/a" },
    { type: "file", mediaType: "image/png", url: "data:image/png;base64,AA==" },
    { type: "finish", messageMetadata: { a: { c: 2 } } },
  ];
  const trial = await playChunks([chunks, [...says("Bye"), "[DONE]"]], { script: ["a", "b"] });
  const built = await Array.fromAsync(readUIMessageStream({ stream: ReadableStream.from(chunks) }));
  expect(trial.requests[1].body.messages[1]).toEqual(JSON.parse(JSON.stringify(built.at(-1))));
  expect(trial).toMatchObject({
    ...PASSED,
    said: ["Looking", "Taken back", "Found it", "", "Bye"],
    calls: [
      { name: "search", result: "whole" },
      { name: "hours", error: "closed" },
    ],
  });
  expect(trial.transcript.find(({ sources }) => sources)).toMatchObject({
    sources: [{ url: "https://example.com/a" }],
  });
});

test.each([
  ["an error", [{ type: "error", errorText: "Overloaded" }, "[DONE]"], "Overloaded"],
  ["an abort", [{ type: "abort" }, "[DONE]"], "aborted"],
  ["a finish for an error", [{ type: "finish", finishReason: "error" }], "finish reason"],
  ["no end", [], "closed before its end"],
  ["half a call", [{ type: "tool-input-start", toolCallId: "d", toolName: "pay" }, "[DONE]"], "arguments"],
  ["an invalid chunk", [{ type: "text-delta", id: "0" }], "valid ai-sdk event (delta"],
])("a stream with %s fails, and keeps its calls", async (_, end, why) => {
  const done = { type: "tool-output-available", toolCallId: "c", output: 1 };
  const trial = await playChunks([[STEP, call("c", "refund"), done, ...says("Done"), ...end]]);
  expect(trial).toMatchObject({ ...failedWith(why), calls: [{ name: "refund" }] });
});

test.each([{ tool_not_called: "refund" }, { tokens_under: 100 }, { handoff_to: false }])(
  "a route that only writes text does not prove %j",
  async (assertion) => {
    const trial = await playChunks([[...says("Hi"), "[DONE]"]], { assertions: [assertion] });
    expect(trial).toMatchObject({ status: "errored", why: expect.stringContaining("nothing shows") });
  },
);

test("a call that the provider runs is not the mocks' to answer", async () => {
  const trial = await playChunks([[call("c", "web_search", { providerExecuted: true }), ...says("Hi"), "[DONE]"]]);
  expect(trial).toMatchObject({ ...PASSED, calls: [{ name: "web_search", origin: "reported" }] });
});

test("words with an input need a place for it in `request`", async () => {
  const runs = [[...says("Hi"), "[DONE]"]];
  const scenario = { script: [{ caller: "Book it", input: { seat: 4 } }] };
  expect(await playChunks(runs, scenario)).toMatchObject(erroredWith("{{input}}"));
  const { requests } = await playChunks(runs, scenario, { request: { form: "{{input}}" } });
  expect(requests[0].body).toMatchObject({ form: { seat: 4 }, messages: [{ parts: [{ text: "Book it" }] }] });
});

test("a page that is not the route is an error", async () => {
  const { url } = await serving(listen((_, response) => response.end("<html>Home</html>")));
  expect(await trialOf({ type: "ai-sdk", url })).toMatchObject(erroredWith("an HTML page"));
});
