/**
 * Gives as many of `wanted` as possible an item of their own, moving earlier choices aside where that helps.
 * Returns the index in `items` for each of `wanted`, or undefined where none is left.
 */
export function pairUp<W, I>(wanted: W[], items: I[], fits: (want: W, item: I) => boolean): (number | undefined)[] {
  const choices = wanted.map((want) => items.flatMap((item, index) => (fits(want, item) ? [index] : [])));
  const holders = new Map<number, number>();
  const paired: (number | undefined)[] = wanted.map(() => undefined);

  function place(want: number, tried: Set<number>): boolean {
    for (const item of choices[want] ?? []) {
      if (tried.has(item)) continue;
      tried.add(item);
      const holder = holders.get(item);
      if (holder !== undefined && !place(holder, tried)) continue;
      holders.set(item, want);
      paired[want] = item;
      return true;
    }
    return false;
  }

  for (const want of wanted.keys()) place(want, new Set());
  return paired;
}
