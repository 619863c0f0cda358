import * as z from "zod";
import { showValue } from "../../match/index.ts";
import { findRegex, regexFault } from "../../match/regex.ts";
import { type Entry, entriesOf, visibleTexts } from "../../types/transcript.ts";
import { anyText, oneOrMore, text, valueLike } from "../../util/field-schemas.ts";
import { foldText } from "../../util/text.ts";
import { numbersIn } from "./numbers.ts";

const regex = anyText.superRefine((source, context) => {
  const message = regexFault(source);
  if (message) context.addIssue({ code: "custom", message });
});

const search = z
  .strictObject({
    $matches: regex.optional().describe("An RE2 expression. It is case-sensitive unless it starts with `(?i)`."),
    $number: valueLike(z.number()).optional().describe("This number, however it is formatted."),
  })
  .refine((keys) => Object.keys(keys).length === 1, {
    error: "must hold either $matches or $number",
    when: ({ issues }) => issues.length === 0,
  });

const phrase = z.union([text, search]);
export type Phrase = z.infer<typeof phrase>;
export const phrases = oneOrMore(phrase);

export interface Said {
  turn: number;
  text: string;
}

export function saidByAgent(transcript: Entry[]): Said[] {
  return entriesOf(transcript, "agent").flatMap((message) =>
    visibleTexts(message).map((text) => ({ turn: message.turn, text })),
  );
}

export function holdsPhrase(said: Said, wanted: Phrase): boolean {
  if (typeof wanted === "string") return foldText(said.text).includes(foldText(wanted));
  if (wanted.$matches !== undefined) return findRegex(wanted.$matches, said.text) !== undefined;
  return numbersIn(said.text).some((value) => value === wanted.$number);
}

export function showPhrases(list: Phrase[], joint: "and" | "or"): string {
  return list.map(showPhrase).join(` ${joint} `);
}

function showPhrase(wanted: Phrase): string {
  if (typeof wanted === "string") return showValue(wanted);
  return wanted.$matches === undefined ? `the number ${wanted.$number}` : `text matching /${wanted.$matches}/`;
}
