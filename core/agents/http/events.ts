import { Fault } from "../../types/fault.ts";
import { isObject, type Json, tryParseJson } from "../../util/json.ts";
import type { SseEvent } from "../sse.ts";
import { type Piece, type ResponseMapping, selectorOf, valuesIn } from "./mapping.ts";

export const LOOKS_LIKE_JSON = /^\s*(\[\s*)?\{\s*"/;
const OF_A_STEP = /^(type|event|kind)$|tool|call/i;

export function pieceOf({ event = "message", data }: SseEvent, who: string): Piece {
  const parsed = tryParseJson(data);
  if (parsed === undefined && LOOKS_LIKE_JSON.test(data)) {
    const advice = "Check its log, and any proxy before its `url`.";
    throw new Fault("agent", `${who} sent an event that is not valid JSON. ${advice} It sent: ${data}`);
  }
  const saysError = isObject(parsed) && (parsed.type === "error" || parsed.event === "error");
  if (event === "error" || (saysError && event === "message")) throw errorFault({ data }, who);
  // In a stream of bare words, `12` and `[1]` are words too.
  const isData =
    isObject(parsed) || typeof parsed === "string" || (Array.isArray(parsed) && typeof parsed[0] !== "number");
  return isData ? { event, value: parsed, source: data } : { event, value: data };
}

export function isBare({ value, source }: Piece): boolean {
  return source === undefined && typeof value === "string" && value !== "" && tryParseJson(value) === undefined;
}

export function hasFields(value: Json): boolean {
  return [value].flat().some((item) => isObject(item) && Object.keys(item).length > 0);
}

/** A tool or a step may fail while the answer goes on, so an `error` counts only where nothing says whose it is. */
export function holdsError({ event, value }: Piece): boolean {
  return (
    event === "message" && isObject(value) && !!value.error && !Object.keys(value).some((key) => OF_A_STEP.test(key))
  );
}

export function errorFault({ data }: SseEvent, who: string): Fault {
  return new Fault("agent", `${who} reported an error in its stream. Look in its log. It sent: ${data}`);
}

export function marksEnd(done: NonNullable<ResponseMapping["done"]>, piece: Piece): boolean {
  if (typeof done === "string" && !done.startsWith("$")) return piece.event === done;
  const selector = selectorOf(done);
  return valuesIn(piece, selector).some((value) => selector.path === undefined || [value].flat().some(Boolean));
}
