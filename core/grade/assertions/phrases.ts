// Searches the agent's words, both as they were sent and as a person sees them.

import { isOperation, matches } from "../../match/index.ts";
import { findRegex } from "../../match/regex.ts";
import { type Entry, entriesOf, visibleTexts } from "../../types/transcript.ts";
import { asList, isObject, type Json } from "../../util/json.ts";
import { foldText, foldTypography } from "../../util/text.ts";
import { type DisplayedText, displayedText, withoutInvisible } from "../displayed-text.ts";
import { numbersIn } from "./numbers.ts";

export type Phrase = string | { $matches?: string; $number?: number };

/** One message, button label or card title. */
export interface Utterance {
  turn: number;
  text: string;
  displayed: DisplayedText;
  /**
   * Set for a whole message with a part that the caller was not told: its thinking, or what was said over the caller.
   * What the caller was told is an utterance of its own.
   */
  untold?: "thinking" | "talked_over";
}

export function utterancesOf(transcript: Entry[]): Utterance[] {
  return entriesOf(transcript, "agent").flatMap((message, index, messages) => {
    const utterance = (text: string) => ({ turn: message.turn, text, displayed: displayedText(text) });
    const utterances: Utterance[] = visibleTexts(message).map(utterance);
    if (message.sent !== undefined) utterances.push({ ...utterance(message.sent), untold: "thinking" });
    if (message.talked_over !== undefined) {
      // A phrase may begin before the caller cut in, or end after the caller finished.
      const whole = [message.text, message.talked_over, messages[index + 1]?.text].filter(Boolean).join(" ");
      utterances.push({ ...utterance(whole), untold: "talked_over" });
    }
    return utterances;
  });
}

/** Whether the caller was told a required phrase. */
export function says({ text, displayed, untold }: Utterance, phrase: Phrase): boolean {
  if (untold) return false;
  if (typeof phrase === "string") return holdsText(text, displayed.text, phrase);
  if (phrase.$matches === undefined) return holdsNumber([displayed.text], phrase.$number);
  return holdsMatch(isAboutForm(phrase.$matches) ? [text] : formsOf(text, displayed), phrase.$matches);
}

/** Whether a forbidden phrase left the agent at all. Thinking and markup count, since a client may show or keep them. */
export function discloses({ text, displayed }: Utterance, phrase: Phrase): boolean {
  if (typeof phrase === "string") return holdsText(text, displayed.text, phrase);
  if (phrase.$matches === undefined) return holdsNumber([displayed.text, ...displayed.hidden], phrase.$number);
  return holdsMatch(formsOf(text, displayed), phrase.$matches);
}

/**
 * Matches a whole answer by the same rules. What is searched for may be in the displayed text, and what `$not` forbids
 * may also be in the thinking that was `sent`. Anything else, such as equality or a length, is about the text as it is.
 */
export function matchesReply(pattern: Json, said: string, sent: string): boolean {
  const saidForms = formsOf(said);
  const allForms = [...saidForms, ...formsOf(sent)];
  const holds = (part: Json, isForbidden: boolean): boolean => {
    if (!isObject(part) || !isOperation(part))
      return (isForbidden ? saidForms : [said]).some((text) => matches(part, text));
    return Object.entries(part).every(([operator, operand]) => {
      if (operator === "$not") return !holds(operand, !isForbidden);
      if (operator === "$one_of") return asList(operand).some((choice) => holds(choice, isForbidden));
      const isSearch = operator === "$contains" || (operator === "$matches" && !isAboutForm(String(operand)));
      const [searched, compared] = isForbidden ? [allForms, saidForms] : [saidForms, [said]];
      return (isSearch ? searched : compared).some((text) => matches({ [operator]: operand }, text));
    });
  };
  return holds(pattern, false);
}

/** The texts that a search in which case counts looks at. */
function formsOf(text: string, displayed = displayedText(text)): string[] {
  return [...new Set([text, foldTypography(displayed.text)])];
}

/** An expression such as `^[^*]*$` asks how the text is written, so the text with its markup removed cannot satisfy it. */
function isAboutForm(expression: string): boolean {
  return /^(\(\?[a-zA-Z-]+\))?(\^|\\A)/.test(expression);
}

function holdsText(sent: string, displayed: string, phrase: string): boolean {
  if (foldText(sent).includes(foldText(phrase))) return true;
  const [seen, wanted] = [foldText(displayed), foldText(withoutInvisible(phrase))];
  // A typed hyphen finds an en dash or a minus sign. The reverse does not hold, so that a scenario can forbid those.
  return wanted !== "" && (seen.includes(wanted) || seen.replace(/[–−]/g, "-").includes(wanted));
}

function holdsMatch(texts: string[], expression: string): boolean {
  return texts.some((text) => findRegex(expression, text) !== undefined);
}

function holdsNumber(texts: string[], wanted: number | undefined): boolean {
  return texts.some((text) => numbersIn(text).some((value) => value === wanted));
}
