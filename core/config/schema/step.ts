import * as z from "zod";
import { expectEntry } from "../../grade/assertions/index.ts";
import { anyText, integer, json, oneOrMore, positive, text, textLike } from "../../util/field-schemas.ts";
import { LIMITS } from "../../util/limits.ts";

const WAYS_TO_SPEAK = ["caller", "intent", "improvise", "silence", "dtmf"] as const;
const LONGEST_SILENCE_SECONDS = 120;

const stepObject = z
  .strictObject({
    caller: anyText.optional().describe("The caller's message, which is sent word for word."),
    intent: text
      .optional()
      .describe("What the caller wants to say. The simulated caller puts it in its own words, as one turn."),
    improvise: integer(1, LIMITS.turns)
      .optional()
      .describe("Lets the simulated caller play up to this many turns, following its persona."),
    silence: positive
      .refine((seconds) => seconds <= LONGEST_SILENCE_SECONDS, `must be at most ${LONGEST_SILENCE_SECONDS} seconds`)
      .optional()
      .describe("The caller says nothing for this many seconds. It needs `channel: voice`."),
    dtmf: textLike(z.string().regex(/^[\d*#]{1,64}$/, "must be up to 64 of the keys 0 to 9, * and #"))
      .optional()
      .describe('The caller presses these keypad keys, such as `"12#"`. It needs `channel: voice`.'),
    interrupt: z
      .union([
        z.literal(true),
        z.strictObject({
          after_ms: integer(0).describe("How many milliseconds after the answer's first word the caller interrupts."),
        }),
      ])
      .optional()
      .describe(
        "This step interrupts the agent's previous answer, after one second if it is `true`. In a step by itself, it applies to the next step. It needs `channel: voice`.",
      ),
    input: json
      .optional()
      .describe("Structured data that is sent to the agent, with this step's message or by itself."),
    attach: oneOrMore(text)
      .optional()
      .describe("One or more PDF, image or text files to send. Paths are relative to the scenario file's folder."),
    reference: text
      .optional()
      .describe("An example of a good reply. The judge checks that the agent does the same thing, in any words."),
    expect: oneOrMore(expectEntry)
      .optional()
      .describe(
        "Assertions on the agent's answer to this step alone. A first step that holds only `expect` checks the agent's greeting.",
      ),
  })
  .refine((step) => Object.keys(step).length > 0, { error: "is empty", when: ({ issues }) => issues.length === 0 })
  .refine((step) => WAYS_TO_SPEAK.filter((key) => step[key] !== undefined).length <= 1, {
    error: `takes only one of ${WAYS_TO_SPEAK.join(", ")}: start each step with "- "`,
  });
export type StepKeys = z.infer<typeof stepObject>;

export const stepSchema = z.union([stepObject, anyText]);
