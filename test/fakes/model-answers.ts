// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

/** Builds the fake model's whole answers, in the form of each API. */

import { randomUUID } from "node:crypto";
import { chatStream } from "./model-streams.ts";

/** Random, so that ids differ between servers and processes too. */
function newId(prefix) {
  return prefix + randomUUID().replaceAll("-", "");
}

function callsOf({ toolCalls = [] }, prefix = "call_") {
  return toolCalls.map(({ id = newId(prefix), name, arguments: given = {} }) => {
    return { id, name, arguments: typeof given === "string" ? given : JSON.stringify(given) };
  });
}

/** The tokens that an answer reports, or null. */
export function tokensOf({ usage = { input: 10, output: 5 } }) {
  return usage;
}

export function chatAnswer(answer, { model }) {
  const calls = callsOf(answer).map(({ id, ...call }) => ({ id, type: "function", function: call }));
  const message = {
    role: "assistant",
    content: answer.text ?? null,
    refusal: answer.refusal ?? null,
    ...(answer.reasoning && { reasoning_content: answer.reasoning }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  const finish_reason = answer.finish ?? (calls.length > 0 ? "tool_calls" : "stop");
  const tokens = tokensOf(answer);
  return {
    id: newId("chatcmpl-"),
    object: "chat.completion",
    created: 1,
    model,
    choices: [{ index: 0, message, finish_reason, logprobs: null }],
    ...(tokens && {
      usage: {
        prompt_tokens: tokens.input,
        completion_tokens: tokens.output,
        total_tokens: tokens.input + tokens.output,
      },
    }),
  };
}

export function chatEvents(answer, body) {
  return chatStream(chatAnswer(answer, body), body);
}

export function responsesAnswer(answer, body) {
  const content = [
    ...(answer.text ? [{ type: "output_text", text: answer.text, annotations: [], logprobs: [] }] : []),
    ...(answer.refusal ? [{ type: "refusal", refusal: answer.refusal }] : []),
  ];
  const status = "completed";
  const tokens = tokensOf(answer);
  return {
    id: newId("resp_"),
    object: "response",
    created_at: 1,
    model: body.model,
    status: answer.finish ? "incomplete" : status,
    error: null,
    incomplete_details: answer.finish ? { reason: answer.finish.replace("length", "max_output_tokens") } : null,
    previous_response_id: body.previous_response_id ?? null,
    store: body.store !== false,
    output: [
      ...reasoningItems(answer, body),
      ...(content.length > 0 ? [{ type: "message", id: newId("msg_"), role: "assistant", status, content }] : []),
      ...callsOf(answer).map(({ id, ...call }) => ({
        type: "function_call",
        id: newId("fc_"),
        call_id: id,
        status,
        ...call,
      })),
    ],
    ...(tokens && {
      usage: {
        input_tokens: tokens.input,
        input_tokens_details: { cached_tokens: 0 },
        output_tokens: tokens.output,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: tokens.input + tokens.output,
      },
    }),
  };
}

function reasoningItems({ reasoning }, { include }) {
  if (reasoning === null) return [];
  const summary = reasoning ? [{ type: "summary_text", text: reasoning }] : [];
  const encrypted = reasoning === undefined || include?.includes("reasoning.encrypted_content");
  return [{ type: "reasoning", id: newId("rs_"), summary, ...(encrypted && { encrypted_content: newId("sealed-") }) }];
}

export function anthropicAnswer(answer, { model }) {
  const text = answer.text || answer.refusal;
  const calls = callsOf(answer, "toolu_");
  const finish = answer.refusal ? "refusal" : { length: "max_tokens", content_filter: "refusal" }[answer.finish];
  const tokens = tokensOf(answer);
  return {
    id: newId("msg_"),
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(answer.reasoning ? [{ type: "thinking", thinking: answer.reasoning, signature: newId("signed-") }] : []),
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map(({ id, name, arguments: given }) => ({ type: "tool_use", id, name, input: JSON.parse(given) })),
    ],
    stop_reason: finish ?? (calls.length > 0 ? "tool_use" : "end_turn"),
    stop_sequence: null,
    ...(tokens && {
      usage: {
        input_tokens: tokens.input,
        cache_creation_input_tokens: 0,
        cache_read_input_tokens: 0,
        output_tokens: tokens.output,
      },
    }),
  };
}
