import { decodeMulaw, encodeMulaw, SAMPLE_RATE } from "../../core/voice/audio/mulaw.ts";
import { writeWav } from "../../core/voice/audio/wav.ts";
import { type AudioOptions, startAudioEndpoints } from "./audio-endpoints.ts";

// Each byte of the text is two tones: one of 16 low ones for its first half, then one of 16 high ones. Since they
// alternate, a listener needs no clock and may start anywhere.
const PITCHES = Array.from({ length: 32 }, (_, tone) => (tone < 16 ? 400 : 600) + tone * 50);
const TONES_A_SECOND = 40;
const AMPLITUDE = 12_000;
const WINDOW = 160;
const HOP = 20;
const SPEECH_RATE = 24_000;

function tones(text: string, rate: number, speed: number): Int16Array {
  const pitches = [...Buffer.from(text)].flatMap((byte) => [PITCHES[byte >> 4], PITCHES[16 + (byte & 15)]]);
  const length = Math.round(rate / TONES_A_SECOND / speed);
  let phase = 0;
  return new Int16Array(pitches.length * length).map((_, index) => {
    phase += (2 * Math.PI * pitches[Math.floor(index / length)]) / rate;
    return AMPLITUDE * Math.sin(phase);
  });
}

/** 8 kHz μ-law, 50 ms for each ASCII character. */
export function textToTones(text: string): Uint8Array {
  return encodeMulaw(tones(text, SAMPLE_RATE, 1));
}

export function tonesToText(mulaw: Uint8Array): string {
  const samples = decodeMulaw(mulaw);
  const bytes: number[] = [];
  let firstHalf: number | undefined;
  for (let at = 0; at + WINDOW <= samples.length; at += HOP) {
    const tone = toneIn(samples.subarray(at, at + WINDOW));
    if (tone < 0) continue;
    if (tone >= 16 && firstHalf !== undefined) bytes.push(firstHalf * 16 + tone - 16);
    firstHalf = tone < 16 ? tone : undefined;
  }
  // As a stream, so that half a character at the end is left out.
  return new TextDecoder().decode(Uint8Array.from(bytes), { stream: true });
}

const GOERTZEL = PITCHES.map((pitch) => 2 * Math.cos((2 * Math.PI * pitch) / SAMPLE_RATE));

/** The tone that holds most of the window's energy, or -1. */
function toneIn(window: Int16Array): number {
  let energy = 0;
  for (let index = 0; index < WINDOW; index++) energy += window[index] ** 2;
  if (energy < WINDOW * 100 ** 2) return -1;
  return GOERTZEL.findIndex((factor) => {
    let last = 0;
    let before = 0;
    for (let index = 0; index < WINDOW; index++) {
      const next = window[index] + factor * last - before;
      before = last;
      last = next;
    }
    return (2 * (last ** 2 + before ** 2 - factor * last * before)) / WINDOW > 0.65 * energy;
  });
}

/** As OpenAI sends it: at 24 kHz, with sizes that were unknown when the header was written. */
function streamedWav(samples: Int16Array): Uint8Array {
  const file = Buffer.from(writeWav(samples).buffer);
  file.writeUInt32LE(SPEECH_RATE, 24);
  file.writeUInt32LE(SPEECH_RATE * 2, 28);
  for (const at of [4, 40]) file.writeUInt32LE(0xffffffff, at);
  return file;
}

/** Speech and transcription endpoints that turn text into tones and back, exactly. `url` is their `base_url`. */
export function startToneAudio(options?: AudioOptions) {
  return startAudioEndpoints(
    {
      speak: (text, speed) => streamedWav(tones(text, SPEECH_RATE, speed)),
      hear: (samples) => tonesToText(encodeMulaw(samples)),
    },
    options,
  );
}
