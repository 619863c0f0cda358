// Joins the pieces of a streamed message. It goes by their shape, so it keeps fields that only one provider knows.
import { isObject, type Json, type JsonObject, own } from "../../util/json.ts";

/** Fields that say what a piece is, and so come whole each time. */
const LABEL = /^(role|type|id|name|format|channel|status)$|_id$/;
/** Fields that hold words, in which the same piece may well come twice in a row. */
const WORDS = /(^content|text|reasoning(_content)?|thinking|summary|refusal|transcript)$/;

/** Adds a delta's fields to what has arrived of an object. Neither is changed. */
export function joinFields(before: JsonObject, delta: JsonObject): JsonObject {
  const fields = Object.entries(delta).map(([key, piece]) => [key, joinField(key, own(before, key) ?? null, piece)]);
  return { ...before, ...Object.fromEntries(fields) };
}

function joinField(key: string, before: Json, piece: Json): Json {
  if (piece === null) return before;
  if (typeof before === "string" && typeof piece === "string") {
    if (LABEL.test(key)) return piece || before;
    return piece === before && !WORDS.test(key) ? before : before + piece;
  }
  if (isObject(before) && isObject(piece)) return joinFields(before, piece);
  return Array.isArray(before) || Array.isArray(piece) ? joinLists(partsOf(before), partsOf(piece)) : piece;
}

/** One stream may send `content` now as a list of parts, and now as text. */
function partsOf(value: Json): Json[] {
  if (Array.isArray(value)) return value;
  if (!value) return [];
  return [typeof value === "string" ? { type: "text", text: value } : value];
}

function joinLists(before: Json[], pieces: Json[]): Json[] {
  const list = [...before];
  for (const piece of pieces) {
    const isNumbered = isObject(piece) && piece.index != null;
    const at = isNumbered
      ? list.findLastIndex((item) => isObject(item) && item.index === piece.index)
      : list.length - 1;
    const item = list[at];
    if (isObject(item) && isObject(piece) && continues(item, piece)) list[at] = joinFields(item, piece);
    else list.push(piece);
  }
  return list;
}

/**
 * Only an item with words comes in pieces, and its signature holds for the words as a whole. Anything else, such as an
 * encrypted block, is complete, and so is an item that the next one contradicts.
 */
function continues(item: JsonObject, piece: JsonObject): boolean {
  const contradicts = ([key, value]: [string, Json]) => {
    const known = own(item, key);
    return !WORDS.test(key) && typeof value === "string" && value !== "" && Boolean(known) && known !== value;
  };
  const hasWords = Object.keys(item).some((key) => WORDS.test(key));
  return hasWords && item.thought === piece.thought && !Object.entries(piece).some(contradicts);
}
