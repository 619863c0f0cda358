const MOST_REMEMBERED = 1000;

/** Remembers what a function gave for each text. Once it holds many, it forgets them all and starts again. */
export function memoize<T>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    if (known.has(text)) return known.get(text) as T;
    if (known.size >= MOST_REMEMBERED) known.clear();
    const value = compute(text);
    known.set(text, value);
    return value;
  };
}
