// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

/** The checks with which the fake model rejects a Messages request, as Anthropic would. */

import { anthropicTurns, blocksOf } from "./model-requests.ts";

const BLOCKS = {
  user: ["text", "image", "document", "tool_result"],
  assistant: ["text", "thinking", "redacted_thinking", "tool_use"],
};

export function* anthropicProblems({ body, headers }, history) {
  if (!headers["anthropic-version"]) yield "The anthropic-version header is required.";
  if (!Number.isInteger(body.max_tokens) || body.max_tokens < 1) yield "max_tokens: a positive integer is required.";
  for (const tool of body.tools ?? []) {
    if (!tool.type && tool.input_schema?.type !== "object") yield `Tool '${tool.name}' needs an input_schema.`;
  }
  for (const [index, { role, content }] of (body.messages ?? []).entries()) {
    if (!BLOCKS[role]) yield `messages.${index}: unexpected role '${role}'.`;
    if (!content?.length) yield `messages.${index}: content must not be empty.`;
    for (const block of blocksOf(content)) yield* blockProblems(block, role);
  }
  const turns = anthropicTurns(body);
  for (const { blocks } of turns) {
    const isResult = (block) => block.type === "tool_result";
    if (!blocks.slice(0, blocks.findLastIndex(isResult) + 1).every(isResult)) {
      yield "tool_result blocks must come first in their message.";
    }
  }
  yield* thinkingProblems(turns, history);
}

function* blockProblems(block, role) {
  if (!BLOCKS[role].includes(block.type)) yield `A ${role} message cannot have a '${block.type}' block.`;
  if (block.type === "text" && !block.text?.trim()) yield "Text blocks must not be empty.";
  if (block.type === "tool_use" && block.input?.constructor !== Object) yield "tool_use.input must be an object.";
  if (block.type !== "tool_result" || typeof block.content === "string") return;
  if (!Array.isArray(block.content ?? [])) yield "tool_result.content must be a string or a list of blocks.";
  for (const inner of block.content ?? []) yield* blockProblems(inner, role);
}

/** Only the latest assistant message is checked. It may drop its thinking once the user has spoken again. */
function* thinkingProblems(turns, history) {
  const latest = turns.findLast(({ role }) => role === "assistant")?.blocks ?? [];
  const inToolLoop = turns.at(-1)?.blocks.every((block) => block.type === "tool_result");
  const changed = "The thinking blocks of the latest assistant message must stay as they were in the response.";
  for (const [index, block] of latest.entries()) {
    const issued = history.thinking.get(block.signature ?? block.id);
    if (block.type === "thinking" && (index > 0 || block.thinking !== issued?.thinking)) yield changed;
    if (block.type === "tool_use" && issued && inToolLoop && latest[0].signature !== issued.signature) yield changed;
  }
}
