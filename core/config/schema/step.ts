import * as z from "zod";
import { expectEntry } from "../../grade/assertions/index.ts";
import { anyText, integer, json, oneOrMore, positive, text, textLike } from "../../util/field-schemas.ts";
import { LIMITS } from "../../util/limits.ts";

const WAYS_TO_SPEAK = ["caller", "intent", "improvise", "silence", "dtmf"] as const;
const LONGEST_SILENCE_SECONDS = 120;

const stepObject = z
  .strictObject({
    caller: anyText.optional().describe("Sent word for word."),
    intent: text.optional().describe("The simulated caller puts this in its own words, as one turn."),
    improvise: integer(1, LIMITS.turns).optional().describe("The simulated caller plays up to this many turns."),
    silence: positive
      .refine((seconds) => seconds <= LONGEST_SILENCE_SECONDS, `must be at most ${LONGEST_SILENCE_SECONDS} seconds`)
      .optional()
      .describe("On a call: the caller says nothing for this many seconds."),
    dtmf: textLike(z.string().regex(/^[\d*#]{1,64}$/, "must be up to 64 of the keys 0 to 9, * and #"))
      .optional()
      .describe('On a call: the keys that the caller presses, such as "12#".'),
    interrupt: z
      .union([z.literal(true), z.strictObject({ after_ms: integer(0).describe("From the answer's first word.") })])
      .optional()
      .describe("On a call: this step cuts into the answer before it. Alone, it applies to the next step."),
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
