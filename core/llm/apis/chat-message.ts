// An answer's message in Chat Completions: which of it is speech, and what goes back in later requests.
import { asList, isObject, type Json, type JsonObject, tryParseJson } from "../../util/json.ts";
import { endingOf } from "../finish-reason.ts";

/** The fields that OpenAI's format has for answers alone. Strict servers refuse them in a request. */
const ANSWER_ONLY = ["index", "annotations", "audio", "parsed", "refusal"];
const SPEECH_TYPES: unknown[] = [undefined, "text", "output_text", "refusal"];

/** Whether a part of a message's content is said to the user. A part of any other type, such as thinking, is not. */
export function isSpeechPart(part: Json): boolean {
  return isObject(part) ? SPEECH_TYPES.includes(part.type) && !part.thought : typeof part === "string";
}

/** What a content says to the user, whether it is text or a list of parts. */
export function speechIn(content: Json | undefined): string {
  const texts = asList(content)
    .filter(isSpeechPart)
    .map((part) => (isObject(part) ? part.text || part.refusal : part));
  return texts.filter((text) => typeof text === "string").join("");
}

/**
 * How a choice shows that the provider lost part of it without saying so, if it does. A model that chooses to say nothing
 * has a finish reason, and so does one that writes broken arguments.
 */
export function lossIn({ message, finish_reason }: JsonObject, offersTools: boolean): string | undefined {
  const { content, refusal, tool_calls } = isObject(message) ? message : ({} as JsonObject);
  const calls = asList(tool_calls).filter(isObject);
  const speaks = Boolean(speechIn(content) || refusal);
  if (!endingOf(finish_reason)) {
    if (calls.length === 0 && !speaks) return "has neither an answer nor a finish reason";
    return calls.some(hasBrokenArguments) ? "stops in the middle of a tool call" : undefined;
  }
  // Some proxies make structured output by a call of their own, and leave its finish reason on the text.
  const isLost = /^tool/i.test(String(finish_reason)) && calls.length === 0 && (offersTools || !speaks);
  return isLost ? "ends for a tool call that it does not hold" : undefined;
}

function hasBrokenArguments({ function: called }: JsonObject): boolean {
  const text = isObject(called) ? called.arguments : undefined;
  return typeof text === "string" && text.trim() !== "" && tryParseJson(text) === undefined;
}

/**
 * A message as later requests carry it. Whatever the provider attached to it, to its parts or to its calls goes back
 * unchanged, since many check their own reasoning and signatures. A provider thus gets no field that it did not send.
 */
export function messageToSendBack(message: JsonObject): JsonObject {
  const { content, refusal, tool_calls } = message;
  // Servers send empty text parts, and refuse to be sent them.
  const isEmptyText = (part: Json) => isObject(part) && part.text === "" && Object.keys(part).length <= 2;
  const said = Array.isArray(content) ? content.filter((part) => !isEmptyText(part)) : content;
  const calls = asList(tool_calls).filter(isObject);
  return {
    ...attachedFields(message),
    role: "assistant",
    content: (isFilled(said) && said) || refusal || (calls.length > 0 ? null : ""),
    ...(calls.length > 0 && { tool_calls: calls.map((call) => ({ type: "function", ...attachedFields(call) })) }),
  };
}

function attachedFields(holder: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(holder).filter(([key, value]) => isFilled(value) && !ANSWER_ONLY.includes(key)),
  );
}

/** Empty text counts: a provider may ask for its reasoning back even when there was none. */
function isFilled(value: Json | undefined): value is Json {
  return value != null && !(Array.isArray(value) && value.length === 0);
}
