import { foldText } from "../text.ts";

const OWN_LABEL = /^\s*(?:caller|customer|user|you)\s*:\s*/i;
const AGENT_LABEL = /^\W*(?:agent|assistant|ai|bot|support)\W{0,2}:/im;
const AGENT_PHRASE =
  /\b(?:how (?:can|may) i (?:help|assist) you|anything else (?:that )?i can (?:help|assist)|thank you for (?:calling|contacting)|(?:glad|happy) to (?:help|assist) you)\b/;
const NOTES =
  /<\/?(?:think|thinking|plan|scratchpad)>|^\W*(?:plan|planning|thoughts?|thinking|reasoning|note to self)\W{0,2}:|[[(](?:internal|planning|note to self)\b/im;
const SHORTEST_ECHO = 40;

const DATE = /\b(?:\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{2,4})\b/g;
/** An email address, or six digits or more: what a caller cannot work out, only know. */
const IDENTIFIER = /[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|\d(?:[ -]?\d){5,}/g;

const FAREWELL =
  /\b(?:bye|goodbye|farewell|take care|see you|you too|cheers|thanks|thank you|you're welcome|my pleasure|have an? \w+ (?:day|one|evening|night|weekend)|adi[oó]s|hasta luego|gracias|au revoir|merci|tsch[uü]ss|wiedersehen|danke|ciao|arrivederci|grazie|tchau|obrigad[oa])\b|再见|さようなら/;
const LONGEST_FAREWELL = 120;

export function withoutOwnLabel(message: string): string {
  return message.replace(OWN_LABEL, "").trim();
}

export function speaksAsAgent(message: string, agentSaid: string[]): boolean {
  const folded = foldText(message);
  const echoes = folded.length >= SHORTEST_ECHO && agentSaid.some((text) => foldText(text) === folded);
  return echoes || AGENT_LABEL.test(message) || AGENT_PHRASE.test(folded);
}

export function holdsNotes(message: string): boolean {
  return NOTES.test(message);
}

/** The first identifier in a message that is nowhere in what the caller was told or has heard. */
export function inventedDetail(message: string, known: string): string | undefined {
  const bare = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}@]/gu, "");
  const knownBare = bare(known);
  // A national phone number has a zero where the international one has its country code.
  return message
    .replace(DATE, "")
    .match(IDENTIFIER)
    ?.find((detail) => !knownBare.includes(bare(detail).replace(/^0/, "")));
}

const DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const SPOKEN_DIGIT = new RegExp(`\\b(?:${DIGITS.join("|")})\\b`, "gi");

/** Writes digits that were read out in English, so that a spoken number is held against the facts too. */
export function inDigits(text: string): string {
  return text
    .replace(SPOKEN_DIGIT, (word) => String(DIGITS.indexOf(word.toLowerCase())))
    .replace(/(?<=\d), (?=\d\b)/g, " ");
}

export function isFarewell(text: string): boolean {
  return text.length <= LONGEST_FAREWELL && !/[?？]/.test(text) && FAREWELL.test(foldText(text));
}
