// @ts-nocheck: test code has no annotations, and tsc reaches this file only because the scripts import it.

/** The checks that the Responses API makes of a request's items against the responses that it gave before. */

import { isReference } from "./model-history.ts";

export function* threadProblems(body, history) {
  const previous = body.previous_response_id;
  if (previous && !history.threads.has(previous)) yield `Previous response with id '${previous}' not found.`;
  const thread = history.threadOf(body);
  const seen = new Set();
  for (const [index, item] of thread.entries()) {
    if (isReference(item)) yield notStored(item);
    if (item.id && seen.has(item.id)) yield `Duplicate item found with id ${item.id}.`;
    if (item.id) seen.add(item.id);
    const issued = history.items.get(item.id);
    if (item.type === "reasoning") yield* reasoningProblems(item, thread[index + 1], issued);
    else if (issued?.stored && issued.reasoning && !seen.has(issued.reasoning.id)) {
      yield `Item '${item.id}' of type '${item.type}' came without its reasoning item '${issued.reasoning.id}'.`;
    }
    if (item.type === "function_call" && typeof item.arguments !== "string") yield "'arguments' must be a string.";
    if (item.type === "function_call_output" && typeof item.output !== "string" && !Array.isArray(item.output)) {
      yield "'output' must be a string or an array of parts.";
    }
  }
}

function notStored({ id }) {
  return `Item with id '${id}' not found. Items are not persisted when 'store' is false.`;
}

function* reasoningProblems(item, next, issued) {
  if (!item.encrypted_content && !issued?.stored) yield notStored(item);
  if (item.encrypted_content && issued && item.encrypted_content !== issued.item.encrypted_content) {
    yield `The encrypted content of item '${item.id}' could not be verified.`;
  }
  if (!next || !follows(next, issued)) yield `Item '${item.id}' of type 'reasoning' came without its following item.`;
}

/** Whether `item` is the one that came after a reasoning item. Clients may send it back without its id. */
function follows(item, issued) {
  if (!issued) return item.type === "function_call" || item.role === "assistant";
  if (item.id) return item.id === issued.next?.id;
  return issued.next?.call_id
    ? item.type === "function_call" && item.call_id === issued.next.call_id
    : item.role === "assistant" && !issued.stored;
}
