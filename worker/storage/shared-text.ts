import type { Database } from "./database.ts";
import { RepeatFinder, type Source } from "./repeats.ts";

/** A shorter text is not worth a row of its own. */
const SHARED_FROM = 4096;
/** The length of the sources that are kept in memory. It has room for a mock that fills a whole YAML file. */
const HELD_LENGTH = 3_000_000;
/** Begins a text that is stored in pieces. No JSON does. */
const IN_PIECES = "#";
/** The id of the source that follows a text's pieces in its own row. */
const OWN = "";

type Piece = [source: string, start: number, length: number];

const keyOf = (id: string) => `shared:${id}`;

/**
 * Stores documents so that what they have in common is stored once: a mock in every scenario, say, and its result in
 * every transcript. A long document becomes a list of pieces of sources. What no recent source has becomes a new one.
 * A source is never changed or removed, so this is not for a document that is often replaced, or that holds a secret.
 */
export class SharedText {
  readonly #db: Database;
  readonly #finder = new RepeatFinder();
  /** The one that was used last comes last. */
  readonly #held = new Map<string, Source>();
  #heldLength = 0;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Stores a JSON document, and returns the length of its whole text. */
  put(key: string, value: unknown): number {
    const text = JSON.stringify(value);
    this.#db.transaction(() => this.#db.putText(key, this.#shrink(text)));
    return text.length;
  }

  /** It also reads what `Database.put` stored, as earlier releases did. */
  get<T>(key: string): T | undefined {
    const stored = this.#db.getText(key);
    return stored === undefined ? undefined : JSON.parse(this.#expand(stored));
  }

  #shrink(text: string): string {
    if (text.length < SHARED_FROM) return text;
    for (const source of this.#held.values()) this.#finder.add(source);
    const repeats = this.#finder.find(text);
    for (const source of new Set(repeats.map(({ source }) => source))) {
      // The transaction that stored it may have been rolled back.
      if (!this.#db.has(keyOf(source.id))) this.#db.putText(keyOf(source.id), source.text);
      this.#hold(source);
    }
    const restLength = repeats.reduce((left, { length }) => left - length, text.length);
    // A random id cannot come to mean another text, whatever is rolled back.
    const id = restLength < SHARED_FROM ? OWN : crypto.randomUUID().replaceAll("-", "").slice(-15);
    const pieces: Piece[] = [];
    let [rest, position] = ["", 0];
    const keepUntil = (end: number) => {
      if (end > position) pieces.push([id, rest.length, end - position]);
      rest += text.slice(position, end);
    };
    for (const { at, source, start, length } of repeats) {
      keepUntil(at);
      pieces.push([source.id, start, length]);
      position = at + length;
    }
    keepUntil(text.length);
    if (id !== OWN) {
      this.#db.putText(keyOf(id), rest);
      this.#hold({ id, text: rest });
    }
    return `${IN_PIECES}${JSON.stringify(pieces)}\n${id === OWN ? rest : ""}`;
  }

  #expand(stored: string): string {
    if (!stored.startsWith(IN_PIECES)) return stored;
    const lineEnd = stored.indexOf("\n");
    const pieces: Piece[] = JSON.parse(stored.slice(IN_PIECES.length, lineEnd));
    const textOf = (id: string) => (id === OWN ? stored.slice(lineEnd + 1) : this.#load(id));
    return pieces.map(([id, start, length]) => textOf(id).slice(start, start + length)).join("");
  }

  #load(id: string): string {
    const source = this.#held.get(id) ?? { id, text: this.#db.getText(keyOf(id)) as string };
    this.#hold(source);
    return source.text;
  }

  /** Keeps a source in memory, and lets go of those that have gone unused for longest. */
  #hold(source: Source): void {
    if (!this.#held.delete(source.id)) this.#heldLength += source.text.length;
    this.#held.set(source.id, source);
    for (const old of this.#held.values()) {
      if (this.#heldLength <= HELD_LENGTH || old === source) return;
      this.#held.delete(old.id);
      this.#finder.remove(old);
      this.#heldLength -= old.text.length;
    }
  }
}
