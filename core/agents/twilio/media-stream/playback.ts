import { BYTES_PER_MS, FRAME_BYTES, paddedFrame, trimSilence } from "../../../voice/audio/frames.ts";

type QueueItem = { mark: string } | { audio: Uint8Array; hasSound: boolean };

/**
 * Queues the agent's audio and marks as Twilio does, and plays one frame at a time however fast they arrive. A mark is
 * echoed back to the agent when the audio before it has been played or cleared.
 */
export class PlaybackBuffer {
  readonly #echo: (mark: string) => void;
  readonly #silenceLevel: number;
  #items: QueueItem[] = [];
  #bytes = 0;

  constructor(silenceLevel: number, echo: (mark: string) => void) {
    this.#silenceLevel = silenceLevel;
    this.#echo = echo;
  }

  get bufferedMs(): number {
    return this.#bytes / BYTES_PER_MS;
  }

  get hasSound(): boolean {
    return this.#items.some((item) => "audio" in item && item.hasSound);
  }

  addAudio(audio: Uint8Array): void {
    if (audio.length === 0) return;
    this.#items.push({ audio, hasSound: trimSilence(audio, this.#silenceLevel).length > 0 });
    this.#bytes += audio.length;
  }

  addMark(name: string): void {
    if (this.#items.length === 0) this.#echo(name);
    else this.#items.push({ mark: name });
  }

  clear(): void {
    for (const item of this.#items) if ("mark" in item) this.#echo(item.mark);
    this.#items = [];
    this.#bytes = 0;
  }

  nextFrame(): Uint8Array {
    const frame = paddedFrame();
    let filled = 0;
    for (let item = this.#items[0]; item; item = this.#items[0]) {
      if ("mark" in item) this.#echo(item.mark);
      else {
        const part = item.audio.subarray(0, FRAME_BYTES - filled);
        frame.set(part, filled);
        filled += part.length;
        item.audio = item.audio.subarray(part.length);
        if (item.audio.length > 0) break;
      }
      this.#items.shift();
    }
    this.#bytes -= filled;
    return frame;
  }
}
