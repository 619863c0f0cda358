import * as z from "zod";
import { matches, objectPattern } from "../../match/index.ts";
import { flag, map, text } from "../../util/field-schemas.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import { selectAll } from "../../util/json-path.ts";
import { jsonPath } from "../session.ts";

const selectorKeys = {
  path: jsonPath.optional().describe("Where the value is. By default the whole body or event."),
  event: text.optional().describe("Only events of this name."),
  when: objectPattern.optional().describe("Only events whose data matches, such as `{ type: delta }`."),
};
const selector = z.strictObject(selectorKeys);
export type Selector = z.infer<typeof selector>;

const plain = z.union([jsonPath, selector]).optional();
const required = z.union([
  jsonPath,
  selector.extend({ optional: flag.optional().describe("An answer may leave it out.") }),
]);

const resultKeys = {
  id: jsonPath.optional().describe("Within each item, what joins a call to its result."),
  result: jsonPath.optional().describe("Within each item, the call's result."),
  error: jsonPath.optional().describe("Within each item, why the call failed."),
};
const toolResults = selector.extend(resultKeys);
const toolCalls = toolResults.extend({
  name: jsonPath.optional().describe("Within each item, the tool's name."),
  arguments: jsonPath.optional().describe("Within each item, the call's arguments."),
});
export type ToolSelector = z.infer<typeof toolCalls>;

export const responseMapping = z
  .strictObject({
    reply: required.optional().describe("The agent's words. Several matches are several messages."),
    buttons: plain.describe("Labels, or objects with a `label`."),
    cards: plain.describe("Objects with a `title`."),
    sources: plain.describe("What the answer cites."),
    tool_calls: z.union([jsonPath, toolCalls]).optional().describe("The calls that the agent made."),
    tool_results: z.union([jsonPath, toolResults]).optional().describe("Results that arrive apart from their calls."),
    variables: plain.describe("A map of what has been collected."),
    output: required.optional().describe("Structured output."),
    outcome: plain.describe("How things stand."),
    handoff: plain.describe("A target, or true."),
    guardrails: plain.describe("Objects with a `name` and `passed`."),
    scores: plain.describe("A map of evaluator scores."),
    end: plain.describe("True when the agent ends the conversation."),
    usage: plain.describe("An object with `input_tokens` and `output_tokens`."),
    session: z
      .union([required, map(jsonPath)])
      .optional()
      .describe("A JSONPath for `{{session}}`, or JSONPaths by name for `{{session.name}}`."),
    done: z
      .union([
        text.refine((mark) => !mark.startsWith("$") || jsonPath.safeParse(mark).success, "is not a JSONPath"),
        selector,
      ])
      .optional()
      .describe("The event that ends a stream: its name, its data, a JSONPath that is true, or a selector."),
  })
  .describe("Where the agent's answer holds each field, as JSONPath.");
export type ResponseMapping = z.infer<typeof responseMapping>;

/** A whole JSON body, or one event of a stream. */
export interface Piece {
  event?: string;
  value: Json;
  /** The JSON that `value` was parsed from. */
  source?: string;
}

export function selectorOf<T extends Selector>(mapping: string | T): T {
  return typeof mapping === "string" ? ({ path: mapping } as T) : mapping;
}

export function sessionSelectors(session: ResponseMapping["session"]): Record<string, string | Selector> {
  if (session === undefined) return {};
  if (typeof session === "string" || required.safeParse(session).success) return { session };
  return Object.fromEntries(
    Object.entries(session as JsonObject).map(([key, path]) => [`session.${key}`, String(path)]),
  );
}

/** A body that is not a stream has no event names, so one mapping serves an agent that answers both ways. */
export function selects({ event, when }: Selector, piece: Piece): boolean {
  if (event !== undefined && piece.event !== undefined && event !== piece.event) return false;
  return when === undefined || matches(when, piece.value);
}

export function valuesIn(piece: Piece, selector: Selector): Json[] {
  if (!selects(selector, piece)) return [];
  const path = selector.path ?? "$";
  return path === "$" ? [piece.value] : selectAll(piece.value, path);
}
