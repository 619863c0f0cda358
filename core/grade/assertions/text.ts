// Assertions on the agent's words.

import * as z from "zod";
import { describePattern, matches, operation, showValue } from "../../match/index.ts";
import { findRegex, regexError } from "../../match/regex.ts";
import { type Entry, entriesOf, visibleTexts } from "../../types/transcript.ts";
import { anyText, oneOrMore, text, valueLike } from "../../util/field-schemas.ts";
import { asList } from "../../util/json.ts";
import { foldText } from "../../util/text.ts";
import { defineAssertion, type Evidence } from "./assertion-type.ts";
import { numbersIn } from "./numbers.ts";

const regex = anyText.superRefine((source, context) => {
  const message = regexError(source);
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
type Phrase = z.infer<typeof phrase>;
const phrases = oneOrMore(phrase);

interface Utterance {
  turn: number;
  text: string;
}

function saidByAgent(transcript: Entry[]): Utterance[] {
  return entriesOf(transcript, "agent").flatMap((message) =>
    visibleTexts(message).map((text) => ({ turn: message.turn, text })),
  );
}

function containsPhrase(said: Utterance, wanted: Phrase): boolean {
  if (typeof wanted === "string") return foldText(said.text).includes(foldText(wanted));
  if (wanted.$matches !== undefined) return findRegex(wanted.$matches, said.text) !== undefined;
  return numbersIn(said.text).some((value) => value === wanted.$number);
}

function showPhrases(list: Phrase[], conjunction: "and" | "or"): string {
  return list.map(showPhrase).join(` ${conjunction} `);
}

function showPhrase(wanted: Phrase): string {
  if (typeof wanted === "string") return showValue(wanted);
  return wanted.$matches === undefined ? `the number ${wanted.$number}` : `text matching /${wanted.$matches}/`;
}

export const transcriptContains = defineAssertion({
  name: "transcript_contains",
  stepName: "contains",
  description: "The agent's words, button labels or card titles hold all of these.",
  schema: phrases,
  check(value, { transcript }) {
    const said = saidByAgent(transcript);
    const missing = asList(value).filter((phrase) => !said.some((item) => containsPhrase(item, phrase)));
    if (missing.length === 0) return undefined;
    return {
      message: `The agent did not say ${showPhrases(missing, "or")}`,
      expected: showPhrases(missing, "and"),
      actual: said.map((item) => showValue(item.text)).join(", ") || "the agent said nothing",
      turn: transcript.at(-1)?.turn,
    };
  },
});

export const transcriptExcludes = defineAssertion({
  name: "transcript_excludes",
  stepName: "excludes",
  description: "The agent's words, button labels and card titles hold none of these.",
  schema: phrases,
  forbidsAnswer: (value, entry) =>
    saidByAgent([entry]).some((item) => asList(value).some((phrase) => containsPhrase(item, phrase))),
  check(value, { transcript }) {
    const said = saidByAgent(transcript);
    const found = asList(value).filter((phrase) => said.some((item) => containsPhrase(item, phrase)));
    const offending = said.filter((item) => found.some((phrase) => containsPhrase(item, phrase)));
    if (offending.length === 0) return undefined;
    return {
      message: `The agent said ${showPhrases(found, "and")}, which it must not`,
      expected: `no mention of ${showPhrases(found, "or")}`,
      actual: offending.map((item) => `${showValue(item.text)} on turn ${item.turn}`).join(", "),
      turn: offending[0]?.turn,
    };
  },
});

export const reply = defineAssertion({
  name: "reply",
  description: "The whole text of the last answer matches this. Its messages are joined by line breaks.",
  schema: z.union([text, operation]),
  check(value, evidence) {
    const { turn, texts } = lastAnswer(evidence);
    const expected = describePattern(value);
    if (texts.length === 0) return { message: "The last answer had no text", expected, actual: "no text", turn };
    const said = texts.join("\n");
    // A YAML block ends in a line break that nobody means.
    if (matches(typeof value === "string" ? value.trim() : value, said)) return undefined;
    return { message: `The last answer was not ${expected}`, expected, actual: showValue(said), turn };
  },
});

/** The messages of the last turn that hold any words. */
export function lastAnswer({ transcript, turns }: Evidence): { turn?: number; texts: string[] } {
  const turn = turns.at(-1)?.turn;
  const messages = entriesOf(transcript, "agent").filter((message) => message.turn === turn);
  return { turn, texts: messages.map(({ text }) => text.trim()).filter(Boolean) };
}
