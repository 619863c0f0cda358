import { digest } from "./digest.ts";

/** Returns a generator of numbers in [0, 1) that depend only on `parts`, so that a seed reproduces a run's choices. */
export function seededRandom(...parts: (string | number)[]): () => number {
  const seed = JSON.stringify(parts);
  let drawn = 0;
  return () => Number.parseInt(digest(`${seed}${drawn++}`).slice(0, 12), 16) / 2 ** 48;
}
