import { expect, test } from "vitest";
import { parseDefaultFormat } from "../../../../core/agents/http/default-format.ts";
import { MappedResponse } from "../../../../core/agents/http/mapped-response.ts";
import { chat } from "../../../../core/llm/apis/chat.ts";
import { responses } from "../../../../core/llm/apis/responses.ts";

const counts = (input_tokens, output_tokens) => ({ input_tokens, output_tokens });

test.each([
  [{ prompt_tokens: 20, completion_tokens: 10, total_tokens: 930 }, counts(20, 910)],
  [{ inputTokens: 20, outputTokens: 10, totalTokens: 930 }, counts(20, 910)],
  [{ promptTokenCount: 20, candidatesTokenCount: 10, totalTokenCount: 930 }, counts(20, 910)],
  [{ ...counts(20, 10), total_tokens: 0 }, counts(20, 10)],
  [{ ...counts(20, 10), total_tokens: null }, counts(20, 10)],
  [{ total_tokens: 930 }, counts(0, 930)],
  [{ ...counts(20, 10), cache_read_input_tokens: 900 }, counts(920, 10)],
  [{ prompt_tokens: 920, completion_tokens: 10, cache_read_input_tokens: 900 }, counts(920, 10)],
  [{ InputTokenCount: 20, OutputTokenCount: 10 }, counts(20, 10)],
  [{ request_tokens: 20, response_tokens: 10, requests: 1 }, counts(20, 10)],
  [{ prompt_eval_count: 20, eval_count: 10 }, counts(20, 10)],
  [{ prompt_token_count: 20, candidates_token_count: 10, thoughts_token_count: 900 }, counts(20, 910)],
  [{ input: 20, output: 10, total: 930 }, counts(20, 910)],
  [{ inputTokens: { total: 20, cacheRead: 5 }, outputTokens: { total: 10 } }, counts(20, 10)],
  [{ billed_units: counts(2, 1), tokens: counts(20, 10) }, counts(20, 10)],
])("the usage %j is read alike from an agent and from both model APIs", (usage, expected) => {
  expect(parseDefaultFormat({ reply: "Hi", usage }, "It").tokens).toEqual(expected);
  expect(chat.read({ choices: [{ message: { content: "Hi" } }], usage }, { items: [] }).tokens).toEqual(expected);
  expect(responses.read({ output: [], usage }, { items: [] }).tokens).toEqual(expected);
});

test.each([[counts(-1, 5)], [counts("20", 5)], [[counts(1, 5), { tokens: 9 }]], [930]])("%j is invalid", (usage) => {
  expect(() => parseDefaultFormat({ reply: "Hi", usage }, "It")).toThrow("invalid `usage`");
});

test("half of the counts is not taken for all, when the other half has an unknown name", () => {
  expect(() => parseDefaultFormat({ reply: "Hi", usage: { input_tokens: 2, answer_tokens: 900 } }, "It")).toThrow(
    "invalid `usage`",
  );
});

function tokensOf(kind, usage, values) {
  const mapped = new MappedResponse({ response: { reply: "$.text", usage } }, undefined, "It", kind);
  for (const value of values) mapped.add({ value });
  return mapped.toReply().tokens;
}

test.each(["$.steps[*].usage", "$..usage", "$.calls", "$.calls[*]"])("the entries at %s are added up", (path) => {
  const calls = [counts(40, 5), null, counts(40, 5), { ...counts(1, 1), total_tokens: 11 }];
  const body = { text: "Hi", calls, steps: calls.map((usage) => ({ usage })) };
  expect(tokensOf("body", path, [body])).toEqual(counts(81, 20));
});

const used = (input, output, fields = {}) => ({ usage: counts(input, output), ...fields });

test.each([
  ["a call each", [used(100, 10), used(150, 20)], counts(250, 30)],
  ["equal calls", [used(100, 10), used(100, 10), used(100, 10)], counts(300, 30)],
  ["calls and then their sum", [used(100, 10), used(150, 20), used(250, 30)], counts(250, 30)],
  ["running counts", [used(100, 1), used(100, 5), used(100, 5), used(150, 1), used(150, 9)], counts(250, 14)],
  ["input first and output later", [used(100, 1), { usage: { output_tokens: 15 } }], counts(100, 15)],
  ["counts on every piece of text", [used(100, 5, { text: "a" }), used(100, 5, { text: "b" })], counts(100, 5)],
  ["counts that the last event repeats", [used(100, 5), used(100, 5, { done: true })], counts(100, 5)],
])("a stream with %s", (_, events, expected) => {
  expect(tokensOf("stream", "$.usage", [{ text: "Hi" }, ...events])).toEqual(expected);
});
