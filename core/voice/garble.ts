import type { Persona, Style } from "../types/persona.ts";
import { asList } from "../util/json.ts";

/** For each style, the chance that a word is misheard and the chance that it is dropped. */
const ERROR_RATES: Partial<Record<Style, { misheard: number; dropped: number }>> = {
  mumbler: { misheard: 0.2, dropped: 0.05 },
  noisy: { misheard: 0.05, dropped: 0.2 },
};

/** Pairs of characters that sound alike on a telephone. Either one may be misheard as the other. */
const SIMILAR_SOUNDS = ["bp", "dt", "mn", "fs", "gk", "lr", "vw", "ae", "ou", "59", "23"];
const MISHEARD_AS = new Map(
  SIMILAR_SOUNDS.flatMap(([one = "", other = ""]) => [[one, other] as const, [other, one] as const]),
);

/**
 * Simulates speech recognition errors in the caller's text, for the `mumbler` and `noisy` styles. If there are several
 * words, at least one is dropped or changed. They are never all dropped.
 */
export function garble(text: string, persona: Persona, random: () => number): string {
  const rates = asList(persona.style).flatMap((style) => ERROR_RATES[style] ?? []);
  const words = text.split(/\s+/).filter(Boolean);
  if (rates.length === 0 || words.length === 0) return text;
  const misheard = Math.max(...rates.map((rate) => rate.misheard));
  const dropped = Math.max(...rates.map((rate) => rate.dropped));
  const alwaysGarbled = words.length > 1 ? Math.floor(random() * words.length) : -1;
  const heard = words.flatMap((word, index) => {
    const draw = random() * (index === alwaysGarbled ? misheard + dropped : 1);
    if (draw >= misheard + dropped) return word;
    return draw < dropped ? [] : (mishear(word, random) ?? []);
  });
  return heard.length > 0 ? heard.join(" ") : (words[0] ?? text);
}

function mishear(word: string, random: () => number): string | undefined {
  const letters = [...word.toLowerCase()];
  const places = letters.flatMap((letter, index) => (MISHEARD_AS.has(letter) ? index : []));
  const place = places[Math.floor(random() * places.length)];
  if (place === undefined) return undefined;
  return letters.map((letter, index) => (index === place ? MISHEARD_AS.get(letter) : letter)).join("");
}
