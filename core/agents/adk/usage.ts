import { readTokens } from "../../llm/token-counts.ts";
import type { Tokens } from "../../types/usage.ts";
import type { WholeEvent } from "./events.ts";

/**
 * The usage of each model call. ADK may split one call into an event for its text, one for its function calls and an
 * empty one, and puts the counts so far on each. Events name their agent, but not their model call.
 */
export function usageOf(events: WholeEvent[]): Tokens[] {
  const calls: { author: string; tokens: Tokens; isFinished: boolean }[] = [];
  for (const { author, usageMetadata, finishReason, content } of events) {
    const tokens = readTokens(usageMetadata);
    if (!tokens) continue;
    const last = calls.findLast((call) => call.author === author);
    const isEmpty = !content?.parts.some(({ text, functionCall }) => text || functionCall);
    const continues = last?.tokens.input_tokens === tokens.input_tokens && (!last.isFinished || isEmpty);
    if (continues) Object.assign(last, { tokens, isFinished: last.isFinished || Boolean(finishReason) });
    else calls.push({ author, tokens, isFinished: Boolean(finishReason) });
  }
  return calls.map(({ tokens }) => tokens);
}
