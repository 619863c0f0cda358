/**
 * Pairs as many of `wanted` as possible with an item that fits, using each item once (maximum bipartite matching).
 * Returns the index in `items` for each of `wanted`, or undefined for one that is left unpaired.
 */
export function pairUp<W, I>(wanted: W[], items: I[], fits: (want: W, item: I) => boolean): (number | undefined)[] {
  const candidates = wanted.map((want) => items.flatMap((item, index) => (fits(want, item) ? [index] : [])));
  const holders = new Map<number, number>();
  const paired: (number | undefined)[] = wanted.map(() => undefined);

  function assign(want: number, tried: Set<number>): boolean {
    for (const item of candidates[want] ?? []) {
      if (tried.has(item)) continue;
      tried.add(item);
      const holder = holders.get(item);
      if (holder !== undefined && !assign(holder, tried)) continue;
      holders.set(item, want);
      paired[want] = item;
      return true;
    }
    return false;
  }

  for (const want of wanted.keys()) assign(want, new Set());
  return paired;
}
