// Takes the long strings, lists and objects out of a JSON text, so that each can be stored once under its digest.
import { shortDigest } from "./digest.ts";

/** A shorter value is not worth a row of its own. */
const LONG = 4096;
/** Stands on both sides of a reference. `JSON.stringify` escapes every line break, so no data can look like one. */
const MARK = "\n";
/** An escape, or what may begin or end a string, a list or an object. */
const TOKEN = /\\.|["[\]{}]/g;

/**
 * Replaces each long value within a text from `JSON.stringify` by a reference. Inner values go first, so a list or an
 * object that is long only by what it holds stays in place. The texts in `values` may have references too.
 */
export function splitLongValues(json: string): { rest: string; values: Map<string, string> } {
  const values = new Map<string, string>();
  if (json.length < LONG) return { rest: json, values };
  /** For each value that is open, the text that comes before it in the value around it. */
  const outer: string[] = [];
  let [text, position, isInString] = ["", 0, false];
  for (const { 0: token, index } of json.matchAll(TOKEN)) {
    if (token === '"') isInString = !isInString;
    else if (isInString) continue;
    const opens = isInString || token === "[" || token === "{";
    const end = opens ? index : index + 1;
    text += json.slice(position, end);
    position = end;
    if (opens) {
      outer.push(text);
      text = "";
      continue;
    }
    if (text.length >= LONG && outer.length > 1) {
      const reference = shortDigest(text);
      values.set(reference, text);
      text = MARK + reference + MARK;
    }
    text = outer.pop() + text;
  }
  return { rest: text + json.slice(position), values };
}

/** The text that was split. */
export function joinLongValues(rest: string, textOf: (reference: string) => string | undefined): string {
  const pieces = rest.split(MARK).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const text = textOf(piece);
    if (text === undefined) throw new Error(`The stored value ${piece} is missing.`);
    return joinLongValues(text, textOf);
  });
  return pieces.join("");
}
