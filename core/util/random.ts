import { digest } from "./digest.ts";

/** Numbers from 0 up to 1 that depend on `parts` alone, so that a seed replays a run's choices. */
export function seededRandom(...parts: (string | number)[]): () => number {
  const seed = JSON.stringify(parts);
  let drawn = 0;
  return () => Number.parseInt(digest(`${seed}${drawn++}`).slice(0, 12), 16) / 2 ** 48;
}
