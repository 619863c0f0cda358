import * as z from "zod";
import { expectEntry } from "../assertions/index.ts";
import { LIMITS } from "../limits.ts";
import { anyText, json, oneOrMore, text, whole } from "./primitives.ts";

const WAYS_TO_SPEAK = ["caller", "intent", "improvise"] as const;

const stepObject = z
  .strictObject({
    caller: anyText.optional().describe("Sent word for word."),
    intent: text.optional().describe("The simulated caller puts this in its own words, as one turn."),
    improvise: whole(1, LIMITS.turns).optional().describe("The simulated caller plays up to this many turns."),
    input: json.optional().describe("Structured input, sent with this step's message or alone."),
    attach: oneOrMore(text).optional().describe("A PDF, image or text file to send, from this file's folder."),
    reference: text
      .optional()
      .describe("An example reply. The judge checks that the agent takes this step, in any words."),
    expect: oneOrMore(expectEntry)
      .optional()
      .describe("Assertions on this step's answer alone. As the first step by itself, on the agent's greeting."),
  })
  .refine((step) => Object.keys(step).length > 0, { error: "is empty", when: ({ issues }) => issues.length === 0 })
  .refine((step) => WAYS_TO_SPEAK.filter((key) => step[key] !== undefined).length <= 1, {
    error: `takes only one of ${WAYS_TO_SPEAK.join(", ")}: start each step with "- "`,
  });
export type StepKeys = z.infer<typeof stepObject>;

export const stepSchema = z.union([stepObject, anyText]);
