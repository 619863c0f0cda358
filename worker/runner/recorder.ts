import type { TrialResult } from "../../core/types/trial.ts";
import { SAMPLE_RATE } from "../../core/voice/audio/mulaw.ts";

export const CHANNELS = 2;
export const STORED_BYTES_PER_SECOND = SAMPLE_RATE * CHANNELS;
/** 256,000 bytes, an eighth of what a row may hold. */
const CHUNK_SAMPLES = 16 * SAMPLE_RATE;

/** A piece of a call in μ-law, with the caller's and the agent's samples interleaved. */
export interface AudioChunk {
  trial: number;
  runner: number;
  conversation: string;
  /** How many bytes of the conversation come before it. */
  start: number;
  bytes: Uint8Array;
}

/** Gives a chunk to the Run, which says whether it wants more. */
type Send = (chunk: Omit<AudioChunk, "trial" | "runner">) => Promise<boolean>;

/** Sends one trial's audio to the Run, a chunk at a time. A failure to send never fails the trial. */
export class Recorder {
  readonly #send: Send;
  #recording = { conversation: "", sent: 0, wanted: true, lost: false };
  #sending = Promise.resolve();

  constructor(send: Send) {
    this.#send = send;
  }

  add(conversation: string, caller: Uint8Array, agent: Uint8Array): Promise<void> {
    this.#sending = this.#sending.then(() => this.#add(conversation, caller, agent));
    return this.#sending;
  }

  /** Waits for the last chunk, and marks the result if some audio was lost. The Run fills in the stored length. */
  async finish(result: TrialResult): Promise<TrialResult> {
    await this.#sending;
    return this.#recording.lost ? { ...result, recording: { seconds: 0, truncated: true } } : result;
  }

  async #add(conversation: string, caller: Uint8Array, agent: Uint8Array): Promise<void> {
    if (this.#recording.conversation !== conversation)
      this.#recording = { conversation, sent: 0, wanted: true, lost: false };
    const recording = this.#recording;
    for (let from = 0; from < caller.length && recording.wanted; from += CHUNK_SAMPLES) {
      const until = from + CHUNK_SAMPLES;
      const bytes = interleave(caller.subarray(from, until), agent.subarray(from, until));
      recording.wanted = await this.#send({ conversation, start: recording.sent, bytes }).catch(() => {
        recording.lost = true;
        return false;
      });
      recording.sent += bytes.length;
    }
  }
}

function interleave(left: Uint8Array, right: Uint8Array): Uint8Array {
  const both = new Uint8Array(left.length * CHANNELS);
  for (let at = 0; at < left.length; at++) {
    both[at * CHANNELS] = left[at] as number;
    both[at * CHANNELS + 1] = right[at] as number;
  }
  return both;
}
