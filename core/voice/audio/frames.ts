import * as z from "zod";
import { level, MULAW_SILENCE, SAMPLE_RATE } from "./mulaw.ts";

/** Telephone audio is sent in frames of this length. */
export const FRAME_MS = 20;
export const BYTES_PER_MS = SAMPLE_RATE / 1000;
export const FRAME_BYTES = FRAME_MS * BYTES_PER_MS;

export const fromBase64 = z.util.base64ToUint8Array;

/** Pads `audio` with silence to a whole frame. Without `audio`, the frame is silent. */
export function paddedFrame(audio?: Uint8Array): Uint8Array {
  const frame = new Uint8Array(FRAME_BYTES).fill(MULAW_SILENCE);
  if (audio) frame.set(audio);
  return frame;
}

export function splitFrames(audio: Uint8Array): Uint8Array[] {
  return Array.from({ length: Math.ceil(audio.length / FRAME_BYTES) }, (_, n) =>
    paddedFrame(audio.subarray(n * FRAME_BYTES, (n + 1) * FRAME_BYTES)),
  );
}

export function joinFrames(frames: Uint8Array[]): Uint8Array {
  const audio = new Uint8Array(frames.length * FRAME_BYTES);
  for (const [n, frame] of frames.entries()) audio.set(frame, n * FRAME_BYTES);
  return audio;
}

/** Removes the silence from both ends, but for up to `marginMs`. Audio with no sound in it becomes empty. */
export function trimSilence(audio: Uint8Array, silenceLevel: number, marginMs = 0): Uint8Array {
  const sounds = splitFrames(audio).map((frame) => level(frame) > silenceLevel);
  if (!sounds.includes(true)) return new Uint8Array();
  const margin = marginMs * BYTES_PER_MS;
  const start = Math.max(0, sounds.indexOf(true) * FRAME_BYTES - margin);
  return audio.subarray(start, (sounds.lastIndexOf(true) + 1) * FRAME_BYTES + margin);
}
