// Keeps one history in a cache whose entries cannot be changed or listed, and whose failures look like misses.
//
// Each branch has a chain of numbered entries, and each entry is a whole history.
// 1. Only one job can reserve a number. A job that finds its number taken merges that entry, and tries the next.
// 2. An entry lists the recent entries that it holds. A reader merges any other: one that was still being uploaded when
//    this one was saved, or that its job could not download.
// 3. A lookup that finds nothing may have failed, so it never allows a job to start a chain. The job saves a spare
//    entry and looks again, with spares as the last choice. Finding the spare proves that there is nothing better.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";

/** How far back along the chain a reader looks for entries that it does not hold. */
const RECENT_ENTRIES = 32;
/** After this many numbers that could be neither saved nor read, a job checks that it can save at all. */
const REFUSALS_BEFORE_CHECK = 3;
/** A new entry may take a moment to be found. */
const PAUSES_MS = [0, 1000, 3000];
/** Workflows that have cache steps of their own begin their keys with this. */
const ANY_HISTORY = "tableread-";

export const manifest = z.object({
  /** The keys of the entries that have been merged. */
  held: z.array(z.string()),
  /** The entry from outside the chain that the chain began with. */
  origin: z.string().optional(),
});
export type Manifest = z.infer<typeof manifest>;

/** The cache, and the job's folder. No method throws. */
export interface HistoryCache {
  /** The key of the newest entry that begins with the first of the prefixes that has any. */
  find(prefixes: string[]): Promise<string | undefined>;
  /** Merges an entry into the folder, and returns its manifest. Undefined if it is missing or cannot be read. */
  merge(key: string): Promise<Manifest | undefined>;
  /** Saves the folder, and returns whether that worked. */
  save(key: string, manifest: Manifest): Promise<boolean>;
}

export class Chain {
  readonly #cache: HistoryCache;
  readonly #prefix: string;
  readonly #sparePrefix: string;
  readonly #held: Set<string>;
  #origin: string | undefined;
  #spare: string | undefined;
  /** The highest number that is known to be taken. Undefined until a lookup has answered. */
  #last: number | undefined;

  /** `name` begins the keys, and `known` says what the folder already holds. */
  constructor(cache: HistoryCache, name: string, known: Manifest = { held: [] }) {
    this.#cache = cache;
    this.#prefix = `${name}-`;
    this.#sparePrefix = `spare-${name}-`;
    this.#held = new Set(known.held);
    this.#origin = known.origin;
  }

  get manifest(): Manifest {
    const held = [this.#origin, this.#spare, ...this.#recentKeys()].flatMap((key) =>
      key && this.#held.has(key) ? key : [],
    );
    return { held, origin: this.#origin };
  }

  /** Merges into the folder all that the cache has, and the folder lacks. */
  async restore(): Promise<void> {
    // The cache prefers any match of the job's own ref, so a pull request's stray entry could hide the chain.
    const found =
      (await this.#cache.find([this.#prefix])) ??
      (await this.#cache.find([this.#prefix, ANY_HISTORY, this.#sparePrefix]));
    if (found === undefined) return;
    const number = found.startsWith(this.#prefix) ? Number(found.slice(this.#prefix.length)) : 0;
    this.#last = Math.max(this.#last ?? 0, number);
    if (number === 0) this.#origin = found;

    for (const key of this.#recentKeys()) await this.#merge(key);
    // A slow upload makes an entry with a lower number the newest.
    while (await this.#merge(this.#key(this.#last + 1))) this.#last++;
    if (this.#last > RECENT_ENTRIES) this.#origin = undefined;
    this.#spare = await this.#cache.find([this.#sparePrefix]);
    for (const key of [this.#origin, this.#spare]) if (key) await this.#merge(key);
  }

  /** Saves the folder, merged with whatever other jobs have saved meanwhile. Returns whether that worked. */
  async save(): Promise<boolean> {
    await this.restore();
    let hasSpare = false;
    if (this.#last === undefined) {
      hasSpare = await this.#saveSpare();
      for (const pause of hasSpare ? PAUSES_MS : [])
        if (this.#last === undefined) await sleep(pause).then(() => this.restore());
    }
    for (let refusals = 0; this.#last !== undefined; ) {
      const key = this.#key(++this.#last);
      if (await this.#cache.save(key, this.manifest)) {
        this.#held.add(key);
        return true;
      }
      // Another job may still be uploading it, or may have died doing so. Or else the cache takes no entry at all.
      if (!(await this.#merge(key)) && ++refusals % REFUSALS_BEFORE_CHECK === 0) {
        if (!(await this.#saveSpare())) break;
        hasSpare = true;
      }
    }
    return hasSpare;
  }

  async #saveSpare(): Promise<boolean> {
    const key = this.#sparePrefix + randomUUID();
    if (!(await this.#cache.save(key, this.manifest))) return false;
    this.#spare = key;
    this.#held.add(key);
    return true;
  }

  async #merge(key: string): Promise<boolean> {
    if (this.#held.has(key)) return true;
    const theirs = await this.#cache.merge(key);
    if (!theirs) return false;
    this.#held.add(key);
    if (key.startsWith(this.#prefix) || key.startsWith(this.#sparePrefix)) {
      for (const held of theirs.held) this.#held.add(held);
      this.#origin ??= theirs.origin;
    }
    return true;
  }

  /** Newest first, since that one usually holds the others. */
  #recentKeys(): string[] {
    const last = this.#last ?? 0;
    return Array.from({ length: Math.min(last, RECENT_ENTRIES) }, (_, back) => this.#key(last - back));
  }

  /** The cache matches any key as a prefix, so the numbers have one length. */
  #key(number: number): string {
    return this.#prefix + String(number).padStart(8, "0");
  }
}
