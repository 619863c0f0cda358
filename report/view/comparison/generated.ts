// Tells real changes from the ids and times that are new in every conversation.
import { asText } from "../../../core/util/json.ts";
import type { Concerns } from "./concerns.ts";
import type { FieldChange } from "./fields.ts";
import type { Sides } from "./words.ts";

const SHORTEST_ID = 6;
/** Two random words differ in at least this many places. Two models of one product differ in fewer. */
const FEWEST_RANDOM_CHANGES = 5;
const MAX_GENERATED_IDS = 2000;
const TOKEN = /[\w-]{8,}/g;
const ID_KEY = /(^|[_-])(id|uuid|token|nonce|etag|cursor)$|[a-z](Id|ID|Token)$/;
const REQUEST_KEY = /^(idempotency|request|trace|correlation|nonce|session|conversation)/i;
/** When a record was made or how long a request took, unlike the time of a booking. */
const CLOCK_KEY =
  /^(timestamp|ts|now|took|elapsed|latency|(creat|updat|generat|fetch|retriev|request)ed_?(at|on)?)(_?ms)?$/i;

/** Whether a word is long, and changes between letters and digits as often as a UUID or a hash does. */
function looksRandom(word: string): boolean {
  const switches = word.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0;
  const isDateAndTime = /^\d{4}-?\d\d-?\d\dT/.test(word);
  const hasHex = switches > 0 && /(^|[_-])[\da-f]{8,}($|[_-])/.test(word);
  return !isDateAndTime && (switches >= 3 || hasHex);
}

/** A text with a placeholder for each word that looks random, other than those to keep. */
export function withoutRandom(text: string, keeps = (_word: string) => false): string {
  return text.replace(TOKEN, (word) => (looksRandom(word) && !keeps(word) ? "\0" : word));
}

/** Two texts without the words that look random, unless a word is nearly the one that stands in its place. */
export function withoutGenerated([before, after]: Sides<string>, keeps = (_word: string) => false): Sides<string> {
  const randomIn = (text: string) => (text.match(TOKEN) ?? []).filter(looksRandom);
  const others = randomIn(after);
  const alike = new Set(
    randomIn(before).flatMap((word, index) => {
      const other = others[index] ?? "";
      const changes = [...word].filter((character, at) => character !== other[at]).length;
      return changes < FEWEST_RANDOM_CHANGES ? [word, other] : [];
    }),
  );
  const without = (text: string) => withoutRandom(text, (word) => alike.has(word) || keeps(word));
  return [without(before), without(after)];
}

/** Whether a change looks like a generated id or a clock's reading on both sides. */
function looksGenerated({ path, before, after }: FieldChange): boolean {
  if (typeof before !== typeof after || (typeof before !== "string" && typeof before !== "number")) return false;
  const key = String(path.findLast((step) => typeof step === "string"));
  const texts: Sides<string> = [String(before), String(after)];
  // Any other argument is the agent's own choice, however random it looks.
  if (path[0] === "arguments" && !REQUEST_KEY.test(key)) return false;
  if (CLOCK_KEY.test(key)) return texts.every((text) => /\d/.test(text));
  if (ID_KEY.test(key) && texts.every((text) => text.length >= SHORTEST_ID && /^\S*$/.test(text) && /\d/.test(text)))
    return true;
  return new Set(withoutGenerated(texts)).size === 1;
}

/** Follows generated ids through two conversations, so that passing one on is no difference, and passing on another is. */
export class GeneratedIds {
  readonly #concerns: Concerns;
  /** Each id of the earlier conversation, with what stands in its place in the later one. */
  readonly #counterparts = new Map<string, string>();

  constructor(concerns: Concerns) {
    this.#concerns = concerns;
  }

  /** Whether a change is only that of an id or a time, which no failed check is about. It remembers the ids. */
  explains(change: FieldChange, isChecked: boolean): boolean {
    if (change.before === undefined || change.after === undefined) return false;
    if (this.#concerns.valuesNamed(change) > 0 || (isChecked && this.#concerns.namesKey(change))) return false;
    const [before, after] = [asText(change.before), asText(change.after)];
    if (this.#counterparts.get(before) === after) return true;
    if (!looksGenerated(change)) return false;
    if (before.length >= SHORTEST_ID && this.#counterparts.size < MAX_GENERATED_IDS)
      this.#counterparts.set(before, after);
    return true;
  }

  /** Two texts without the ids that stand for each other, and without any word that looks random. */
  without([before, after]: Sides<string>): Sides<string> {
    let [old, now] = [before, after];
    for (const [id, counterpart] of this.#counterparts)
      if (old.includes(id)) [old, now] = [old.replaceAll(id, ""), now.replaceAll(counterpart, "")];
    return withoutGenerated([old, now], (word) => this.#concerns.names(word));
  }
}
