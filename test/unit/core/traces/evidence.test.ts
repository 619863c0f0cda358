import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { collectResponse } from "../../../../core/net/traces-protocol.ts";
import { interpret } from "../../../../core/play/traces/conventions/index.ts";
import { evidenceOf } from "../../../../core/play/traces/evidence.ts";
import { countedSpans } from "../../../../core/play/traces/model-spans.ts";
import { placeSpans, spansToShow } from "../../../../core/play/traces/timeline.ts";
import { SpanTree } from "../../../../core/play/traces/tree.ts";
import { chatSpan, serverSpan, span, toolSpan } from "../../../fakes/otlp.ts";

function treeOf(...spans) {
  const read = ({ start, end, error, scope, parent = "", events = [], attributes, ...rest }) => {
    const status = { code: error === undefined ? 0 : 2, message: error ?? "" };
    const plain = JSON.parse(JSON.stringify(attributes));
    return interpret({ ...rest, attributes: plain, parent, events, startMs: start, endMs: end, status }, scope);
  };
  return new SpanTree(spans.map(read));
}

const evidence = (...spans) => evidenceOf(treeOf(...spans));
const counts = (...spans) => countedSpans(treeOf(...spans)).map(({ meaning }) => meaning.tokens?.input_tokens);
const gapsOf = (...spans) => evidence(...spans).gaps.filter(({ capabilities }) => capabilities.length > 0);
const json = JSON.stringify;
const under = (parent, more) => ({ parent: parent.id, ...more });
const agentSpan = (name, attributes, more) =>
  span(name, { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name, ...attributes }, more);
const NO_TOKENS = { "gen_ai.usage.input_tokens": undefined, "gen_ai.usage.output_tokens": undefined };

const TOOLS = {
  GenAI: toolSpan("find", { id: 7 }, { ok: true }).attributes,
  "GenAI, structured": {
    ...toolSpan("find").attributes,
    "gen_ai.tool.call.arguments": { id: 7 },
    "gen_ai.tool.call.result": { ok: true },
  },
  OpenInference: {
    "openinference.span.kind": "TOOL",
    "tool.name": "find",
    "input.value": '{"id":7}',
    "output.value": '{"ok":true}',
  },
  ...Object.fromEntries(
    [
      { args: [], kwargs: { id: 7 } },
      { args: [{ id: 7 }], kwargs: {} },
      { input_str: "{'id': 7}", inputs: { id: 7 }, kwargs: {} },
    ].map((input) => [
      `OpenLLMetry, ${json(input)}`,
      {
        "traceloop.span.kind": "tool",
        "traceloop.entity.name": "find",
        "traceloop.entity.input": json(input),
        "traceloop.entity.output": '{"ok":true}',
      },
    ]),
  ),
  "AI SDK": {
    "ai.operationId": "ai.toolCall",
    "ai.toolCall.name": "find",
    "ai.toolCall.args": '{"id":7}',
    "ai.toolCall.result": '{"ok":true}',
  },
};

/** For each convention: a model call that asks for a tool, and the next one, which is sent the result. */
const MODELS = {
  GenAI: [
    {
      ...chatSpan().attributes,
      "gen_ai.output.messages": json([{ parts: [{ type: "tool_call", id: "c", name: "find", arguments: { id: 7 } }] }]),
    },
    { "gen_ai.input.messages": json([{ parts: [{ type: "tool_call_response", id: "c", response: "found" }] }]) },
  ],
  OpenInference: [
    {
      "openinference.span.kind": "LLM",
      "llm.model_name": "m",
      "llm.token_count.prompt": 10,
      "llm.token_count.completion": 5,
      "llm.output_messages.0.message.tool_calls.0.tool_call.id": "c",
      "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "find",
      "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": '{"id":7}',
    },
    {
      "openinference.span.kind": "LLM",
      "llm.input_messages.2.message.tool_call_id": "c",
      "llm.input_messages.2.message.content": "found",
    },
  ],
  OpenLLMetry: [
    {
      "llm.request.type": "chat",
      "gen_ai.request.model": "m",
      "gen_ai.usage.prompt_tokens": 10,
      "gen_ai.usage.completion_tokens": 5,
      "gen_ai.completion.0.tool_calls.0.id": "c",
      "gen_ai.completion.0.tool_calls.0.name": "find",
      "gen_ai.completion.0.tool_calls.0.arguments": '{"id":7}',
    },
    { "gen_ai.prompt.2.tool_call_id": "c", "gen_ai.prompt.2.content": "found" },
  ],
  "AI SDK": [
    {
      "ai.operationId": "ai.streamText.doStream",
      "ai.model.id": "m",
      "ai.usage.inputTokens": 10,
      "ai.usage.outputTokens": 5,
      "ai.response.toolCalls": json([{ toolCallId: "c", toolName: "find", input: '{"id":7}' }]),
    },
  ],
};

describe("tool calls", () => {
  test.each(Object.entries(TOOLS))("are read from %s", (_, attributes) => {
    const call = { name: "find", arguments: { id: 7 } };
    expect(evidence(span("x", attributes)).calls).toEqual([{ ...call, result: { ok: true } }]);
    expect(evidence(span("x", attributes, { error: "down" })).calls).toEqual([{ ...call, error: "down" }]);
  });

  test("an error's message may be in an event", () => {
    const events = [{ name: "exception", attributes: { "exception.message": "boom" } }];
    expect(evidence(toolSpan("t", {}, 1, { error: "", events })).calls).toMatchObject([{ error: "boom" }]);
  });

  test.each([undefined, "__REDACTED__", '{"id": "cut sh', "{'id': 7}"])("the arguments %j are unknown", (input) => {
    const { calls } = evidence(span("x", { ...TOOLS.OpenInference, "input.value": input }));
    expect(calls).toMatchObject([{ name: "find", arguments: null }]);
  });

  test.each(Object.entries(MODELS))(
    "a model span of %s gives its tokens and the calls it asks for",
    (_, [asks, told]) => {
      const tree = treeOf(span("x", asks));
      expect(countedSpans(tree)[0].meaning).toMatchObject({
        models: ["m"],
        tokens: { input_tokens: 10, output_tokens: 5 },
      });
      const { calls, onlyRequested } = evidenceOf(tree);
      expect([calls, onlyRequested.size]).toEqual([[{ id: "c", name: "find", arguments: { id: 7 } }], 1]);
      if (!told) return;
      const answered = evidence(span("x", asks), chatSpan(told));
      expect([answered.calls, answered.onlyRequested.size]).toMatchObject([[{ result: "found" }], 0]);
    },
  );

  test("a request and its tool span are one call, with the arguments of whichever has them", () => {
    expect(evidence(span("x", MODELS.GenAI[0]), toolSpan("find", undefined, 1)).calls).toEqual([
      { name: "find", arguments: { id: 7 }, result: 1 },
    ]);
  });

  test("a call that is made twice counts twice, and one with two spans once", () => {
    const at = { start: 10, end: 20 };
    const outer = toolSpan("find", { id: 7 }, 1, at);
    expect(evidence(outer, toolSpan("find", { id: 7 }, 1, at)).calls).toHaveLength(2);
    expect(evidence(outer, toolSpan("find", undefined, 1, under(outer, at))).calls).toHaveLength(1);
    expect(evidence(outer, span("x", TOOLS.OpenInference, { ...at, scope: "other" })).calls).toHaveLength(1);
    const withId = (scope, start) =>
      span("x", { ...TOOLS.GenAI, "gen_ai.tool.call.id": "c" }, { scope, start, end: start });
    expect(evidence(withId("one", 10), withId("other", 90)).calls).toHaveLength(1);
  });
});

describe("tokens", () => {
  const usage = (input) => ({ "gen_ai.usage.input_tokens": input, "gen_ai.usage.output_tokens": 5 });

  test("an outer span's total counts only if the calls inside it have none", () => {
    const agent = agentSpan("a", usage(30));
    expect(counts(agent, chatSpan(usage(10), under(agent)), chatSpan(usage(20), under(agent)))).toEqual([10, 20]);
    expect(counts(agent, chatSpan(NO_TOKENS, under(agent)))).toEqual([30]);
    expect(counts(agent, chatSpan(usage(10), under(agent)), chatSpan(NO_TOKENS, under(agent)))).toEqual([
      10,
      undefined,
    ]);
  });

  test("two instrumentations of one call count once, nested or side by side", () => {
    const outer = chatSpan({}, { start: 10, end: 50 });
    const inner = { start: 12, end: 49, scope: "other" };
    expect(counts(outer, chatSpan({}, under(outer, inner)))).toEqual([10]);
    expect(counts(outer, chatSpan({}, inner))).toEqual([10]);
    expect(counts(chatSpan(NO_TOKENS, inner), outer)).toEqual([10]);
  });

  test("equal calls in parallel or in a row all count", () => {
    const at = { start: 10, end: 50 };
    const twice = (more) => [chatSpan({}, more), chatSpan({}, more)];
    expect(counts(...twice(at))).toEqual([10, 10]);
    expect(counts(...twice(at), ...twice({ ...at, scope: "other" }))).toEqual([10, 10]);
    expect(counts(chatSpan({}, at), chatSpan({}, { start: 50, end: 90, scope: "other" }))).toEqual([10, 10]);
  });

  test("a model that a tool calls counts beside the call around that tool", () => {
    const outer = chatSpan();
    const tool = toolSpan("t", {}, 1, under(outer));
    expect(counts(outer, tool, chatSpan({}, under(tool)))).toEqual([10, 10]);
  });

  test("half a count is none, and an embedding is no model call", () => {
    expect(counts(chatSpan({ "gen_ai.usage.output_tokens": undefined }))).toEqual([undefined]);
    expect(counts(chatSpan({ "gen_ai.operation.name": "embeddings" }))).toEqual([]);
  });
});

test("retrievals give their documents", () => {
  const genAi = { "gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": json([{ id: "a", score: 1 }]) };
  const openInference = {
    "openinference.span.kind": "RETRIEVER",
    "retrieval.documents.10.document.id": "c",
    "retrieval.documents.2.document.id": "b",
    "retrieval.documents.2.document.metadata": '{"page":3}',
  };
  expect(evidence(span("x", genAi), span("y", openInference)).sources).toEqual([
    { id: "a", score: 1 },
    { id: "b", metadata: { page: 3 } },
    { id: "c" },
  ]);
});

describe("handoffs", () => {
  test("come from a handoff's span, a transfer tool, or one agent after another", () => {
    const handoff = span("handoff to Billing desk", { "openinference.span.kind": "TOOL", "tool.name": "handoff_to_x" });
    expect(evidence(handoff)).toMatchObject({ handoffs: ["Billing desk"], calls: [] });
    expect(evidence(toolSpan("transfer_to_billing", {}, "")).handoffs).toEqual(["billing"]);
    expect(evidence(toolSpan("transfer_to_agent", { agent_name: "billing" }, "")).handoffs).toEqual(["billing"]);
    expect(evidence(agentSpan("triage"), agentSpan("billing")).handoffs).toEqual(["billing"]);
  });

  test("a payment, a helper and agents in parallel are none", () => {
    const [main, at] = [agentSpan("main"), { start: 10, end: 50 }];
    expect(evidence(toolSpan("transfer_to_savings", { amount: 5 }, "")).handoffs).toEqual([]);
    expect(evidence(main, agentSpan("helper", {}, under(main))).handoffs).toEqual([]);
    expect(evidence(agentSpan("a", {}, at), agentSpan("b", {}, at)).handoffs).toEqual([]);
  });
});

describe("a complete trace", () => {
  const stopping = (reason) => chatSpan({ "gen_ai.response.finish_reasons": [reason] });

  test("with only HTTP spans shows nothing", () => {
    const capabilities = ["tool_calls", "handoff", "usage", "sources"];
    expect(gapsOf(serverSpan(), span("POST"))).toEqual([{ cause: "no_model", capabilities }]);
  });

  test("proves that no tool was called only if its model spans or its framework would have shown one", () => {
    const unclear = [{ cause: "no_content", capabilities: ["tool_calls", "handoff"] }];
    expect(gapsOf(stopping("stop"))).toEqual([]);
    expect(gapsOf(agentSpan("a"), stopping("completed"))).toEqual([]);
    expect(gapsOf(stopping("completed"))).toEqual(unclear);
    expect(gapsOf(agentSpan("a"), stopping("tool_calls"), stopping("stop"))).toEqual(unclear);
  });

  test("does not show the sources of a retrieval that lists none", () => {
    expect(gapsOf(chatSpan(), span("x", { "gen_ai.operation.name": "retrieval" }))).toEqual([
      { cause: "no_documents", capabilities: ["sources"] },
    ]);
  });
});

describe("the timeline", () => {
  test("centres spans in their request whatever the agent's clock says, and starts no child before its parent", () => {
    const server = serverSpan({ start: 9_000_000, end: 9_000_080 });
    const child = span("child", {}, under(server, { start: 9_000_030, end: 9_000_050 }));
    const behind = span("on another clock", {}, under(child, { start: 5, end: 10 }));
    const placed = placeSpans(treeOf(behind, child, server), { startMs: 200, durationMs: 100 });
    expect(Object.fromEntries(placed.map(({ span, placement }) => [span.name, placement]))).toEqual({
      "POST /chat": { start_ms: 210, duration_ms: 80, depth: 1 },
      child: { start_ms: 240, duration_ms: 20, depth: 2 },
      "on another clock": { start_ms: 240, duration_ms: 5, depth: 3 },
    });
  });

  test("leaves out plain, deep spans first", () => {
    const server = serverSpan();
    const plain = span("dns", {}, under(server));
    const tree = treeOf(server, plain, toolSpan("t", {}, 1, under(plain)));
    expect([...spansToShow(tree, tree.spans, 2)].map(({ name }) => name)).toEqual(["execute_tool t", "POST /chat"]);
  });
});

test("attributes of any shape, and parents that form cycles, are read without an error", async () => {
  const known = [...Object.values(TOOLS), ...Object.values(MODELS).flat()];
  const keys = fc.constantFrom(...known.flatMap(Object.keys));
  const value = fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.json({ maxDepth: 3 }));
  const id = fc.constantFrom("a", "b", "c", "d");
  const spans = fc.array(fc.tuple(fc.constantFrom(...known), fc.dictionary(keys, value, { maxKeys: 4 }), id, id));
  const check = (list) => {
    const tree = treeOf(
      ...list.map(([base, changes, id, parent]) => span("x", { ...base, ...changes }, { id, parent })),
    );
    expect(collectResponse.safeParse({ traces: [{ spans: tree.spans, status: "late" }] }).error).toBeUndefined();
    expect(evidenceOf(tree).calls.every(({ name }) => typeof name === "string")).toBe(true);
    expect(countedSpans(tree).length).toBeLessThanOrEqual(list.length);
    expect(placeSpans(tree, { startMs: 0, durationMs: 9 })).toHaveLength(list.length);
  };
  await fc.assert(fc.property(spans, check), { seed: 13, numRuns: 300 });
});
