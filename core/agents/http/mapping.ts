// The `response` key of an `http` agent, and how its selectors pick values out of a response.
import * as z from "zod";
import { matches, objectPattern } from "../../match/index.ts";
import { flag, map, text } from "../../util/field-schemas.ts";
import type { Json, JsonObject } from "../../util/json.ts";
import { selectAll } from "../../util/json-path.ts";
import { jsonPath } from "../config.ts";

const selector = z.strictObject({
  path: jsonPath.optional().describe("This JSONPath finds the value. The default is the whole body or event."),
  event: text.optional().describe("Only server-sent events with this name are read."),
  when: objectPattern
    .optional()
    .describe("Only a body or event that matches this pattern is read, such as `{ type: delta }`."),
});
export type Selector = z.infer<typeof selector>;

const optionalField = z.union([jsonPath, selector]).optional();
const requiredField = z.union([
  jsonPath,
  selector.extend({ optional: flag.optional().describe("If true, a response without this value is not an error.") }),
]);

const toolResults = selector.extend({
  id: jsonPath.optional().describe("Finds, within each item, the id that pairs a tool call with its result."),
  result: jsonPath.optional().describe("Finds, within each item, the tool call's result."),
  error: jsonPath.optional().describe("Finds, within each item, the error of a tool call that failed."),
});
const toolCalls = toolResults.extend({
  name: jsonPath.optional().describe("Finds, within each item, the tool's name."),
  arguments: jsonPath.optional().describe("Finds, within each item, the tool call's arguments."),
});
export type ToolSelector = z.infer<typeof toolCalls>;

export const responseMapping = z
  .strictObject({
    reply: requiredField.optional().describe("Finds the agent's text. Several matches become several messages."),
    buttons: optionalField.describe("Finds the reply's buttons, as labels or as objects with a `label`."),
    cards: optionalField.describe("Finds the reply's cards, as objects with a `title`."),
    sources: optionalField.describe("Finds the sources that the reply cites."),
    tool_calls: z.union([jsonPath, toolCalls]).optional().describe("Finds the tool calls that the agent made."),
    tool_results: z
      .union([jsonPath, toolResults])
      .optional()
      .describe("Finds tool results that arrive separately from their calls."),
    variables: optionalField.describe("Finds the variables that the agent has collected, as a map."),
    output: requiredField.optional().describe("Finds the agent's structured output."),
    outcome: optionalField.describe("Finds the conversation's outcome so far, such as `booked`."),
    handoff: optionalField.describe("Finds the target that the caller is handed to, or `true` if it has no name."),
    guardrails: optionalField.describe("Finds guardrail results, as objects with `name` and `passed`."),
    scores: optionalField.describe("Finds the scores from the agent's own evaluators, as a map."),
    end: optionalField.describe("Finds the value that is true when the agent ends the conversation."),
    usage: optionalField.describe(
      "Finds token usage, as an object with `input_tokens` and `output_tokens`. Several are added up.",
    ),
    session: z
      .union([requiredField, map(jsonPath)])
      .optional()
      .describe(
        "Captures values for later requests. One JSONPath sets `{{session}}`, and a map of names to JSONPaths sets each `{{session.name}}`.",
      ),
    done: z
      .union([
        text.refine((mark) => !mark.startsWith("$") || jsonPath.safeParse(mark).success, "is not a JSONPath"),
        selector,
      ])
      .optional()
      .describe(
        "Identifies the event that ends a stream, by its name, its exact data, a JSONPath that is true for it, or a selector.",
      ),
  })
  .describe("Says where each field is in the agent's response. Each value is a JSONPath or a selector.");
export type ResponseMapping = z.infer<typeof responseMapping>;

/** What a selector is applied to: a whole response body, or one event of a stream. */
export interface Payload {
  /** The event's name. A body has none. */
  event?: string;
  value: Json;
  /** The JSON text that `value` was parsed from. Plain text has none. */
  json?: string;
}

/** Expands the shorthand in which a selector is only its JSONPath. */
export function selectorOf<T extends Selector>(mapping: string | T): T {
  return typeof mapping === "string" ? ({ path: mapping } as T) : mapping;
}

/** The selectors in `response.session`, by the template name that each one sets. */
export function sessionSelectors(session: ResponseMapping["session"]): Record<string, string | Selector> {
  if (session === undefined) return {};
  if (typeof session === "string" || requiredField.safeParse(session).success) return { session };
  return Object.fromEntries(
    Object.entries(session as JsonObject).map(([key, path]) => [`session.${key}`, String(path)]),
  );
}

/**
 * Whether a payload passes a selector's `event` and `when`. A body passes any `event`, so that one mapping works for an
 * agent that streams only some of its responses.
 */
export function appliesTo({ event, when }: Selector, payload: Payload): boolean {
  if (event !== undefined && payload.event !== undefined && event !== payload.event) return false;
  return when === undefined || matches(when, payload.value);
}

export function selectValues(payload: Payload, selector: Selector): Json[] {
  if (!appliesTo(selector, payload)) return [];
  const path = selector.path ?? "$";
  return path === "$" ? [payload.value] : selectAll(payload.value, path);
}
