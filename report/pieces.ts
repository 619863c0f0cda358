/** A text, whole or in pieces. */
export type Text = string | Iterable<string>;

const WRITE_LENGTH = 50_000;

/** A text in pieces of a good size for writing. Each write is a trip to another thread, however short it is. */
export function* inWrites(text: Text): Generator<string> {
  let waiting = "";
  for (const piece of typeof text === "string" ? [text] : text) {
    waiting += piece;
    if (waiting.length < WRITE_LENGTH) continue;
    yield waiting;
    waiting = "";
  }
  yield waiting;
}
