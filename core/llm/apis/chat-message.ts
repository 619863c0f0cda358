// An answer's message in Chat Completions: which of it is speech, and what goes back in later requests.
import { asList, isObject, type Json, type JsonObject } from "../../util/json.ts";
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

/** Whether the provider gave up on a choice without saying so. A model that chooses to say nothing has a finish reason. */
export function isBlankChoice({ message, finish_reason }: JsonObject): boolean {
  const { content, refusal, tool_calls } = isObject(message) ? message : ({} as JsonObject);
  return !endingOf(finish_reason) && !speechIn(content) && !refusal && !isFilled(tool_calls);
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
