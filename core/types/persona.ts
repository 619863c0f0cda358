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
    style: oneOrMore(style).optional().describe("One or more ways in which the caller behaves."),
    description: text.optional().describe("Who the caller is."),
    instructions: text
      .optional()
      .describe("How the caller acts in given situations. The caller follows them without reading them out."),
    goal: text.optional().describe("What the caller wants from the conversation."),
    facts: map(z.union([anyText, json]))
      .optional()
      .describe("What the caller knows, and gives only when asked."),
    language: text.optional().describe("The language that the caller speaks."),
    caller_id: text.optional().describe("The caller's phone number or other id, which is sent to the agent."),
    speech_rate: z
      .enum(["slow", "normal", "fast"])
      .optional()
      .describe("How fast the caller speaks on a call with audio."),
    interruptions: z
      .union([flag, integer(0)])
      .optional()
      .describe("How many answers the caller interrupts on a call, or `true` for all."),
  })
  .describe("Who the caller is and how they behave. Its style affects fixed lines only on a call.");
export type Persona = z.infer<typeof persona>;
