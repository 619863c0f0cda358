// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

/** Reads a request to any of the fake model's APIs into one form. */

import type { ModelRequest } from "./model.ts";

const READERS = {
  chat: (body) => (body.messages ?? []).map(chatMessage),
  responses: (body, history) => [...systemMessages(body.instructions), ...responsesMessages(history.threadOf(body))],
  anthropic: (body) => [...systemMessages(body.system), ...anthropicTurns(body).flatMap(anthropicMessages)],
};

export function readRequest(api, body, { headers, url }, history): ModelRequest {
  const all = READERS[api](body, history);
  const isSystem = ({ role }) => role === "system" || role === "developer";
  const system = all.flatMap((message) => (isSystem(message) ? [message.content] : [])).join("\n");
  const messages = all.filter((message) => !isSystem(message));
  const calls = messages.flatMap((message) => message.toolCalls ?? []);
  const toolResults = messages
    .slice(messages.findLastIndex(({ role }) => role !== "tool") + 1)
    .map(({ id, content }) => {
      return { id, name: calls.findLast((call) => call.id === id)?.name, content };
    });
  const lastUser = messages.findLast(({ role }) => role === "user")?.content ?? "";
  const tools = (body.tools ?? []).map((tool) => (api === "chat" ? tool.function?.name : tool.name));
  const role = roleOf(system);
  return { api, model: body.model, role, system, messages, lastUser, toolResults, tools, body, headers, path: url };
}

/** Tableread's own prompts end with the JSON Schema of the answer that they want. */
function roleOf(system) {
  const schema = system.slice(system.lastIndexOf("\n") + 1);
  if (schema.includes('"criteria":{')) return "judge";
  return schema.includes('"done":{') ? "simulator" : "agent";
}

function textOf(content) {
  return Array.isArray(content)
    ? content.flatMap((part) => part.text ?? part.refusal ?? []).join("\n")
    : (content ?? "");
}

function systemMessages(prompt) {
  return prompt ? [{ role: "system", content: textOf(prompt) }] : [];
}

function chatMessage({ role, content, tool_calls, tool_call_id }) {
  return {
    role,
    content: textOf(content),
    ...(tool_calls && { toolCalls: tool_calls.map((call) => ({ id: call.id, ...call.function })) }),
    ...(tool_call_id && { id: tool_call_id }),
  };
}

function responsesMessages(items) {
  const messages = [];
  for (const item of items) {
    if (item.role) messages.push({ role: item.role, content: textOf(item.content) });
    if (item.type === "function_call_output")
      messages.push({ role: "tool", content: textOf(item.output), id: item.call_id });
    if (item.type !== "function_call") continue;
    if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", content: "" });
    const last = messages.at(-1);
    last.toolCalls = [...(last.toolCalls ?? []), { id: item.call_id, name: item.name, arguments: item.arguments }];
  }
  return messages;
}

/** An Anthropic message's content as blocks. */
export function blocksOf(content) {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

/** An Anthropic request's messages as `{ role, blocks }`. Like the service, it joins neighbours that have one role. */
export function anthropicTurns({ messages = [] }) {
  const turns = [];
  for (const { role, content } of messages) {
    if (turns.at(-1)?.role !== role) turns.push({ role, blocks: [] });
    turns.at(-1).blocks.push(...blocksOf(content));
  }
  return turns;
}

function anthropicMessages({ role, blocks }) {
  const ofType = (type) => blocks.filter((block) => block.type === type);
  const results = ofType("tool_result").map((block) => {
    return { role: "tool", content: textOf(block.content), id: block.tool_use_id };
  });
  if (results.length === blocks.length) return results;
  const toolCalls = ofType("tool_use").map(({ id, name, input }) => ({ id, name, arguments: JSON.stringify(input) }));
  return [...results, { role, content: textOf(blocks), ...(toolCalls.length > 0 && { toolCalls }) }];
}
