// Finds the stretches of a text that earlier texts hold too, as rsync does: the earlier ones are indexed in blocks, and a
// rolling hash looks for a block at every position of the new one.

/** A repeat of twice this length is always found. */
const BLOCK = 256;
const BASE = 16_777_619;
/** What the character that leaves a block has been multiplied by. */
const LEAVING = Array.from({ length: BLOCK }).reduce((power: number) => Math.imul(power, BASE), 1);

export interface Source {
  id: string;
  text: string;
}

/** The `length` characters at `at` in a text are those at `start` in the source. */
export interface Repeat {
  at: number;
  source: Source;
  start: number;
  length: number;
}

export class RepeatFinder {
  readonly #sources = new Set<Source>();
  readonly #blocks = new Map<number, { source: Source; start: number }>();

  /** Indexes a source, unless it is indexed already. */
  add(source: Source): void {
    if (this.#sources.has(source)) return;
    this.#sources.add(source);
    for (const [hash, start] of blocksOf(source.text))
      if (!this.#blocks.has(hash)) this.#blocks.set(hash, { source, start });
  }

  remove(source: Source): void {
    if (!this.#sources.delete(source)) return;
    for (const [hash] of blocksOf(source.text))
      if (this.#blocks.get(hash)?.source === source) this.#blocks.delete(hash);
  }

  /** In order and without overlap. None begins or ends between the halves of a surrogate pair. */
  find(text: string): Repeat[] {
    const repeats: Repeat[] = [];
    let [from, hash] = [0, 0];
    for (let end = 1; end <= text.length; end++) {
      hash = roll(hash, text.charCodeAt(end - 1), end - from > BLOCK ? text.charCodeAt(end - 1 - BLOCK) : 0);
      const block = end - from >= BLOCK && this.#blocks.get(keyOf(hash));
      const repeat = block && widest(text, { ...block, at: end - BLOCK }, from);
      if (!repeat) continue;
      repeats.push(repeat);
      from = end = repeat.at + repeat.length;
      hash = 0;
    }
    return repeats;
  }
}

function roll(hash: number, entering: number, leaving: number): number {
  return (Math.imul(hash, BASE) + entering - Math.imul(leaving, LEAVING)) | 0;
}

/** V8 looks up a number of 31 bits much faster than a longer one. */
const keyOf = (hash: number) => hash >> 1;

function* blocksOf(text: string): Generator<[key: number, start: number]> {
  for (let start = 0; start + BLOCK <= text.length; start += BLOCK) {
    let hash = 0;
    for (let at = start; at < start + BLOCK; at++) hash = roll(hash, text.charCodeAt(at), 0);
    yield [keyOf(hash), start];
  }
}

/** Extends a block's match both ways, but not to before `from`. Undefined if only their hashes are equal. */
function widest(text: string, { at, source, start }: Omit<Repeat, "length">, from: number): Repeat | undefined {
  const shift = start - at;
  const matches = (position: number, length: number) =>
    position + length <= text.length &&
    text.slice(position, position + length) === source.text.slice(position + shift, position + shift + length);
  let [first, end] = [at, at];
  while (matches(end, BLOCK)) end += BLOCK;
  if (end === at) return undefined;
  while (matches(end, 1)) end++;
  while (first > from && text[first - 1] === source.text[first - 1 + shift]) first--;
  if (splitsPair(text, first)) first++;
  if (splitsPair(text, end)) end--;
  return { at: first, source, start: first + shift, length: end - first };
}

/** Whether a cut at this position is between the halves of a surrogate pair, which would not survive as UTF-8. */
export function splitsPair(text: string, position: number): boolean {
  return (text.codePointAt(position - 1) ?? 0) > 0xffff;
}
