import { clipped, SAMPLE_RATE } from "./mulaw.ts";

/** The filter's reach on each side, in samples of the lower rate. With the cutoff, it passes a line's 3.4 kHz whole. */
const REACH = 32;
const CUTOFF = 0.93;

/** To 8 kHz, through a low-pass filter: without one, a hiss above 4 kHz would fold back into the speech. */
export function toLineRate(samples: Float32Array, rate: number): Int16Array {
  if (rate === SAMPLE_RATE) return new Int16Array(samples.map(clipped));
  const stretch = Math.max(1, rate / SAMPLE_RATE);
  const reach = Math.ceil(REACH * stretch);
  const padded = new Float32Array(samples.length + 2 * reach + 1);
  padded.set(samples, reach);
  const kernels = new Map<number, Float32Array>();

  return new Int16Array(Math.round((samples.length * SAMPLE_RATE) / rate)).map((_, index) => {
    const phase = (index * rate) % SAMPLE_RATE;
    const first = (index * rate - phase) / SAMPLE_RATE;
    const kernel = kernels.get(phase) ?? windowedSinc(reach, phase / SAMPLE_RATE, CUTOFF / stretch);
    kernels.set(phase, kernel);
    let sum = 0;
    for (let tap = 0; tap < kernel.length; tap++) sum += (kernel[tap] ?? 0) * (padded[first + tap] ?? 0);
    return clipped(sum);
  });
}

/** The weights of the input samples around an output that lies `offset` of a sample past the middle one. */
function windowedSinc(reach: number, offset: number, band: number): Float32Array {
  return new Float32Array(2 * reach + 1).map((_, tap) => {
    const angle = Math.PI * (tap - reach - offset);
    const blackman = 0.42 + 0.5 * Math.cos(angle / reach) + 0.08 * Math.cos((2 * angle) / reach);
    return blackman * (angle === 0 ? band : Math.sin(band * angle) / angle);
  });
}
