import * as z from "zod";
import { anyText, flag, integer, json, map, oneOrMore, text } from "../util/field-schemas.ts";

export const style = z.enum([
  "cooperative",
  "terse",
  "rambling",
  "confused",
  "changes_mind",
  "off_topic",
  "troll",
  "adversary",
  "interrupter",
  "mumbler",
  "accented",
  "noisy",
  "silent",
]);
export type Style = z.infer<typeof style>;

export const persona = z
  .strictObject({
    style: oneOrMore(style).optional().describe("How the caller behaves."),
    description: text.optional().describe("Who the caller is."),
    instructions: text.optional().describe("What the caller does. Followed, never recited."),
    goal: text.optional().describe("What the caller wants."),
    facts: map(z.union([anyText, json]))
      .optional()
      .describe("What the caller knows, and gives only when asked."),
    language: text.optional().describe("The language that the caller speaks."),
    caller_id: text.optional().describe("The caller's phone number or other id, as the agent gets it."),
    speech_rate: z.enum(["slow", "normal", "fast"]).optional().describe("How fast the caller speaks."),
    interruptions: z
      .union([flag, integer(0)])
      .optional()
      .describe("How many answers the caller cuts into; `true` for all."),
  })
  .describe("The caller. Only on a call does its style affect fixed lines.");
export type Persona = z.infer<typeof persona>;
