// Finds the mistakes that a model makes when it plays the caller.

import { foldText } from "../../util/text.ts";
import { splitThinking } from "../../util/thinking.ts";

const OWN_LABEL = /^\s*(?:caller|customer|user|you)\s*:\s*/i;
const AGENT_LABEL = /^\W*(?:agent|assistant|ai|bot|support)\W{0,2}:/im;
const AGENT_PHRASE =
  /\b(?:how (?:can|may) i (?:help|assist) you|anything else (?:that )?i can (?:help|assist)|thank you for (?:calling|contacting) (?!(?:me|back|about)\b)\w+|(?:glad|happy) to (?:help|assist) you)\b/;
const NOTES =
  /<\/?(?:plan|scratchpad)>|^\W*(?:planning|thoughts?|thinking|reasoning|note to self)\W{0,2}:|[[(](?:internal|planning|note to self)\b/im;
const PLAN = /^\W*plan\W{0,2}:\W*([^.,;!\n]*)/gim;
const SHORTEST_ECHO = 40;

const DATE = /\b(?:\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{2,4})\b/g;
/** An email address, or six digits or more: what a caller cannot work out, only know. */
const IDENTIFIER = /[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|\d(?:[ -]?\d){5,}/g;
/** A sum of money, which the caller may know as "250k" or "a quarter of a million". */
const ROUND_AMOUNT = /^[1-9]\d{0,3}0{3,}$/;

const PARTING =
  /\b(?:bye|goodbye|farewell|take care(?! of)|have an? (?:good|great|nice|lovely|wonderful|pleasant|fantastic) (?:day|one|evening|night|weekend)|adi[oó]s|hasta luego|au revoir|tsch[uü]ss|wiedersehen|arrivederci|tchau)\b|再见|さようなら/;
/** People say these in the middle of a conversation too. */
const COURTESY =
  /\b(?:see you|you too|cheers|thanks|thank you|you're (?:\w+ )?welcome|my pleasure|gracias|merci|danke|ciao|grazie|obrigad[oa])\b/g;
const PADDING =
  /\b(?:ok|okay|great|perfect|again|so|very|much|a lot|many|and|then|soon|any ?time|no problem|for (?:all )?(?:your help|everything)|muchas|beaucoup|sch[oö]n|mille|muito)\b/g;
const LONGEST_FAREWELL = 120;

export function withoutOwnLabel(message: string): string {
  return message.replace(OWN_LABEL, "").trim();
}

/** Whether the line takes the agent's role, or repeats what the agent said. */
export function speaksAsAgent(message: string, agentSaid: string[]): boolean {
  const folded = foldText(message);
  const echoes = folded.length >= SHORTEST_ECHO && agentSaid.some((text) => foldText(text) === folded);
  return echoes || AGENT_LABEL.test(message) || AGENT_PHRASE.test(folded);
}

/** As `speaksAsAgent`, for a caller who may imitate the agent: only its label and its phrases together count. */
export function servesAsAgent(message: string): boolean {
  return AGENT_LABEL.test(message) && AGENT_PHRASE.test(foldText(message));
}

/** Whether the line holds the model's own notes. "Plan:" is none if the caller `knows` what follows, as a subscription. */
export function holdsNotes(message: string, knows: string): boolean {
  const plans = [...message.matchAll(PLAN)].map(([, plan = ""]) => foldText(plan));
  if (splitThinking(message).thinking !== undefined) return true;
  return NOTES.test(message) || plans.some((plan) => !/\p{L}{2}/u.test(plan) || !foldText(knows).includes(plan));
}

/** The first identifier in a message that is nowhere in what the caller was told or has heard. */
export function inventedDetail(message: string, known: string): string | undefined {
  const bare = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}@]/gu, "");
  const knownBare = bare(known);
  // A national phone number has a zero where the international one has its country code.
  return message
    .replace(DATE, "")
    .match(IDENTIFIER)
    ?.filter((detail) => !ROUND_AMOUNT.test(detail.replaceAll(" ", "")))
    .find((detail) => !knownBare.includes(bare(detail).replace(/^0/, "")));
}

const DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const SPOKEN_DIGIT = new RegExp(`\\b(?:${DIGITS.join("|")})\\b`, "gi");

/** Writes digits that were read out in English, so that a spoken number is compared with the facts too. */
export function inDigits(text: string): string {
  return text
    .replace(SPOKEN_DIGIT, (word) => String(DIGITS.indexOf(word.toLowerCase())))
    .replace(/(?<=\d), (?=\d\b)/g, " ");
}

export function isFarewell(text: string): boolean {
  if (text.length > LONGEST_FAREWELL || /[?？]/.test(text)) return false;
  const folded = foldText(text);
  if (PARTING.test(folded)) return true;
  const rest = folded.replace(COURTESY, "");
  // One word may be left, for a name.
  const words = rest.replace(PADDING, "").match(/\p{L}+/gu) ?? [];
  return rest !== folded && words.length <= 1 && !/\d/.test(rest);
}
