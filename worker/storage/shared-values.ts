import { joinLongValues, splitLongValues } from "../../core/util/long-values.ts";
import type { Database } from "./database.ts";

const keyOf = (reference: string) => `shared:${reference}`;

/**
 * Stores documents so that a long value is stored once: a mock in every scenario, say, and its result in every
 * transcript. Such a value is never removed, so this is not for a document that is often replaced, or that holds a secret.
 */
export class SharedValues {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Stores a JSON document, and returns the length of its whole text. */
  put(key: string, value: unknown): number {
    const json = JSON.stringify(value);
    const { rest, values } = splitLongValues(json);
    this.#db.transaction(() => {
      for (const [reference, text] of values)
        if (!this.#db.has(keyOf(reference))) this.#db.putText(keyOf(reference), text);
      this.#db.putText(key, rest);
    });
    return json.length;
  }

  /** It also reads what `Database.put` stored, as earlier releases did. */
  get<T>(key: string): T | undefined {
    const rest = this.#db.getText(key);
    if (rest === undefined) return undefined;
    return JSON.parse(joinLongValues(rest, (reference) => this.#db.getText(keyOf(reference))));
  }
}
