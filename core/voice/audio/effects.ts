import type { Persona } from "../../types/persona.ts";
import { clipped, decodeMulaw, encodeMulaw, FULL_SCALE, SAMPLE_RATE } from "./mulaw.ts";

const MUMBLE_GAIN = 0.5;
const MUMBLE_CUTOFF_HZ = 1200;
/** The hiss's root mean square: some 15 dB under ordinary speech. */
const NOISE_LEVEL = 0.015;

/** What the caller's styles do to their voice. The length stays the same. */
export function withLineEffects(mulaw: Uint8Array, persona: Pick<Persona, "style">, random: () => number): Uint8Array {
  const styles = [persona.style].flat();
  const voice = styles.includes("mumbler") ? encodeMulaw(muffled(decodeMulaw(mulaw))) : mulaw;
  return styles.includes("noisy") ? encodeMulaw(withHiss(decodeMulaw(voice), random())) : voice;
}

function muffled(samples: Int16Array): Int16Array {
  const pull = 1 - Math.exp((-2 * Math.PI * MUMBLE_CUTOFF_HZ) / SAMPLE_RATE);
  let smoothed = 0;
  return samples.map((sample) => {
    smoothed += pull * (sample - smoothed);
    return clipped(smoothed * MUMBLE_GAIN);
  });
}

/** A run's seeded numbers cost a hash each, too much for every sample, so one of them starts a xorshift. */
function withHiss(samples: Int16Array, seed: number): Int16Array {
  const peak = NOISE_LEVEL * Math.sqrt(3) * FULL_SCALE;
  let state = (seed * 2 ** 32) | 1;
  return samples.map((sample) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return clipped(sample + (state / 2 ** 31) * peak);
  });
}
