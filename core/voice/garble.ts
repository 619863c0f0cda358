import type { Persona, Style } from "../types/persona.ts";
import { asList } from "../util/json.ts";

/** The chance that a word is misheard, and that it is lost. */
const EFFECTS: Partial<Record<Style, { misheard: number; dropped: number }>> = {
  mumbler: { misheard: 0.2, dropped: 0.05 },
  noisy: { misheard: 0.05, dropped: 0.2 },
};

/** Sounds that a telephone line confuses. Each is heard as the other. */
const ALIKE = ["bp", "dt", "mn", "fs", "gk", "lr", "vw", "ae", "ou", "59", "23"];
const HEARD_AS = new Map(ALIKE.flatMap(([one = "", other = ""]) => [[one, other] as const, [other, one] as const]));

/** What a recogniser makes of the caller's words. It loses or changes at least one of several, and never loses all. */
export function garble(text: string, persona: Persona, random: () => number): string {
  const effects = asList(persona.style).flatMap((style) => EFFECTS[style] ?? []);
  const words = text.split(/\s+/).filter(Boolean);
  if (effects.length === 0 || words.length === 0) return text;
  const misheard = Math.max(...effects.map((effect) => effect.misheard));
  const dropped = Math.max(...effects.map((effect) => effect.dropped));
  const certain = words.length > 1 ? Math.floor(random() * words.length) : -1;
  const heard = words.flatMap((word, index) => {
    const draw = random() * (index === certain ? misheard + dropped : 1);
    if (draw >= misheard + dropped) return word;
    return draw < dropped ? [] : (mishear(word, random) ?? []);
  });
  return heard.length > 0 ? heard.join(" ") : (words[0] ?? text);
}

function mishear(word: string, random: () => number): string | undefined {
  const letters = [...word.toLowerCase()];
  const places = letters.flatMap((letter, index) => (HEARD_AS.has(letter) ? index : []));
  const place = places[Math.floor(random() * places.length)];
  if (place === undefined) return undefined;
  return letters.map((letter, index) => (index === place ? HEARD_AS.get(letter) : letter)).join("");
}
